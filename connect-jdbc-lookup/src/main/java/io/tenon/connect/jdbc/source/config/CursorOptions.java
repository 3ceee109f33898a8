package io.tenon.connect.jdbc.source.config;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/**
 * The options of the cursor, which is the column or columns by which the source finds new rows.
 *
 * @param waitsForTransactions whether the cursor stays behind open transactions
 * @param initialMs the time at which a table with no offset starts. {@link #NOW} is accepted only
 *     if the table already has an offset
 * @param zoneStated whether the user has set {@code db.timezone}
 */
public record CursorOptions(
    boolean byTime,
    boolean byId,
    ColumnSelection times,
    ColumnSelection ids,
    Duration delay,
    boolean waitsForTransactions,
    boolean refusesNullable,
    @Nullable Long initialMs,
    @Nullable Long initialId,
    boolean zoneStated,
    OnReplaced onReplaced) {
  static final long NOW = -1;
  public static final String NON_NULL = "validate.non.null";
  public static final String OPEN_TRANSACTIONS = "open.transactions";
  public static final String MODE = "mode";
  private static final String TIMES = "timestamp.column.name";
  private static final String TIME_MAPPING = "timestamp.columns.mapping";
  private static final String ID = "incrementing.column.name";
  private static final String ID_MAPPING = "incrementing.column.mapping";
  public static final String DELAY = "timestamp.delay.interval.ms";
  public static final String ZONE = "db.timezone";
  public static final String ON_REPLACED = "on.table.replaced";
  static final String INITIAL = "timestamp.initial";
  private static final String AIVENS_INITIAL = "timestamp.initial.ms";
  private static final String INITIAL_ID = "incrementing.initial";

  private enum OnOpenTransactions {
    WAIT,
    IGNORE
  }

  /** What a task does about a table that no longer holds the rows behind its offset. */
  public enum OnReplaced {
    FAIL,
    REREAD,
    CONTINUE
  }

  static void define(ConfigDef definition) {
    new OptionGroup(definition, "Cursor")
        .requiredChoice(
            MODE,
            List.of("bulk", "incrementing", "timestamp", "timestamp+incrementing"),
            "Whether each poll reads all rows, those with a higher number, or those with a later"
                + " time.")
        .optional(
            ID,
            ConfigDef.Type.LIST,
            "",
            "The column of whole numbers. By default the one that the database numbers.")
        .optional(
            ID_MAPPING,
            ConfigDef.Type.LIST,
            "",
            "In place of that, `pattern:column` for the tables that each regular expression"
                + " matches.")
        .optional(
            TIMES,
            ConfigDef.Type.LIST,
            "",
            "The column of timestamps. Of several, the first that is not null counts.")
        .optional(
            TIME_MAPPING,
            ConfigDef.Type.LIST,
            "",
            "In place of that, `pattern:[column|column]` likewise.")
        .choice(
            OPEN_TRANSACTIONS,
            OnOpenTransactions.class,
            OnOpenTransactions.WAIT,
            "Whether the cursor stays behind the transactions that are open. With `ignore`, a row"
                + " that commits late can be missed.")
        .optional(
            DELAY,
            ConfigDef.Type.LONG,
            0L,
            ConfigDef.Range.atLeast(0),
            "How much further behind it stays, in `incrementing` mode too. For databases that show"
                + " no open transactions, and for values that a client assigns.")
        .optional(
            INITIAL,
            ConfigDef.Type.LONG,
            null,
            "With no offset, the time to start at, in milliseconds since 1970. By"
                + " default every row is read.")
        .optional(AIVENS_INITIAL, ConfigDef.Type.LONG, null, "The same, in Aiven's spelling.")
        .optional(
            INITIAL_ID, ConfigDef.Type.LONG, null, "With no offset, the number to start after.")
        .optional(
            NON_NULL,
            ConfigDef.Type.BOOLEAN,
            true,
            "Refuse a table whose cursor may be null, and stop at such a row of a view or a query."
                + " With `false`, those rows are never read.")
        .choice(
            ON_REPLACED,
            OnReplaced.class,
            OnReplaced.FAIL,
            "What to do when a table was [created anew, refilled or"
                + " restored](jdbc-source.md#a-replaced-table) behind its offset: stop, read it"
                + " from its first row, or go on from the offset.")
        .shownWith(
            MODE, List.of("incrementing", "timestamp+incrementing"), ID, ID_MAPPING, INITIAL_ID)
        .shownWith(
            MODE,
            List.of("timestamp", "timestamp+incrementing"),
            TIMES,
            TIME_MAPPING,
            INITIAL,
            AIVENS_INITIAL)
        .shownWith(
            MODE,
            List.of("incrementing", "timestamp", "timestamp+incrementing"),
            OPEN_TRANSACTIONS,
            DELAY,
            NON_NULL,
            ON_REPLACED);
  }

  static CursorOptions of(AbstractConfig config) {
    String mode = config.getString(MODE).toLowerCase(Locale.ROOT);
    CursorOptions options =
        new CursorOptions(
            mode.contains("timestamp"),
            mode.contains("incrementing"),
            ColumnSelection.of(config, TIMES, TIME_MAPPING),
            ColumnSelection.of(config, ID, ID_MAPPING),
            Duration.ofMillis(config.getLong(DELAY)),
            OptionGroup.chosen(config, OPEN_TRANSACTIONS, OnOpenTransactions.class)
                == OnOpenTransactions.WAIT,
            config.getBoolean(NON_NULL),
            config.getLong(config.getLong(INITIAL) == null ? AIVENS_INITIAL : INITIAL),
            config.getLong(INITIAL_ID),
            config.originals().get(ZONE) != null,
            OptionGroup.chosen(config, ON_REPLACED, OnReplaced.class));
    if (options.byTime && options.times.isEmpty()) {
      throw new OptionException(TIMES, "mode=" + mode + " needs it, or " + TIME_MAPPING);
    }
    return options;
  }

  public static boolean isBulk(Map<String, String> options) {
    return OptionValues.is(options, MODE, "bulk");
  }

  /**
   * Refuses {@code timestamp.initial=-1}. It is called at validation, and for a table that has no
   * offset.
   */
  public void requireFixedStart(Clock clock) {
    if (byTime && initialMs != null && initialMs == NOW) {
      throw new OptionException(
          INITIAL,
          "-1 would move with each restart until a table has sent a row, and the rows written"
              + " meanwhile would be missed; to start at the present, set "
              + INITIAL
              + "="
              + clock.millis());
    }
  }

  public boolean isBulk() {
    return !byTime && !byId;
  }
}
