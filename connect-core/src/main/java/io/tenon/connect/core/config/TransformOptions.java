package io.tenon.connect.core.config;

import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Reads a transform's options and refuses unknown names, which a worker would ignore. */
public final class TransformOptions {
  /** The options of a transform that the worker reads. */
  private static final Set<String> READ_BY_WORKER =
      Set.of("type", "predicate", "negate", "plugin.version");

  private TransformOptions() {}

  /**
   * Throws {@link OptionException} for a name that is not defined.
   *
   * @param passedOn prefixes of options that go to a driver, a client or a converter
   */
  public static AbstractConfig read(
      ConfigDef definition, Map<String, ?> options, String... passedOn) {
    for (String name : options.keySet()) {
      if (!definition.names().contains(name)
          && !READ_BY_WORKER.contains(name)
          && Stream.of(passedOn).noneMatch(name::startsWith)) {
        throw MisspeltOptions.noSuchOption(
            name, MisspeltOptions.suggestionsFor(name, definition.names()));
      }
    }
    return new AbstractConfig(definition, options, false);
  }
}
