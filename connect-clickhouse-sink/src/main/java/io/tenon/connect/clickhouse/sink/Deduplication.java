package io.tenon.connect.clickhouse.sink;

import io.tenon.connect.core.failure.MisconfigurationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks that a table, and each that its views fill, remembers the tokens of its inserts. */
final class Deduplication {
  /** How many parts a table that the sink creates remembers. */
  static final int WINDOW = 10_000;

  private static final Logger LOG = LoggerFactory.getLogger(Deduplication.class);

  /** The least that a replicated table of any recent server remembers by default. */
  private static final long REPLICATED_WINDOW = 1000;

  private Deduplication() {}

  /**
   * Returns the smallest window, or throws {@link MisconfigurationException} with the statement
   * that mends it.
   */
  static long require(StoredTable table, SystemTables system) {
    return system
        .reachedFrom(
            table,
            hidden -> {
              throw new MisconfigurationException(
                  "exactly_once must check "
                      + hidden
                      + ", which inserts reach through a view; run GRANT SHOW ON "
                      + hidden.sql());
            })
        .stream()
        .mapToLong(each -> windowOf(each, system))
        .min()
        .orElseThrow();
  }

  private static long windowOf(StoredTable table, SystemTables system) {
    if (table.engine().equals("Distributed")) {
      LOG.warn(
          "exactly_once is untested on {}, a Distributed table. Its shards need deduplication"
              + " windows, and a sharding key that is not random",
          table.name());
      return WINDOW;
    } else if (table.engine().matches("Null|MaterializedView")) {
      return WINDOW;
    } else if (!table.engine().endsWith("MergeTree")) {
      throw new MisconfigurationException(
          table.name()
              + " is a "
              + table.engine()
              + ", which cannot tell a repeated insert; exactly_once needs a MergeTree");
    }
    boolean replicated = table.isReplicated();
    String setting = (replicated ? "" : "non_") + "replicated_deduplication_window";
    Matcher own =
        Pattern.compile(" SETTINGS (?:.*, )?" + setting + " = '?(\\d{1,18})", Pattern.DOTALL)
            .matcher(table.engineClauses());
    long window =
        own.find()
            ? Long.parseLong(own.group(1))
            : system.usualSetting(setting).orElse(replicated ? REPLICATED_WINDOW : 0);
    if (window == 0) {
      throw new MisconfigurationException(
          table.name()
              + " has no deduplication window, which exactly_once needs; run ALTER TABLE "
              + table.name().sql()
              + " MODIFY SETTING "
              + setting
              + " = "
              + WINDOW);
    }
    return window;
  }
}
