package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.plugin.Refusals;
import io.tenon.connect.core.sink.SinkOptions;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.jdbc.connection.ConnectionOptions;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** The JDBC sink's configuration. */
public record JdbcSinkOptions(ConnectionOptions connection, SinkOptions sink) {
  private static final String BY_TIME = "outages are retried for a time; set retry.timeout.ms";
  private static final String BY_COLUMN = "the column's type decides; for numbers, set epoch.unit";
  private static final String BY_DEBEZIUM = "it is an option of Debezium's sink; use ";

  /** Options of other sinks that this one would otherwise pass over in silence. */
  public static final Refusals REFUSALS =
      new Refusals()
          .refuse("connection.attempts", BY_TIME)
          .refuse("connection.backoff.ms", "set retry.backoff.ms")
          .refuse("max.retries", BY_TIME)
          .refuse("dialect.name", "connection.url chooses the dialect", "PostgreSqlDatabaseDialect")
          .refuse(
              "quote.sql.identifiers", "names are always quoted, and match in any case", "always")
          .refuse("table.types", "tables, partitioned tables and views are all found", "TABLE")
          .refuse("date.calendar.system", "dates are always Gregorian", "PROLEPTIC_GREGORIAN")
          .refuse("date.timezone", "a date is never shifted by a zone", "UTC")
          .refuse("jdbc.credentials.provider.class", "use one of Connect's config providers")
          .refuse("replace.null.with.default", "an explicit null stays null", "false")
          .refuse("timestamp.fields.list", BY_COLUMN)
          .refuse("timestamp.precision.mode", BY_COLUMN)
          .refuse("string.output.value.column.name", "name the value with Kafka's HoistField")
          .refuse("trim.sensitive.log", "errors never show the statement or the row", "false")
          .refuse("mssql.use.merge.holdlock", "it is for SQL Server")
          .refuse("connection.username", BY_DEBEZIUM + "connection.user")
          .refuse("primary.key.mode", BY_DEBEZIUM + "pk.mode")
          .refuse("primary.key.fields", BY_DEBEZIUM + "pk.fields")
          .refuse("collection.name.format", BY_DEBEZIUM + "table.name.format")
          .refuse("schema.evolution", BY_DEBEZIUM + "auto.create and auto.evolve", "none")
          .refuse("delivery.guarantee", "this sink delivers at least once", "at_least_once")
          .refuse("version.field", "the last change of a key in its partition wins")
          .refuse("merge.functions", "the last value of each column wins");

  public static ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    ConnectionOptions.define(definition);
    SinkOptions.define(definition);
    StageOptions.define(definition);
    return definition;
  }

  public static JdbcSinkOptions of(Map<String, String> options) {
    REFUSALS.enforce(options);
    AbstractConfig config = new AbstractConfig(definition(), options, false);
    return new JdbcSinkOptions(ConnectionOptions.of(config), SinkOptions.of(config));
  }
}
