package io.tenon.connect.core.join.cache;

import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Parses a cache's options, with Paris as the lookup's time zone. */
final class CacheSettings {
  private CacheSettings() {}

  /** Semicolons separate the settings. A tilde stands for the prefix of the cache's options. */
  static CacheOptions parse(String kind, String settings) {
    Map<String, String> options = new HashMap<>();
    if (settings.startsWith("~")) {
      options.put(CacheOptions.CACHE, kind);
    }
    for (String setting : settings.replace("~", "lookup." + kind + "-cache.").split(";", -1)) {
      String[] sides = setting.split("=", 2);
      options.put(sides[0], sides[1]);
    }
    ConfigDef definition = new ConfigDef();
    CacheOptions.define(definition);
    return CacheOptions.of(
        new AbstractConfig(definition, options, false), ZoneId.of("Europe/Paris"));
  }
}
