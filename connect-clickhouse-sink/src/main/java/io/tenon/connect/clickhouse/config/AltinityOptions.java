package io.tenon.connect.clickhouse.config;

import io.tenon.connect.clickhouse.connection.ClickHouseConnectionOptions;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.UnsupportedSinkOptions;
import java.util.Map;

/**
 * The options of Altinity's connector. This sink reads none of them, and says what to use instead.
 */
final class AltinityOptions {
  private static final String TABLE_NAMES = "use table.name.format or table.mapping";
  private static final String STATE = "exactly_once keeps its state in state.table; leave it out";
  private static final String RAW_DATA = "use a Select under stages, with TO_JSON_STRING";
  private static final String THREADS = "a task has one writer; use tasks.max";
  private static final String METRICS =
      "the metrics are among the worker's JMX beans; leave it out";
  private static final String DEAD_LETTERS = "use errors.deadletterqueue.topic.name";
  private static final String NO_POOL = "the sink manages its own connections; leave it out";
  private static final String OF_READER =
      "it is for reading a database's log, which is a Debezium connector's work; leave it out";

  static final UnsupportedOptions REFUSALS =
      new UnsupportedOptions()
          .rename("clickhouse.server.url", ClickHouseConnectionOptions.HOSTNAME)
          .rename("clickhouse.server.port", "port", "8123")
          .rename("clickhouse.server.user", ClickHouseConnectionOptions.USERNAME, "default")
          .rename("clickhouse.server.password", "password")
          .rename("clickhouse.server.pass", "password")
          .rename("clickhouse.server.database", ClickHouseConnectionOptions.DATABASE, "default")
          .refuse("clickhouse.jdbc.params", "use jdbcConnectionProperties, as in name=value&...")
          .rename("clickhouse.jdbc.settings", ClickHouseConnectionOptions.SETTINGS)
          .refuse("connection.pool.", NO_POOL)
          .refuse("clickhouse.topic2table.map", "use table.mapping, as in topic=table")
          .refuse("clickhouse.database.override.map", TABLE_NAMES)
          .refuse("clickhouse.table.name", TABLE_NAMES)
          .rename("clickhouse.datetime.timezone", "db.timezone", "UTC")
          .rename("database.connectionTimeZone", "db.timezone", "UTC")
          .rename("auto.create.tables", SinkOptions.AUTO_CREATE, "false")
          .refuseUnless(
              "auto.create.tables.replicated",
              "use clusterName, which makes new tables replicated",
              (value, others) ->
                  Boolean.parseBoolean(value) != OptionValues.text(others, "clusterName").isEmpty())
          .rename("schema.evolution", SinkOptions.AUTO_EVOLVE, "false", "none")
          .refuseUnless(
              "ignore_delete",
              "use " + SinkOptions.DELETE_ENABLED + ", with the opposite value",
              AltinityOptions::agreesWithDeletes)
          .refuse(
              "replacingmergetree.delete.column",
              "the table's engine names the flag, as in ReplacingMergeTree(_version, is_deleted);"
                  + " leave it out")
          .refuse("clickhouse.sign.column", "use insert.mode=upsert on a ReplacingMergeTree")
          .refuse("snowflake.id", "use version.field=source", "false")
          .refuse("deduplication.policy", "use delivery.guarantee, or insert.mode=upsert", "off")
          .refuseUnless(
              "enable.kafka.offset",
              "use delivery.guarantee=exactly_once",
              (value, others) ->
                  !Boolean.parseBoolean(value) || UnsupportedSinkOptions.isExactlyOnce(others))
          .refuse("kafka.offset.metadata.table", STATE, "topic_offset_metadata")
          .refuse("store.kafka.metadata", "use Kafka's InsertField", "false")
          .refuse("store.raw.data", RAW_DATA, "false")
          .refuseUnless(
              "store.raw.data.column",
              RAW_DATA,
              (value, others) -> !UnsupportedSinkOptions.isOn(others, "store.raw.data"))
          .refuse("persist.raw.bytes", "bytes are always stored as they are; set true", "true")
          .refuse("non.default.value", "a null always stays null; set true", "true")
          .rename("buffer.count", "batch.size")
          .rename("buffer.max.records", "batch.size", "100000")
          .rename("buffer.flush.time.ms", "linger.ms", "500")
          .refuse("buffer.flush.time", "use linger.ms")
          .refuse("buffer.flush.timeout.ms", "use linger.ms")
          .refuse("sink.connector.max.queue.size", "use buffer.max.bytes")
          .refuse("thread.pool.size", THREADS, "1")
          .refuse("task_id", "Connect numbers the tasks; leave it out")
          .rename("errors.max.retries", "retryCount")
          .refuse("error.logging.enable", DEAD_LETTERS, "false")
          .refuse("default.error.table", DEAD_LETTERS)
          .refuse("metrics.enable", METRICS, "false")
          .refuse("metrics.port", METRICS)
          .refuse("replication.history.", "use a second connector with insert.mode=insert", "false")
          .refuse("offset.storage.jdbc.", STATE)
          .refuse("database.hostname", OF_READER)
          .refuse("skip_replica_start", OF_READER, "false")
          .refuse("restart.event.loop", OF_READER, "false")
          .refuse("restart.event.loop.", OF_READER)
          .refuse("replica.status.view", OF_READER)
          .refuse("disable.ddl", OF_READER, "true")
          .refuse("disable.drop.truncate", OF_READER, "true")
          .refuse("enable.snapshot.ddl", OF_READER, "false")
          .refuse("ddl.retry", OF_READER, "false")
          .refuse("cli.port", OF_READER)
          // These are harmless. The provider only says who hosts Kafka, and a task's single writer
          // always keeps the records in order.
          .accept("provider", "single.threaded");

  private AltinityOptions() {}

  private static boolean agreesWithDeletes(String ignores, Map<String, ?> options) {
    boolean turnedOff = OptionValues.is(options, SinkOptions.DELETE_ENABLED, "false");
    return Boolean.parseBoolean(ignores) == turnedOff;
  }
}
