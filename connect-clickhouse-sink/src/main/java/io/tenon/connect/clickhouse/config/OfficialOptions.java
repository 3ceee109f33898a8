package io.tenon.connect.clickhouse.config;

import io.tenon.connect.clickhouse.connection.ClickHouseConnectionOptions;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.TableRouter;
import io.tenon.connect.core.text.QuotedText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** The options of ClickHouse's own connector that this sink has under other names, or refuses. */
final class OfficialOptions {
  private static final String TABLE_MAP = "topic2TableMap";
  private static final String EXACTLY_ONCE = "exactlyOnce";
  private static final String DEBEZIUM = "debeziumCDCEnabled";
  private static final String SPLIT = "enableDbTopicSplit";
  private static final String SEPARATOR = "dbTopicSplitChar";

  private static final String RETRIES = "retryCount";
  private static final String BUFFER_COUNT = "bufferCount";
  private static final String BUFFER_TIME = "bufferFlushTime";
  private static final String NO_KEEPER =
      "exactly_once keeps its state in state.table, and needs no Keeper; leave it out";
  private static final String CHECKED = "every record is checked against its table; ";

  static final UnsupportedOptions REFUSALS =
      new UnsupportedOptions()
          .refuse(
              "suppressTableExistenceException",
              "it would drop records; leave the topic out, or set auto.create=true",
              "false")
          .refuse("zkPath", NO_KEEPER, "/kafka-connect")
          .refuse("zkDatabase", NO_KEEPER, "connect_state")
          .refuse(
              "keeperOnCluster", "the sink needs no Keeper; for a cluster's state, set clusterName")
          .refuse("bypassRowBinary", "rows are always sent as RowBinary; leave it out", "false")
          .refuse(
              "bypassSchemaValidation",
              CHECKED + "to pass over fields with no column, set unknown.fields=ignore",
              "false")
          .refuse("bypassFieldCleanup", CHECKED + "leave it out", "false")
          .refuse(
              "auto.evolve.ddl.refresh.retries",
              "the sink reads the table again when ALTER has returned; leave it out",
              "3")
          // These change nothing here. A replay may come in different batches, and only the offsets
          // of stored records are committed.
          .accept("tolerateStateMismatch", "reportInsertedOffsets")
          // Partitions always share a batch, and a table's version is checked before each insert.
          .accept("ignorePartitionsWhenBatching", "tableRefreshInterval")
          // Both client versions store the same rows. Text is read as JSON, and translate() refuses
          // the other formats.
          .accept("client_version", "customInsertFormat", "insertFormat");

  private OfficialOptions() {}

  static void define(ConfigDef definition) {
    new OptionGroup(definition, "From ClickHouse's connector", ConfigDef.Importance.LOW)
        .optional(
            TABLE_MAP,
            ConfigDef.Type.STRING,
            "",
            OptionGroup.parsedBy(OfficialOptions::quotedMapping),
            "As `table.mapping`, but a dot is part of the table's name.")
        .optional(
            EXACTLY_ONCE,
            ConfigDef.Type.BOOLEAN,
            null,
            "The same as `delivery.guarantee=exactly_once`.")
        .optional(
            DEBEZIUM,
            ConfigDef.Type.BOOLEAN,
            false,
            "Changes the defaults to `insert.mode=upsert`, `pk.mode=record_value`,"
                + " `delete.enabled=true` and `version.field=source`.")
        .optional(
            SPLIT,
            ConfigDef.Type.BOOLEAN,
            false,
            "A topic that holds `dbTopicSplitChar` once names its database before that.")
        .optional(SEPARATOR, ConfigDef.Type.STRING, "", "The text between database and table.")
        .shownWith(SPLIT, List.of("true"), SEPARATOR)
        .optional(
            BUFFER_COUNT,
            ConfigDef.Type.INT,
            0,
            ConfigDef.Range.atLeast(0),
            "Above 0, the default of `batch.size`.")
        .optional(
            BUFFER_TIME,
            ConfigDef.Type.LONG,
            0L,
            ConfigDef.Range.between(0, 3_600_000),
            "Above 0, the default of `linger.ms`.")
        .optional(
            RETRIES,
            ConfigDef.Type.INT,
            0,
            ConfigDef.Range.atLeast(0),
            "An outage is retried at least this often, even when `retry.timeout.ms` has passed.");
  }

  /** Translates the configuration into the options that all of Tenon's sinks share. */
  static Map<String, Object> translate(
      AbstractConfig config, ClickHouseConnectionOptions connection) {
    Map<String, Object> options = new HashMap<>(config.originals());
    if (OptionValues.text(options, "insertFormat").matches("(?i)csv|tsv")) {
      throw new OptionException(
          "customInsertFormat",
          "not supported with CSV or TSV, which cannot be checked record by record; use JSON or"
              + " Avro");
    }
    if (config.getInt(BUFFER_COUNT) > 0) {
      options.putIfAbsent("batch.size", config.getInt(BUFFER_COUNT));
    }
    if (config.getLong(BUFFER_TIME) > 0) {
      options.putIfAbsent("linger.ms", config.getLong(BUFFER_TIME));
    }
    if (!config.getString(TABLE_MAP).isEmpty()) {
      options.put(
          SinkOptions.TABLE_MAPPING,
          config.getString(SinkOptions.TABLE_MAPPING)
              + ","
              + quotedMapping(config.getString(TABLE_MAP)));
      requireDistinctTopics(options.get(SinkOptions.TABLE_MAPPING).toString());
    }
    Boolean exactlyOnce = config.getBoolean(EXACTLY_ONCE);
    if (exactlyOnce != null) {
      String guarantee = exactlyOnce ? "exactly_once" : "at_least_once";
      if (options.putIfAbsent(SinkOptions.GUARANTEE, guarantee) != null
          && !guarantee.equalsIgnoreCase(config.getString(SinkOptions.GUARANTEE))) {
        throw new OptionException(EXACTLY_ONCE, "it contradicts " + SinkOptions.GUARANTEE);
      }
    }
    if (config.getBoolean(DEBEZIUM)) {
      options.putIfAbsent(SinkOptions.INSERT_MODE, "upsert");
      options.putIfAbsent(SinkOptions.PK_MODE, "record_value");
      options.putIfAbsent(SinkOptions.DELETE_ENABLED, "true");
      options.putIfAbsent(SinkOptions.VERSION_FIELD, "source");
    }
    if (connection.isEnabled("input_format_skip_unknown_fields")) {
      options.putIfAbsent(SinkOptions.UNKNOWN_FIELDS, "ignore");
    }
    return options;
  }

  /** The text between database and table in a topic's name, or empty if topics name no database. */
  static String databaseSeparator(AbstractConfig config) {
    if (config.getBoolean(SPLIT) && config.getString(SEPARATOR).isEmpty()) {
      throw new OptionException(SEPARATOR, SPLIT + " needs it");
    }
    return config.getBoolean(SPLIT) ? config.getString(SEPARATOR) : "";
  }

  static SinkOptions withRetries(AbstractConfig config, SinkOptions sink) {
    return sink.withRetry(sink.retry().withMinRetries(config.getInt(RETRIES)));
  }

  private static void requireDistinctTopics(String mapping) {
    try {
      TableRouter.parseMapping(mapping);
    } catch (IllegalArgumentException e) {
      throw new OptionException(TABLE_MAP, String.valueOf(e.getMessage()));
    }
  }

  private static String quotedMapping(String text) {
    StringJoiner mapping = new StringJoiner(",");
    for (List<String> sides : TableRouter.pairs(text)) {
      mapping.add(sides.get(0) + "=`" + QuotedText.unquote(sides.get(1)).replace("`", "``") + "`");
    }
    return mapping.toString();
  }
}
