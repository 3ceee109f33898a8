package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.jdbc.connection.ConfluentConnectionOptions;
import java.util.List;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;

/** The options of Confluent's sink that this sink has in another form, or refuses. */
final class ConfluentOptions {
  static final String MAX_RETRIES = "max.retries";
  static final String TRIM = "trim.sensitive.log";

  private static final String TABLE_TYPES = "table.types";
  private static final long CONFLUENTS_BACKOFF_MS = 3000;

  private static final String BY_COLUMN = "the column's type decides; for numbers, set epoch.unit";

  static final UnsupportedOptions REFUSALS =
      ConfluentConnectionOptions.unsupported()
          .refuse("date.timezone", "a date is never shifted by a zone; set UTC", "UTC")
          .refuse("timestamp.fields.list", BY_COLUMN)
          .refuse("timestamp.precision.mode", BY_COLUMN, "microseconds")
          .refuse("string.output.value.column.name", "name the value with Kafka's HoistField")
          .refuse(
              "mssql.use.merge.holdlock",
              "standard MERGE takes no hint, and a clash is retried; set false",
              "false")
          .refuse(
              "sql.complex.types.enable", "arrays and JSON are always written; set true", "true");

  private ConfluentOptions() {}

  static void define(ConfigDef definition) {
    OptionGroup group =
        new OptionGroup(definition, "From Confluent's sink", ConfigDef.Importance.LOW)
            .optional(
                MAX_RETRIES,
                ConfigDef.Type.INT,
                0,
                Range.between(0, Integer.MAX_VALUE),
                "An outage is retried at least this often, and for at least this many times"
                    + " `retry.backoff.ms`, or 3 seconds if that is not set.");
    ConfluentConnectionOptions.define(
        group,
        "With `never`, new tables and columns take the letter case that the database gives a name"
            + " with no quotes.");
    group
        .optional(
            TABLE_TYPES,
            ConfigDef.Type.LIST,
            "TABLE",
            (name, types) ->
                ((List<?>) types)
                    .forEach(
                        type ->
                            ConfigDef.CaseInsensitiveValidString.in(
                                    "TABLE", "VIEW", "PARTITIONED TABLE")
                                .ensureValid(name, type)),
            "Tables, partitioned tables and views are all found, whichever it lists.")
        .optional(
            TRIM,
            ConfigDef.Type.BOOLEAN,
            false,
            "Leave the database's own message, which may show a value, out of a bad record's.");
  }

  static Retrier.Policy retryPolicy(AbstractConfig config, Retrier.Policy own) {
    long pauseMs =
        config.originals().containsKey("retry.backoff.ms")
            ? own.backoffMs()
            : CONFLUENTS_BACKOFF_MS;
    return ConfluentConnectionOptions.retryPolicy(config, own, config.getInt(MAX_RETRIES), pauseMs);
  }
}
