package io.tenon.connect.clickhouse.table;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How long a table remembers the deduplication tokens of its inserts.
 *
 * @param window the number of parts whose tokens are remembered, or 0 if deduplication is off
 * @param seconds the longest time that a token is remembered. Only a replicated table limits this
 */
public record Deduplication(long window, long seconds) {
  /** The deduplication window of the tables that the sink creates. */
  static final int WINDOW = 10_000;

  static final Deduplication NONE = new Deduplication(0, 0);

  /** The smallest default window that any recent server gives a replicated table. */
  private static final Deduplication REPLICATED = new Deduplication(1000, 3600);

  public static Deduplication of(TableMetadata table, SystemTables system) {
    if (!table.isMergeTree()) {
      return NONE;
    }
    String setting = settingOf(table);
    return table.isReplicated()
        ? new Deduplication(
            read(table, setting, REPLICATED.window, system),
            read(table, setting + "_seconds", REPLICATED.seconds, system))
        : new Deduplication(read(table, setting, 0, system), Long.MAX_VALUE);
  }

  /** The statement that gives a MergeTree a deduplication window. */
  public static String alterFor(TableMetadata table) {
    return "ALTER TABLE %s MODIFY SETTING %s = %s"
        .formatted(table.name().sql(), settingOf(table), WINDOW);
  }

  private static String settingOf(TableMetadata table) {
    return (table.isReplicated() ? "" : "non_") + "replicated_deduplication_window";
  }

  private static long read(
      TableMetadata table, String setting, long fallback, SystemTables system) {
    Matcher own =
        Pattern.compile(" SETTINGS (?:.*, )?" + setting + " = '?(\\d{1,18})", Pattern.DOTALL)
            .matcher(table.engineClauses());
    return own.find()
        ? Long.parseLong(own.group(1))
        : system.defaultSetting(setting, table.isReplicated()).orElse(fallback);
  }
}
