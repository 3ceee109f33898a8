package io.tenon.connect.jdbc.connection;

import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.failure.Retrier;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * The connection options that Confluent's sink and source share, and that Tenon has in another
 * form.
 */
public final class ConfluentConnectionOptions {
  private static final String QUOTING = "quote.sql.identifiers";

  /** The advice for other connectors' options that set the same thing with true and false. */
  public static final String QUOTING_ADVICE =
      "use " + QUOTING + ", with always for true and never for false";

  private static final String ATTEMPTS = "connection.attempts";
  private static final String BACKOFF = "connection.backoff.ms";

  private enum Quoting {
    ALWAYS,
    NEVER
  }

  private ConfluentConnectionOptions() {}

  /** Returns a new list, to which the caller adds its own refusals. */
  public static UnsupportedOptions unsupported() {
    return new UnsupportedOptions()
        .refuse(
            "date.calendar.system",
            "dates are always Gregorian; set PROLEPTIC_GREGORIAN",
            "PROLEPTIC_GREGORIAN")
        .refuse("jdbc.credentials.provider.", "use one of Connect's config providers")
        .refuse(
            "jdbc.credentials.provider.class",
            "use one of Connect's config providers",
            "io.confluent.connect.jdbc.util.DefaultJdbcCredentialsProvider");
  }

  /**
   * Call this right after defining the connector's own retry count, since the descriptions refer to
   * that option.
   */
  public static void define(OptionGroup group, String quotingDoc) {
    group
        .optional(
            ATTEMPTS,
            ConfigDef.Type.INT,
            1,
            ConfigDef.Range.atLeast(1),
            "The same, counting the first try.")
        .optional(
            BACKOFF,
            ConfigDef.Type.INT,
            10_000,
            ConfigDef.Range.atLeast(0),
            "The time that each of those further tries adds.")
        .choice(QUOTING, Quoting.class, Quoting.ALWAYS, quotingDoc);
  }

  /**
   * Extends a retry policy so that it waits at least as long, and retries at least as often, as
   * Confluent's connector would. {@code retries} and {@code pauseMs} are that connector's own retry
   * count and back-off.
   */
  public static Retrier.Policy retryPolicy(
      AbstractConfig config, Retrier.Policy own, int retries, long pauseMs) {
    int reconnections = config.getInt(ATTEMPTS) - 1;
    long timeoutMs =
        Math.max(
            own.timeoutMs(),
            Math.max(retries * pauseMs, (long) reconnections * config.getInt(BACKOFF)));
    return new Retrier.Policy(
        timeoutMs, own.backoffMs(), own.maxBackoffMs(), Math.max(retries, reconnections));
  }

  /** Whether another connector's boolean quoting option agrees with {@link #QUOTING}. */
  public static boolean agreesWithQuoting(String quotes, Map<String, ?> options) {
    return Boolean.parseBoolean(quotes) != OptionValues.is(options, QUOTING, Quoting.NEVER.name());
  }

  public static boolean foldsNames(AbstractConfig config) {
    return OptionGroup.chosen(config, QUOTING, Quoting.class) == Quoting.NEVER;
  }
}
