package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.plugin.OptionGroup;
import io.tenon.connect.core.record.FieldPath;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The options that every sink has.
 *
 * @param versionField empty if there is none
 * @param appends null unless the sink's store only appends
 */
public record SinkOptions(
    TableRouter router,
    InsertMode insertMode,
    KeyMode keyMode,
    List<String> keyFields,
    boolean deletes,
    List<String> whitelist,
    boolean autoCreate,
    boolean autoEvolve,
    boolean ignoresUnknownFields,
    boolean exactlyOnce,
    String versionField,
    int batchSize,
    long bufferBytes,
    Retry.Policy retry,
    RowOptions rows,
    @Nullable AppendOptions appends) {

  public static final String TABLE_NAME_FORMAT = "table.name.format";
  public static final String TABLE_MAPPING = "table.mapping";
  public static final String PK_FIELDS = "pk.fields";

  public static final String INSERT_MODE = "insert.mode";
  public static final String PK_MODE = "pk.mode";
  public static final String DELETE_ENABLED = "delete.enabled";
  public static final String WHITELIST = "fields.whitelist";
  public static final String AUTO_CREATE = "auto.create";
  public static final String AUTO_EVOLVE = "auto.evolve";
  public static final String GUARANTEE = "delivery.guarantee";
  public static final String VERSION_FIELD = "version.field";
  public static final String UNKNOWN_FIELDS = "unknown.fields";

  private static final String BATCH_SIZE = "batch.size";
  private static final String BUFFER_BYTES = "buffer.max.bytes";
  private static final String ISOLATION = "consumer.override.isolation.level";
  private static final Logger LOG = LoggerFactory.getLogger(SinkOptions.class);
  private static final List<String> COORDINATES =
      List.of("__connect_topic", "__connect_partition", "__connect_offset");

  /** How a row is written. */
  public enum InsertMode {
    INSERT,
    UPSERT,
    UPDATE
  }

  /** Where a row's key comes from. */
  public enum KeyMode {
    NONE,
    RECORD_KEY,
    RECORD_VALUE,
    KAFKA
  }

  private enum AppendMode {
    INSERT,
    UPSERT
  }

  private enum Guarantee {
    AT_LEAST_ONCE,
    EXACTLY_ONCE
  }

  enum Tolerance {
    FAIL,
    IGNORE
  }

  /** For a sink on a {@link io.tenon.connect.core.table.TableStore}. */
  public static void define(ConfigDef definition) {
    defineTables(
        new OptionGroup(definition, "Tables"),
        "Dots divide schema from table, those in the topic too, except inside double quotes.");
    OptionGroup writes = new OptionGroup(definition, "Writes");
    writes.choice(
        INSERT_MODE,
        InsertMode.class,
        InsertMode.INSERT,
        "Add each record as a new row, keep one row for each key, or change only the rows that are"
            + " there.");
    defineWrites(
        writes,
        "primary key",
        "It needs `pk.mode=record_key`, and is then on by default for an upsert.");
    defineOrder(
        writes,
        "Whether a crash may repeat records, or the offsets are stored in each transaction.",
        "A change with a lower one than the stored row's is ignored.");
    RowOptions.define(writes);
    defineLimits(
        definition, "The most records in one transaction. The sink never waits to fill a batch.");
  }

  /** For a sink on an {@link io.tenon.connect.core.table.AppendStore}. */
  public static void defineForAppends(ConfigDef definition) {
    defineTables(
        new OptionGroup(definition, "Tables"),
        "A dot in the format, and none in the topic, divides database from table.");
    OptionGroup writes = new OptionGroup(definition, "Writes");
    writes.choice(
        INSERT_MODE,
        AppendMode.class,
        AppendMode.INSERT,
        "Add each record as a new row, or keep one row for each key.");
    defineWrites(
        writes,
        "sorting key",
        "It needs an upsert, and is on by default with `pk.mode=record_key`.");
    defineOrder(
        writes,
        "Whether a crash may repeat inserted rows. An upsert is harmless to repeat.",
        "By default the offset.");
    AppendOptions.define(writes);
    defineLimits(definition, "The most records in one batch.");
  }

  private static void defineOrder(OptionGroup group, String guaranteeDoc, String versionDoc) {
    group
        .choice(GUARANTEE, Guarantee.class, Guarantee.AT_LEAST_ONCE, guaranteeDoc)
        .optional(
            VERSION_FIELD,
            ConfigDef.Type.STRING,
            "",
            OptionGroup.parsedBy(
                text -> {
                  if (!text.isEmpty()) {
                    FieldPath.parse(text);
                  }
                }),
            "The path of the version that orders a key's changes, or `source` for a change event's"
                + " place in its database's log. "
                + versionDoc);
  }

  private static void defineLimits(ConfigDef definition, String batchSizeDoc) {
    OptionGroup limits =
        new OptionGroup(definition, "Limits")
            .optional(BATCH_SIZE, ConfigDef.Type.INT, 100_000, Range.atLeast(0), batchSizeDoc)
            .optional(
                BUFFER_BYTES,
                ConfigDef.Type.LONG,
                128L << 20,
                Range.atLeast(1),
                "The most heap that a task's unwritten records take, by estimate. A batch takes up"
                    + " to half. One poll can pass it.");
    Retry.Policy.define(limits, Duration.ofMinutes(5));
  }

  private static void defineTables(OptionGroup group, String dotsDoc) {
    group
        .optional(
            TABLE_NAME_FORMAT,
            ConfigDef.Type.STRING,
            "${topic}",
            OptionGroup.parsedBy(TableRouter::checkFormat),
            "The target table, where `${topic}` is the record's topic. " + dotsDoc)
        .optional(
            TABLE_MAPPING,
            ConfigDef.Type.STRING,
            "",
            OptionGroup.parsedBy(TableRouter::parseMapping),
            "`topic=table,...` for topics that do not follow `table.name.format`.")
        .optional(
            AUTO_CREATE,
            ConfigDef.Type.BOOLEAN,
            false,
            "Create a missing table from its first record.")
        .optional(
            AUTO_EVOLVE, ConfigDef.Type.BOOLEAN, false, "Add a column for a field that has none.");
  }

  private static void defineWrites(OptionGroup group, String tableKey, String deletesDoc) {
    group
        .choice(
            PK_MODE,
            KeyMode.class,
            null,
            "Where the key comes from. By default `record_key` for an upsert, and `none` for an"
                + " insert.")
        .optional(
            PK_FIELDS,
            ConfigDef.Type.LIST,
            "",
            "The key's columns. By default the table's "
                + tableKey
                + ". With `pk.mode=kafka`, three names for the topic, the partition and the"
                + " offset.")
        .optional(
            DELETE_ENABLED,
            ConfigDef.Type.BOOLEAN,
            null,
            "Tombstones and delete events remove the row; otherwise they are skipped and counted. "
                + deletesDoc)
        .optional(
            WHITELIST,
            ConfigDef.Type.LIST,
            "",
            "The fields of the value to write, beside the key. By default all.")
        .choice(
            UNKNOWN_FIELDS,
            Tolerance.class,
            Tolerance.FAIL,
            "Whether a field that has no column makes a bad record.");
  }

  /** Throws {@link OptionException} for options that contradict one another. */
  public static SinkOptions of(AbstractConfig config) {
    return of(
        config,
        new TableRouter(
            config.getString(TABLE_NAME_FORMAT), config.getString(TABLE_MAPPING), true, ""),
        false);
  }

  /**
   * As {@link #of}, of the options of {@link #defineForAppends}.
   *
   * @param databaseSeparator if it is not empty, a topic that holds it once names a database before
   *     it
   */
  public static SinkOptions forAppends(AbstractConfig config, String databaseSeparator) {
    return of(
        config,
        new TableRouter(
            config.getString(TABLE_NAME_FORMAT),
            config.getString(TABLE_MAPPING),
            false,
            databaseSeparator),
        true);
  }

  private static SinkOptions of(AbstractConfig config, TableRouter router, boolean appends) {
    InsertMode insertMode = OptionGroup.chosen(config, INSERT_MODE, InsertMode.class);
    boolean keyed = insertMode != InsertMode.INSERT;
    KeyMode keyMode = keyMode(config, keyed);
    boolean exactlyOnce =
        OptionGroup.chosen(config, GUARANTEE, Guarantee.class) == Guarantee.EXACTLY_ONCE;
    String versionField = config.getString(VERSION_FIELD);
    if (!keyed && !versionField.isEmpty()) {
      throw new OptionException(
          VERSION_FIELD, "it has no effect on inserts; set insert.mode=upsert");
    }
    return new SinkOptions(
        router,
        insertMode,
        keyMode,
        keyFields(config, keyMode),
        deletes(config, insertMode == InsertMode.UPSERT, keyMode, appends),
        names(config, WHITELIST),
        config.getBoolean(AUTO_CREATE),
        config.getBoolean(AUTO_EVOLVE),
        OptionGroup.chosen(config, UNKNOWN_FIELDS, Tolerance.class) == Tolerance.IGNORE,
        exactlyOnce,
        versionField,
        Math.max(1, config.getInt(BATCH_SIZE)),
        config.getLong(BUFFER_BYTES),
        Retry.Policy.of(config),
        appends ? RowOptions.WHOLE_ROWS : RowOptions.of(config, keyed, exactlyOnce, versionField),
        appends ? AppendOptions.of(config, keyed && versionField.isEmpty()) : null);
  }

  public SinkOptions withRetry(Retry.Policy other) {
    return new SinkOptions(
        router,
        insertMode,
        keyMode,
        keyFields,
        deletes,
        whitelist,
        autoCreate,
        autoEvolve,
        ignoresUnknownFields,
        exactlyOnce,
        versionField,
        batchSize,
        bufferBytes,
        other,
        rows,
        appends);
  }

  /** Logs what the connector's own options leave open. */
  public void logAdvice(Map<String, String> connector) {
    if (exactlyOnce
        && !connector.getOrDefault(ISOLATION, "").strip().equalsIgnoreCase("read_committed")) {
      LOG.warn(
          "The records of aborted transactions are written too, unless the worker's consumers or {}"
              + " are read_committed",
          ISOLATION);
    }
  }

  /**
   * Whether each insert is claimed in an intent first. Upserts need none: a repeat changes nothing.
   */
  public boolean keepsIntents() {
    return appends != null && exactlyOnce && !upserts();
  }

  /** Whether records are written by key, as upserts or as updates. */
  public boolean upserts() {
    return insertMode != InsertMode.INSERT;
  }

  boolean appliesTombstones() {
    boolean needsNoVersion =
        versionField.isEmpty()
            || (appends == null && !new VersionField(versionField).skipsTombstones());
    return deletes
        && keyMode == KeyMode.RECORD_KEY
        && (needsNoVersion || VersionField.isOutsideValue(versionField));
  }

  public boolean whitelists(String field) {
    return whitelist.isEmpty() || whitelist.stream().anyMatch(field::equalsIgnoreCase);
  }

  private static boolean deletes(
      AbstractConfig config, boolean upsert, KeyMode keyMode, boolean appends) {
    Boolean asked = config.getBoolean(DELETE_ENABLED);
    if (asked == null) {
      return upsert && keyMode == KeyMode.RECORD_KEY;
    } else if (asked && appends && !upsert) {
      throw new OptionException(
          DELETE_ENABLED, "a delete is a row of a newer version; set insert.mode=upsert");
    } else if (asked
        && keyMode != KeyMode.RECORD_KEY
        && !(appends && keyMode == KeyMode.RECORD_VALUE)) {
      throw new OptionException(
          DELETE_ENABLED, "a tombstone has only its key; set pk.mode=record_key");
    }
    return asked;
  }

  private static KeyMode keyMode(AbstractConfig config, boolean upsert) {
    if (config.getString(PK_MODE) == null) {
      return upsert ? KeyMode.RECORD_KEY : KeyMode.NONE;
    }
    KeyMode mode = OptionGroup.chosen(config, PK_MODE, KeyMode.class);
    if (upsert && mode == KeyMode.NONE) {
      throw new OptionException(
          PK_MODE, "an upsert needs a key; use record_key, record_value or kafka");
    }
    return mode;
  }

  private static List<String> keyFields(AbstractConfig config, KeyMode mode) {
    List<String> fields = names(config, PK_FIELDS);
    if (mode == KeyMode.NONE) {
      return List.of();
    }
    if (mode != KeyMode.KAFKA || fields.size() == COORDINATES.size()) {
      return fields;
    }
    if (!fields.isEmpty()) {
      throw new OptionException(
          PK_FIELDS,
          "pk.mode=kafka takes three names: for the topic, the partition and the offset");
    }
    return COORDINATES;
  }

  private static List<String> names(AbstractConfig config, String option) {
    return config.getList(option).stream().filter(name -> !name.isEmpty()).distinct().toList();
  }
}
