package io.tenon.connect.jdbc.source.config;

import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.source.UnsupportedSourceOptions;
import io.tenon.connect.jdbc.connection.ConfluentConnectionOptions;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;

/** The options of Confluent's and Debezium's sources that this source refuses, each with advice. */
public final class ReplacedSourceOptions {
  private static final String USE_WHITELIST = "use " + TableSelection.WHITELIST;
  private static final String USE_LISTS = "use table.include.list or table.exclude.list";

  public static final UnsupportedOptions REFUSALS =
      UnsupportedSourceOptions.common()
          .and(ConfluentConnectionOptions.unsupported())
          .refuse(
              "query.masked",
              "a database's errors repeat the query; use query, with a config provider for any"
                  + " secret")
          .refuse(
              "max.buffer.size",
              "a task holds two batches ahead of the worker; set batch.max.rows",
              "0")
          .refuse(
              "poll.linger.ms",
              "rows go to the worker as soon as they are read; leave it out",
              "5000")
          .refuse("sql.complex.types.enable", "arrays and JSON always arrive; set true", "true")
          .refuse("hstore.handling.mode", "an hstore arrives as its text; leave it out")
          .refuse(
              "table.monitoring.startup.polling.limit.ms",
              "each task lists the tables itself; use query.timeout.ms to bound that",
              "10000")
          .refuse(
              "engine.shutdown.timeout", "use the worker's task.shutdown.graceful.timeout.ms", "10")
          .refuse("tables", USE_WHITELIST)
          .refuse("tables.fetched", USE_WHITELIST)
          .refuse("table", USE_WHITELIST)
          .refuse("table.name", USE_WHITELIST)
          .refuse("schema.include.list", USE_LISTS)
          .refuse("schema.exclude.list", USE_LISTS)
          .refuse("database.include.list", USE_LISTS)
          .refuse("database.exclude.list", USE_LISTS)
          .refuse("message.key.columns", "use key.columns or key.columns.mapping")
          .refuse("column.mask.", "use a Select under stages, with MASK or MD5")
          .refuse("column.truncate.", "use a Select under stages, with SUBSTRING")
          .rename("connection.username", JdbcConnectionOptions.USER);

  private ReplacedSourceOptions() {}
}
