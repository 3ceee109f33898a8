package io.tenon.connect.jdbc.source.config;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import java.sql.Connection;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * How the source's queries run.
 *
 * @param maxRows the row limit that {@code query.suffix} contained, which now bounds each page
 * @param suffix {@code query.suffix} without that limit
 */
public record PageOptions(
    long pollMs, int batchRows, int maxRows, String suffix, Isolation isolation) {
  private static final String POLL = "poll.interval.ms";
  private static final String BATCH = "batch.max.rows";
  public static final String SUFFIX = "query.suffix";
  private static final String ISOLATION = "transaction.isolation.mode";
  private static final Pattern LIMIT =
      Pattern.compile(
          "(?i)\\bLIMIT\\s+([1-9]\\d{0,8})\\b(?!\\s*,)|(?:\\bOFFSET\\s+0\\s+ROWS?\\s+)?\\bFETCH\\s+(?:FIRST|NEXT)\\s+([1-9]\\d{0,8})\\s+ROWS?\\s+ONLY");

  public enum Isolation {
    DEFAULT(Connection.TRANSACTION_READ_COMMITTED),
    READ_UNCOMMITTED(Connection.TRANSACTION_READ_UNCOMMITTED),
    READ_COMMITTED(Connection.TRANSACTION_READ_COMMITTED),
    REPEATABLE_READ(Connection.TRANSACTION_REPEATABLE_READ),
    SERIALIZABLE(Connection.TRANSACTION_SERIALIZABLE),
    SQL_SERVER_SNAPSHOT(0x1000);

    public final int level;

    Isolation(int level) {
      this.level = level;
    }
  }

  static OptionGroup define(ConfigDef definition) {
    return new OptionGroup(definition, "Queries")
        .optional(
            POLL,
            ConfigDef.Type.INT,
            5000,
            ConfigDef.Range.atLeast(0),
            "The pause between looks for new rows, or between passes in `bulk` mode.")
        .optional(
            BATCH,
            ConfigDef.Type.INT,
            1000,
            ConfigDef.Range.between(1, 1_000_000),
            "The most rows that the worker gets at once. A page has five times as many, or fewer if"
                + " they are wide.")
        .optional(
            SUFFIX,
            ConfigDef.Type.STRING,
            "",
            "Text for the end of each query. With a cursor, a `LIMIT` in it bounds a page.")
        .choice(
            ISOLATION,
            Isolation.class,
            Isolation.DEFAULT,
            "Of each page's transaction. The default is `read_committed`.");
  }

  static PageOptions of(AbstractConfig config, boolean bulk) {
    String suffix = config.getString(SUFFIX).replaceFirst("[;\\s]+$", "");
    int maxRows = Integer.MAX_VALUE;
    Matcher limit = LIMIT.matcher(suffix);
    if (!bulk && limit.find()) {
      maxRows = Integer.parseInt(requireNonNullElse(limit.group(1), limit.group(2)));
      suffix = limit.replaceFirst("").strip();
    }
    if (!bulk && suffix.matches("(?is),.*|.*\\b(LIMIT|OFFSET|FETCH|DESC|SKIP\\s+LOCKED)\\b.*")) {
      throw new OptionException(
          SUFFIX,
          "it would make the cursor pass over rows; write a limit as LIMIT 1000, and leave the"
              + " order alone");
    }
    return new PageOptions(
        config.getInt(POLL),
        config.getInt(BATCH),
        maxRows,
        suffix,
        OptionGroup.chosen(config, ISOLATION, Isolation.class));
  }
}
