package io.tenon.connect.transforms.lookup.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cluster.ClientOptions;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.TransformOptions;
import io.tenon.connect.core.directory.StoreDirectory;
import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.core.join.JoinOptions;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.transforms.format.Format;
import io.tenon.connect.transforms.format.RawData;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** The options of TopicLookup. */
public final class TopicLookupOptions {
  public static final String TOPIC = "topic";
  static final String HISTORY = "history.retention.ms";
  public static final String MAX_BYTES = "store.max.bytes";
  public static final String DIRECTORY = "store.dir";
  public static final String ON_BAD_ROW = "on.bad.row";
  static final String ON_EXPIRED_ROWS = "on.expired.rows";
  static final String STALENESS = "max.staleness.ms";
  private static final String SERVERS = "bootstrap.servers";
  private static final String CONSUMER = "consumer.";
  private static final String STORE = "store";
  private static final int HEAP_SHARE = 4;

  private enum StoreKind {
    MEMORY,
    ROCKSDB
  }

  private enum OnBadRow {
    FAIL,
    SKIP
  }

  private enum OnExpiredRows {
    FAIL,
    IGNORE
  }

  private TopicLookupOptions() {}

  public static ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    OptionGroup table =
        new OptionGroup(definition, "Table")
            .required(
                TOPIC,
                ConfigDef.Type.STRING,
                new ConfigDef.NonEmptyString(),
                "The compacted topic to join to.");
    ClientOptions.define(table, SERVERS, CONSUMER);
    Format.define(table, RawData.KEY_FORMAT, MessageFormat.KAFKA, "How the table's keys are read.");
    Format.define(
        table, RawData.VALUE_FORMAT, MessageFormat.JSON, "How the table's values are read.");
    table
        .choice(
            ON_BAD_ROW,
            OnBadRow.class,
            OnBadRow.FAIL,
            "Whether a table record that has no key or cannot be decoded fails the task, or is"
                + " logged and leaves its key with no row.")
        .choice(
            ON_EXPIRED_ROWS,
            OnExpiredRows.class,
            OnExpiredRows.FAIL,
            "For a topic that is not compacted. `fail` refuses one that deletes old records, and"
                + " `ignore` joins without their rows.")
        .optional(
            HISTORY,
            ConfigDef.Type.LONG,
            0L,
            ConfigDef.Range.atLeast(0),
            "Above 0, a record meets the row as it was at the record's timestamp, and versions are"
                + " kept for this long.")
        .optional(
            STALENESS,
            ConfigDef.Type.LONG,
            10_000L,
            ConfigDef.Range.atLeast(1_000),
            "Records wait unless the table is known to have held all that its topic did this long"
                + " ago.");
    Temporals.defineEpochUnit(
        table, "What a bare number in a record counts, where it is joined to a column of times.");
    new OptionGroup(definition, "Store")
        .choice(
            STORE,
            StoreKind.class,
            StoreKind.MEMORY,
            "RocksDB holds a table that is larger than the heap, and keeps it through a restart.")
        .optional(
            MAX_BYTES,
            ConfigDef.Type.LONG,
            null,
            OptionGroup.positive(),
            "The task fails if a table in memory grows past this. By default a quarter of the"
                + " heap.")
        .optional(
            DIRECTORY,
            ConfigDef.Type.STRING,
            "",
            "Where RocksDB's stores go. By default `tenon-connect` in the JVM's temporary folder.")
        .shownWith(STORE, List.of("memory"), MAX_BYTES)
        .shownWith(STORE, List.of("rocksdb"), DIRECTORY);
    JoinOptions.define(definition);
    return definition;
  }

  public static AbstractConfig read(Map<String, ?> options) {
    return TransformOptions.read(
        definition(), options, CONSUMER, RawData.KEY_FORMAT + ".", RawData.VALUE_FORMAT + ".");
  }

  public static TopicTableOptions table(AbstractConfig config, JoinOptions join) {
    Path home = StoreDirectory.home(config.getString(DIRECTORY));
    return new TopicTableOptions(
        ClientOptions.of(config, SERVERS, CONSUMER),
        config.getString(TOPIC),
        requireNonNull(Format.of(config, RawData.KEY_FORMAT, true)),
        requireNonNull(Format.of(config, RawData.VALUE_FORMAT, false)),
        join.on().stream().map(JoinOptions.Condition::column).toList(),
        config.getLong(HISTORY),
        OptionGroup.chosen(config, ON_BAD_ROW, OnBadRow.class) == OnBadRow.SKIP,
        OptionGroup.chosen(config, ON_EXPIRED_ROWS, OnExpiredRows.class) == OnExpiredRows.IGNORE,
        OptionGroup.chosen(config, STORE, StoreKind.class) == StoreKind.ROCKSDB ? home : null,
        requireNonNullElse(
            config.getLong(MAX_BYTES), Runtime.getRuntime().maxMemory() / HEAP_SHARE),
        config.getLong(STALENESS));
  }
}
