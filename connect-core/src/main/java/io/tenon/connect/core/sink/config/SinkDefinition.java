package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.config.SinkOptions.Guarantee;
import io.tenon.connect.core.sink.config.SinkOptions.InsertMode;
import io.tenon.connect.core.sink.config.SinkOptions.KeyMode;
import io.tenon.connect.core.sink.config.SinkOptions.Tolerance;
import java.time.Duration;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;

/** Defines the options that {@link SinkOptions} reads. */
public final class SinkDefinition {
  private static final String BY_RECORD =
      "By default a change event is upserted or deleted by its key, and a plain record is"
          + " inserted.";

  private enum AppendMode {
    INSERT,
    UPSERT
  }

  private SinkDefinition() {}

  /** For a sink on a {@link io.tenon.connect.core.store.TableStore}. */
  public static void define(ConfigDef definition) {
    defineTables(
        new OptionGroup(definition, "Tables"),
        "Dots divide schema from table, those in the topic too, except inside double quotes.");
    OptionGroup writes = new OptionGroup(definition, "Writes");
    writes.choice(
        SinkOptions.INSERT_MODE,
        InsertMode.class,
        null,
        "Add each record as a new row, keep one row for each key, or change only the rows that are"
            + " there. "
            + BY_RECORD);
    defineWrites(writes, "primary key");
    defineOrder(
        writes,
        "Whether a crash may repeat records, or the offsets are stored in each transaction.",
        "A change with a lower one than the stored row's is ignored.");
    RowOptions.define(writes);
    ValueOptions.define(definition);
    ReplayOptions.define(definition);
    defineLimits(
        definition, "The most records in one transaction. The sink never waits to fill a batch.");
  }

  /** For a sink on an {@link io.tenon.connect.core.store.AppendStore}. */
  public static void defineForAppends(ConfigDef definition) {
    defineTables(
        new OptionGroup(definition, "Tables"),
        "A dot in the format, and none in the topic, divides database from table.");
    OptionGroup writes = new OptionGroup(definition, "Writes");
    writes.choice(
        SinkOptions.INSERT_MODE,
        AppendMode.class,
        null,
        "Add each record as a new row, or keep one row for each key. " + BY_RECORD);
    defineWrites(writes, "sorting key");
    defineOrder(
        writes,
        "Whether a crash may repeat inserted rows, or the sink keeps a state table.",
        "By default the record's place in Kafka.");
    AppendOptions.define(writes);
    ValueOptions.define(definition);
    ReplayOptions.define(definition);
    defineLimits(definition, "The most records in one batch.");
  }

  private static void defineOrder(OptionGroup group, String guaranteeDoc, String versionDoc) {
    group
        .choice(SinkOptions.GUARANTEE, Guarantee.class, Guarantee.EXACTLY_ONCE, guaranteeDoc)
        .optional(
            SinkOptions.VERSION_FIELD,
            ConfigDef.Type.STRING,
            "",
            OptionGroup.parsedBy(
                text -> {
                  if (!text.isEmpty()) {
                    VersionField.check(text);
                  }
                }),
            "The path of the version that orders a key's changes, or `source` for a change event's"
                + " place in its database's log. "
                + versionDoc);
    IsolationLevelCheck.define(group);
  }

  private static void defineLimits(ConfigDef definition, String batchSizeDoc) {
    OptionGroup limits =
        new OptionGroup(definition, "Limits", ConfigDef.Importance.LOW)
            .optional(
                SinkOptions.BATCH_SIZE, ConfigDef.Type.INT, 100_000, Range.atLeast(0), batchSizeDoc)
            .optional(
                SinkOptions.BUFFER_BYTES,
                ConfigDef.Type.LONG,
                128L << 20,
                Range.atLeast(1),
                "The most heap that a task's unwritten records take, by estimate. A batch takes up"
                    + " to half. One poll can pass it.");
    Retrier.Policy.define(limits, Duration.ofMinutes(5));
  }

  private static void defineTables(OptionGroup group, String dotsDoc) {
    group
        .optional(
            SinkOptions.TABLE_NAME_FORMAT,
            ConfigDef.Type.STRING,
            null,
            OptionGroup.parsedBy(TableRouter::checkFormat),
            "The target table, where `${topic}` is the record's topic, and `${schema}` and"
                + " `${table}` are its last two dot-separated parts. By default `${topic}`, or"
                + " `${table}` for a topic of three parts or more that cannot name a table. "
                + dotsDoc)
        .optional(
            SinkOptions.TABLE_MAPPING,
            ConfigDef.Type.STRING,
            "",
            OptionGroup.parsedBy(TableRouter::parseMapping),
            "`topic=table,...` for topics that do not follow `table.name.format`.")
        .optional(
            SinkOptions.AUTO_CREATE,
            ConfigDef.Type.BOOLEAN,
            false,
            "Create a missing table from its first record.")
        .optional(
            SinkOptions.AUTO_EVOLVE,
            ConfigDef.Type.BOOLEAN,
            false,
            "Add a column for a field that has none. Widen a type, and relax a `NOT NULL`, that no"
                + " longer holds a field's values.")
        .optional(
            ColumnRenames.OPTION,
            ConfigDef.Type.STRING,
            "",
            OptionGroup.parsedBy(ColumnRenames::parse),
            "`table.old=new,...` for the columns that the source has renamed. `table.old=` says"
                + " that a column was dropped, and that a new one in its place is another.");
  }

  private static void defineWrites(OptionGroup group, String tableKey) {
    group
        .choice(
            SinkOptions.PK_MODE,
            KeyMode.class,
            null,
            "Where the key comes from. By default `record_key` for an upsert or a change event, and"
                + " `none` for an insert.")
        .optional(
            SinkOptions.PK_FIELDS,
            ConfigDef.Type.LIST,
            "",
            "The key's columns. By default the table's "
                + tableKey
                + ". With `pk.mode=kafka`, three names for the topic, the partition and the"
                + " offset.")
        .optional(
            SinkOptions.DELETE_ENABLED,
            ConfigDef.Type.BOOLEAN,
            null,
            "Whether tombstones and delete events remove the row, or are skipped and counted. By"
                + " default `insert.mode=insert` skips them, and otherwise one that cannot be"
                + " applied is a bad record.")
        .optional(
            SinkOptions.UNWRAP,
            ConfigDef.Type.BOOLEAN,
            true,
            "Write the row inside a change event. Otherwise the event itself is the row.")
        .choice(
            SinkOptions.UNKNOWN_FIELDS,
            Tolerance.class,
            Tolerance.FAIL,
            "Whether a field that has no column makes a bad record.");
    TruncateMode.define(group);
    ColumnFilter.define(group);
  }
}
