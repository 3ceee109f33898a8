package io.tenon.connect.jdbc.lookup;

import io.tenon.connect.core.plugin.Durations;
import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.plugin.OptionGroup;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** A PARTIAL cache, under the names that Flink gives its options. */
public record CacheOptions(
    long maxKeys,
    @Nullable Duration afterWrite,
    @Nullable Duration afterAccess,
    boolean remembersMisses) {
  private static final String CACHE = "lookup.cache";
  private static final String MAX_ROWS = "lookup.partial-cache.max-rows";
  private static final String AFTER_WRITE = "lookup.partial-cache.expire-after-write";
  private static final String AFTER_ACCESS = "lookup.partial-cache.expire-after-access";
  private static final String MISSES = "lookup.partial-cache.cache-missing-key";
  private static final long DEFAULT_MAX_KEYS = 100_000;

  private enum Kind {
    NONE,
    PARTIAL
  }

  static void define(ConfigDef definition) {
    ConfigDef.Validator duration = OptionGroup.parsedBy(Durations::parse);
    ConfigDef.Validator positive =
        (name, value) -> ConfigDef.Range.atLeast(1).ensureValid(name, value == null ? 1 : value);
    new OptionGroup(definition, "Cache")
        .choice(
            CACHE,
            Kind.class,
            Kind.NONE,
            "Query for each record, or keep the rows that were looked up. A partial cache needs a"
                + " size or an expiry.")
        .optional(
            MAX_ROWS,
            ConfigDef.Type.LONG,
            null,
            positive,
            "The most keys to keep. 100,000 if only an expiry is set.")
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
            "Remember that a key has no row, for as long as a row would be kept.");
  }

  /** Null for no cache. */
  static @Nullable CacheOptions of(AbstractConfig config) {
    boolean limited =
        Stream.of(MAX_ROWS, AFTER_WRITE, AFTER_ACCESS)
            .anyMatch(option -> config.values().get(option) != null);
    if (OptionGroup.chosen(config, CACHE, Kind.class) == Kind.NONE) {
      if (limited && !config.originals().containsKey(CACHE)) {
        throw new OptionException(CACHE, "the lookup.partial-cache options need it set to PARTIAL");
      }
      return null;
    }
    if (!limited) {
      throw new OptionException(
          CACHE, "PARTIAL needs " + MAX_ROWS + ", " + AFTER_WRITE + " or " + AFTER_ACCESS);
    }
    return new CacheOptions(
        Objects.requireNonNullElse(config.getLong(MAX_ROWS), DEFAULT_MAX_KEYS),
        duration(config, AFTER_WRITE),
        duration(config, AFTER_ACCESS),
        config.getBoolean(MISSES));
  }

  private static @Nullable Duration duration(AbstractConfig config, String option) {
    String text = config.getString(option);
    return text == null ? null : Durations.parse(text);
  }
}
