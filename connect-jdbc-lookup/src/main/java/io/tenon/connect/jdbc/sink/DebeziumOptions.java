package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.UnsupportedSinkOptions;
import io.tenon.connect.jdbc.connection.ConfluentConnectionOptions;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import java.util.Map;

/**
 * The options of Debezium's sink that this sink does not read, in addition to those in {@link
 * UnsupportedSinkOptions}.
 */
final class DebeziumOptions {
  private static final String NO_POOL = "a task holds at most two connections; leave it out";
  private static final String TABLE_NAMES = "use table.name.format or table.mapping";
  private static final String COLUMN_NAMES =
      "a field goes to the column of its name; use a Select under stages to rename it";
  private static final String AS_TOPIC =
      "io.debezium.sink.naming.PassthroughCollectionNamingStrategy";

  static final UnsupportedOptions REFUSALS =
      new UnsupportedOptions()
          .rename("connection.username", JdbcConnectionOptions.USER)
          .refuse(
              "connection.provider",
              NO_POOL,
              "org.hibernate.agroal.internal.AgroalConnectionProvider",
              "org.hibernate.c3p0.internal.C3P0ConnectionProvider")
          .refuse("connection.pool.min_size", NO_POOL, "0", "1", "5")
          .refuseUnless(
              "connection.pool.max_size",
              "exactly_once needs two connections for each task; leave it out",
              (size, others) ->
                  size.matches("[2-9]|[1-9]\\d+") || !UnsupportedSinkOptions.isExactlyOnce(others))
          .refuse("connection.pool.acquire_increment", NO_POOL, "1", "32")
          .refuse("connection.pool.timeout", NO_POOL, "1800")
          .refuse(
              "connection.restart.on.errors",
              "a lost connection is made anew; leave it out, and use retry.timeout.ms to bound"
                  + " that",
              "true")
          .refuse("hibernate.", "the sink has no Hibernate; give the driver connection.<property>")
          .refuseUnless(
              "schema.evolution",
              "use auto.create and auto.evolve, which are both true for basic",
              DebeziumOptions::agreesWithEvolution)
          .refuseUnless(
              "quote.identifiers",
              ConfluentConnectionOptions.QUOTING_ADVICE,
              ConfluentConnectionOptions::agreesWithQuoting)
          .refuse("collection.naming.strategy", TABLE_NAMES, AS_TOPIC)
          .refuse("table.naming.strategy", TABLE_NAMES, AS_TOPIC)
          .refuse("collection.naming.style", TABLE_NAMES, "default")
          .refuse("collection.naming.", TABLE_NAMES)
          .refuse("collection.table.format", TABLE_NAMES, "${table}")
          .refuse(
              "column.naming.strategy",
              COLUMN_NAMES,
              "io.debezium.connector.jdbc.naming.DefaultColumnNamingStrategy",
              "io.debezium.sink.naming.DefaultColumnNamingStrategy")
          .refuse("column.naming.style", COLUMN_NAMES, "default")
          .refuse("column.naming.", COLUMN_NAMES)
          .refuse(
              "dialect.postgres.postgis.schema",
              "a column's type is found in any schema; leave it out",
              "public")
          .refuse(
              "dialect.sqlserver.identity.insert",
              "the sink never sets IDENTITY_INSERT; leave the column out with field.exclude.list",
              "false")
          .refuse(
              "dialect.starrocks.catalog.name", "name the catalog in " + JdbcConnectionOptions.URL)
          .rename("flush.max.retries", ConfluentOptions.MAX_RETRIES, "0", "5")
          .rename("flush.retry.delay.ms", "retry.backoff.ms", "1000")
          .refuse(
              "keyed.message.batch.mode",
              "a key's changes are merged unless a trigger or a constraint could tell; leave it"
                  + " out",
              "deduplication")
          .refuse(
              "cloud.events.schema.name.pattern",
              "CloudEvents are not unwrapped; use Debezium's ConvertCloudEventToSaveableForm",
              ".*CloudEvents\\.Envelope$")
          // These choose how Debezium batches. Here batches are always merged and sent in bulk.
          .accept("use.reduction.buffer", "dialect.postgres.unnest.insert.enabled", "enable.sces");

  private DebeziumOptions() {}

  private static boolean agreesWithEvolution(String mode, Map<String, ?> options) {
    boolean creates = UnsupportedSinkOptions.isOn(options, SinkOptions.AUTO_CREATE);
    boolean evolves = UnsupportedSinkOptions.isOn(options, SinkOptions.AUTO_EVOLVE);
    return mode.equalsIgnoreCase("basic")
        ? creates && evolves
        : mode.matches("(?i)none|validate-only") && !creates && !evolves;
  }
}
