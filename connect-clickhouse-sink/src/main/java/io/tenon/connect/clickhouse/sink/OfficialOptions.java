package io.tenon.connect.clickhouse.sink;

import io.tenon.connect.clickhouse.connection.ConnectionOptions;
import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.plugin.OptionGroup;
import io.tenon.connect.core.plugin.Refusals;
import io.tenon.connect.core.record.QuotedText;
import io.tenon.connect.core.sink.SinkOptions;
import io.tenon.connect.core.sink.TableRouter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * The options of ClickHouse's own connector that this sink has under other names, or does not need.
 */
final class OfficialOptions {
  private static final String TABLE_MAP = "topic2TableMap";
  private static final String EXACTLY_ONCE = "exactlyOnce";
  private static final String DEBEZIUM = "debeziumCDCEnabled";
  private static final String SPLIT = "enableDbTopicSplit";
  private static final String SEPARATOR = "dbTopicSplitChar";

  private static final Refusals REFUSALS =
      new Refusals()
          .refuse(
              "suppressTableExistenceException",
              "it would drop records; leave the topic out, or set auto.create=true",
              "false");

  /** Why each group has no effect. */
  private static final Map<String, List<String>> INERT =
      Map.of(
          "exactly_once keeps its state in state.table, and needs no Keeper",
              List.of("zkPath", "zkDatabase", "keeperOnCluster"),
          "a replay with other batches is never a mismatch", List.of("tolerateStateMismatch"),
          "batch.size and linger.ms decide the batches",
              List.of("bufferCount", "bufferFlushTime", "ignorePartitionsWhenBatching"),
          "only the offsets of stored records are ever committed", List.of("reportInsertedOffsets"),
          "the client is always of the second generation", List.of("client_version"),
          "every record is checked against its table and sent as RowBinary",
              List.of("bypassRowBinary", "bypassSchemaValidation", "bypassFieldCleanup"),
          "a table's description is checked before each insert",
              List.of("tableRefreshInterval", "auto.evolve.ddl.refresh.retries"),
          "an outage is retried for retry.timeout.ms", List.of("retryCount"),
          "a value that is text is always read as JSON",
              List.of("customInsertFormat", "insertFormat"));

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
        .shownWith(SPLIT, List.of("true"), SEPARATOR);
  }

  /** The same configuration in the options that the sinks share. */
  static Map<String, Object> translate(AbstractConfig config, ConnectionOptions connection) {
    Map<String, Object> options = new HashMap<>(config.originals());
    REFUSALS.enforce(options);
    if (Objects.toString(options.get("insertFormat"), "").strip().matches("(?i)csv|tsv")) {
      throw new OptionException(
          "customInsertFormat",
          "not supported with CSV or TSV, which cannot be checked record by record; use JSON or"
              + " Avro");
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
    if (connection.sets("input_format_skip_unknown_fields")) {
      options.putIfAbsent(SinkOptions.UNKNOWN_FIELDS, "ignore");
    }
    return options;
  }

  /** Empty unless topics name their databases. */
  static String databaseSeparator(AbstractConfig config) {
    if (config.getBoolean(SPLIT) && config.getString(SEPARATOR).isEmpty()) {
      throw new OptionException(SEPARATOR, SPLIT + " needs it");
    }
    return config.getBoolean(SPLIT) ? config.getString(SEPARATOR) : "";
  }

  /** Each of these options that has no effect, and why. */
  static Map<String, String> withoutEffect(Map<String, String> options) {
    Map<String, String> found = new TreeMap<>();
    INERT.forEach(
        (reason, names) ->
            names.stream().filter(options::containsKey).forEach(name -> found.put(name, reason)));
    return found;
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
