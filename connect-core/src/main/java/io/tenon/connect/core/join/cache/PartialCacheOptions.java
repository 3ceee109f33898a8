package io.tenon.connect.core.join.cache;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.config.Durations;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/**
 * The options of a PARTIAL cache.
 *
 * @param maxStale how long after its expiry a row may still be served in an outage
 */
record PartialCacheOptions(
    long maxRows,
    @Nullable Duration afterWrite,
    @Nullable Duration afterAccess,
    boolean cachesMisses,
    Duration maxStale)
    implements CacheOptions {
  private static final String MAX_ROWS = "lookup.partial-cache.max-rows";
  private static final String AFTER_WRITE = "lookup.partial-cache.expire-after-write";
  private static final String AFTER_ACCESS = "lookup.partial-cache.expire-after-access";
  private static final String MISSES = "lookup.partial-cache.cache-missing-key";
  private static final String MAX_STALE = "lookup.partial-cache.max-stale";
  private static final String OLD_MAX_ROWS = "lookup.cache.max-rows";
  private static final String OLD_TTL = "lookup.cache.ttl";
  private static final String OLD_MISSES = "lookup.cache.caching-missing-key";
  private static final long DEFAULT_MAX_ROWS = 100_000;

  static void define(OptionGroup group) {
    ConfigDef.Validator duration = OptionGroup.parsedBy(Durations::parse);
    group
        .optional(
            MAX_ROWS,
            ConfigDef.Type.LONG,
            null,
            OptionGroup.positive(),
            "The most rows to keep, a remembered miss counting as one. 100,000 if only an expiry is"
                + " set. PARTIAL needs this or an expiry.")
        .optional(
            AFTER_WRITE,
            ConfigDef.Type.STRING,
            null,
            duration,
            "How long a row is kept after it was read from the database, as in `30 s` or `10 min`.")
        .optional(
            AFTER_ACCESS,
            ConfigDef.Type.STRING,
            null,
            duration,
            "How long a row is kept after it was last used.")
        .optional(
            MISSES,
            ConfigDef.Type.BOOLEAN,
            true,
            "Remember that a key has no row, for as long as a row would be kept.")
        .optional(
            MAX_STALE,
            ConfigDef.Type.STRING,
            null,
            duration,
            "In an outage, serve a row for up to this long after it has expired.")
        .optional(
            OLD_MAX_ROWS,
            ConfigDef.Type.LONG,
            -1L,
            ConfigDef.Range.atLeast(-1),
            "Flink's older spelling. If it and `"
                + OLD_TTL
                + "` are above zero, they make a PARTIAL cache.")
        .optional(
            OLD_TTL,
            ConfigDef.Type.STRING,
            "10 s",
            OptionGroup.parsedBy(Durations::parseOrZero),
            "With it, the expiry after write.")
        .optional(
            OLD_MISSES, ConfigDef.Type.BOOLEAN, true, "The older spelling of `cache-missing-key`.")
        .shownWith(
            CACHE,
            List.of("partial"),
            MAX_ROWS,
            AFTER_WRITE,
            AFTER_ACCESS,
            MISSES,
            MAX_STALE,
            OLD_MAX_ROWS,
            OLD_TTL,
            OLD_MISSES);
  }

  static boolean isOnByOlderOptions(AbstractConfig config) {
    if (Durations.parseOrZero(config.getString(OLD_TTL)).isZero()) {
      return false;
    } else if (config.originals().containsKey(OLD_TTL)
        && !config.originals().containsKey(OLD_MAX_ROWS)) {
      throw new OptionException(OLD_TTL, "it makes no cache without " + OLD_MAX_ROWS);
    }
    return config.getLong(OLD_MAX_ROWS) > 0;
  }

  static PartialCacheOptions of(AbstractConfig config) {
    Long maxRows = config.getLong(MAX_ROWS);
    Duration afterWrite = duration(config, AFTER_WRITE);
    Duration afterAccess = duration(config, AFTER_ACCESS);
    Duration maxStale = duration(config, MAX_STALE);
    if (isOnByOlderOptions(config)) {
      maxRows = requireNonNullElse(maxRows, config.getLong(OLD_MAX_ROWS));
      afterWrite = requireNonNullElse(afterWrite, duration(config, OLD_TTL));
    }
    boolean expires = afterWrite != null || afterAccess != null;
    if (maxRows == null && !expires) {
      throw new OptionException(
          CACHE, "PARTIAL needs " + MAX_ROWS + ", " + AFTER_WRITE + " or " + AFTER_ACCESS);
    } else if (maxStale != null && !expires) {
      throw new OptionException(
          MAX_STALE, "no row expires without " + AFTER_WRITE + " or " + AFTER_ACCESS);
    }
    return new PartialCacheOptions(
        requireNonNullElse(maxRows, DEFAULT_MAX_ROWS),
        afterWrite,
        afterAccess,
        config.getBoolean(MISSES) && config.getBoolean(OLD_MISSES),
        requireNonNullElse(maxStale, Duration.ZERO));
  }

  private static @Nullable Duration duration(AbstractConfig config, String option) {
    String text = config.getString(option);
    return text == null ? null : Durations.parse(text);
  }
}
