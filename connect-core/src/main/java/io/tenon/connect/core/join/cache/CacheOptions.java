package io.tenon.connect.core.join.cache;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** A lookup's cache, under the names that Flink gives its options. */
public sealed interface CacheOptions
    permits CacheOptions.None, PartialCacheOptions, FullCacheOptions {
  String CACHE = "lookup.cache";

  /** The values of {@link #CACHE}. */
  enum Kind {
    NONE,
    PARTIAL,
    FULL
  }

  /** No cache: every lookup queries the table. */
  record None() implements CacheOptions {}

  /** Whether keys are compared in memory, and not by the database. */
  default boolean comparesKeysInMemory() {
    return this instanceof FullCacheOptions;
  }

  static void define(ConfigDef definition) {
    OptionGroup group =
        new OptionGroup(definition, "Cache")
            .choice(
                CACHE,
                Kind.class,
                Kind.NONE,
                "Ask the database each time, keep the rows that were looked up, or keep the whole"
                    + " table.");
    PartialCacheOptions.define(group);
    FullCacheOptions.define(group);
  }

  /**
   * If {@code lookup.cache} is set, the options of the other kinds of cache are ignored, so that a
   * user can switch caches by changing that one option.
   */
  static CacheOptions of(AbstractConfig config, ZoneId zone) {
    if (config.originals().containsKey(CACHE)) {
      return switch (OptionGroup.chosen(config, CACHE, Kind.class)) {
        case NONE -> new None();
        case PARTIAL -> PartialCacheOptions.of(config);
        case FULL -> FullCacheOptions.of(config, zone);
      };
    } else if (PartialCacheOptions.isOnByOlderOptions(config)) {
      return PartialCacheOptions.of(config);
    }
    for (Kind kind : List.of(Kind.PARTIAL, Kind.FULL)) {
      String prefix = "lookup." + kind.name().toLowerCase(Locale.ROOT) + "-cache.";
      if (!config.originalsWithPrefix(prefix).isEmpty()) {
        throw new OptionException(CACHE, "the options " + prefix + "* need it set to " + kind);
      }
    }
    return new None();
  }
}
