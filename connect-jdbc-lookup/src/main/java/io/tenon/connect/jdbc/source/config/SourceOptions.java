package io.tenon.connect.jdbc.source.config;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.source.Handover;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.jdbc.connection.ConfluentConnectionOptions;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** The JDBC source's configuration. */
public record SourceOptions(
    JdbcConnectionOptions connection,
    TableSelection tables,
    CursorOptions cursor,
    PageOptions pages,
    RecordOptions records,
    Retrier.Policy retry,
    boolean requiresExactlyOnce) {
  private static final String RETRIES = "query.retry.attempts";
  private static final String EXACTLY_ONCE = "exactly.once.support";
  private static final String TOLERANCE = "errors.tolerance";
  private static final String SKIPS = "skip.failed.rows";

  public static ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    JdbcConnectionOptions.define(definition);
    TableSelection.define(definition);
    CursorOptions.define(definition);
    OptionGroup queries = PageOptions.define(definition);
    Retrier.Policy.define(queries, Duration.ofMinutes(5));
    queries.optional(
        SKIPS,
        ConfigDef.Type.BOOLEAN,
        false,
        "Allows `errors.tolerance=all`, under which a row that cannot be transformed, converted or"
            + " sent is lost.");
    RecordOptions.define(definition);
    OptionGroup others =
        new OptionGroup(
                definition, "From Confluent's and Aiven's sources", ConfigDef.Importance.LOW)
            .optional(
                RETRIES,
                ConfigDef.Type.INT,
                -1,
                "An outage is retried at least this often. No value retries for ever: see"
                    + " `retry.timeout.ms`.");
    ConfluentConnectionOptions.define(
        others,
        "Names are found in any letter case, and then quoted as the database has them, whichever it"
            + " says.");
    others.optional(
        "sql.quote.identifiers", ConfigDef.Type.BOOLEAN, true, "The same, in Aiven's spelling.");
    StageOptions.define(definition);
    return definition;
  }

  /** Throws {@link OptionException}. */
  public static SourceOptions of(Map<String, String> options) {
    AbstractConfig config = new AbstractConfig(definition(), options, false);
    if (Handover.toleratesErrors(options) && !config.getBoolean(SKIPS)) {
      throw new OptionException(
          TOLERANCE,
          "with all, the worker drops any row that it cannot convert or send, even for want of a"
              + " permission, and a source has no dead-letter topic; set errors.tolerance=none, or "
              + SKIPS
              + "=true to accept that loss");
    }
    CursorOptions cursor = CursorOptions.of(config);
    Retrier.Policy retry = Retrier.Policy.of(config);
    return new SourceOptions(
        JdbcConnectionOptions.of(config),
        TableSelection.of(config),
        cursor,
        PageOptions.of(config, cursor.isBulk()),
        RecordOptions.of(config),
        ConfluentConnectionOptions.retryPolicy(
            config, retry, Math.max(0, config.getInt(RETRIES)), retry.backoffMs()),
        OptionValues.is(options, EXACTLY_ONCE, "required"));
  }

  /** The items of a list option, without the empty ones. */
  static List<String> items(AbstractConfig config, String option) {
    return config.getList(option).stream().filter(item -> !item.isEmpty()).toList();
  }

  /**
   * Parses each item, and reports an {@link IllegalArgumentException} as a mistake in the option.
   */
  static <T> List<T> items(AbstractConfig config, String option, Function<String, T> parser) {
    try {
      return items(config, option).stream().map(parser).toList();
    } catch (IllegalArgumentException e) {
      throw new OptionException(
          option, String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
  }
}
