package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.config.Validation;
import io.tenon.connect.core.sink.config.SinkDefinition;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.UnsupportedSinkOptions;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.jdbc.connection.ConfluentConnectionOptions;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * The JDBC sink's configuration.
 *
 * @param foldsNames whether names are converted to the letter case that the database gives to
 *     unquoted names
 * @param trimsErrors whether a bad record's error leaves out the database's message, which may show
 *     a value
 */
public record JdbcSinkOptions(
    String connector,
    JdbcConnectionOptions connection,
    SinkOptions sink,
    String offsetsTable,
    boolean foldsNames,
    boolean trimsErrors) {
  static final String OFFSETS_TABLE = "offsets.table";
  private static final String BY_CLICKHOUSE = "it is an option of the ClickHouse sink; use ";

  /** Options of other sinks that this sink would otherwise silently ignore. */
  private static final UnsupportedOptions REFUSALS =
      UnsupportedSinkOptions.common()
          .and(ConfluentOptions.REFUSALS)
          .and(DebeziumOptions.REFUSALS)
          .and(AivenOptions.REFUSALS)
          .refuseUnless(
              "exactlyOnce",
              BY_CLICKHOUSE + "delivery.guarantee=exactly_once",
              (value, others) ->
                  value.equalsIgnoreCase("false") || UnsupportedSinkOptions.isExactlyOnce(others))
          .refuse("username", BY_CLICKHOUSE + JdbcConnectionOptions.USER)
          .refuse("password", BY_CLICKHOUSE + JdbcConnectionOptions.PASSWORD)
          .refuse("topic2TableMap", BY_CLICKHOUSE + SinkOptions.TABLE_MAPPING)
          .refuse("state.table", BY_CLICKHOUSE + OFFSETS_TABLE)
          .refuse("linger.ms", "the sink never waits to fill a batch; leave it out", "0");

  public static ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    JdbcConnectionOptions.define(definition);
    SinkDefinition.define(definition);
    new OptionGroup(definition, "Offsets")
        .optional(
            OFFSETS_TABLE,
            ConfigDef.Type.STRING,
            "tenon_offsets",
            OptionGroup.parsedBy(TableName::requirePlain),
            "The table that `exactly_once` keeps its offsets in, perhaps after a schema. Connectors"
                + " can share it.")
        .shownWith(SinkOptions.GUARANTEE, List.of("exactly_once"), OFFSETS_TABLE);
    ConfluentOptions.define(definition);
    StageOptions.define(definition);
    return definition;
  }

  /** The checks of submitted options that need no database. */
  public static Validation validation(Map<String, String> submitted) {
    return Validation.ofConnector(definition(), AivenOptions.translate(submitted), REFUSALS);
  }

  public static JdbcSinkOptions of(Map<String, String> options) {
    AbstractConfig config =
        new AbstractConfig(definition(), AivenOptions.translate(options), false);
    SinkOptions sink = SinkOptions.of(config);
    return new JdbcSinkOptions(
        TaskConfigs.connectorName(options),
        JdbcConnectionOptions.of(config),
        sink.withRetry(ConfluentOptions.retryPolicy(config, sink.retry())),
        config.getString(OFFSETS_TABLE),
        ConfluentConnectionOptions.foldsNames(config),
        config.getBoolean(ConfluentOptions.TRIM));
  }

  SinkStatements newStatements(Dialect dialect, Clock clock) {
    return dialect.sinkStatements(
        connection.temporals(), sink.values().rounding(), connection.timeout(), clock);
  }
}
