package io.tenon.connect.core.config;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.jspecify.annotations.Nullable;

/**
 * Hides an option in a form while its parent's value gives it no effect. An option that is set
 * stays visible, because it may be the cause of a validation error.
 */
final class OptionVisibility implements ConfigDef.Recommender {
  private final ConfigKey option;
  private final String parent;
  private final List<String> values;

  private OptionVisibility(ConfigKey option, String parent, List<String> values) {
    this.option = option;
    this.parent = parent;
    this.values = values;
  }

  static void restrict(ConfigDef definition, String name, String parent, List<String> values) {
    Map<String, ConfigKey> keys = definition.configKeys();
    ConfigKey option = requireNonNull(keys.get(name), name);
    ConfigKey chooser = requireNonNull(keys.get(parent), parent);
    keys.put(name, copy(option, option.dependents, new OptionVisibility(option, parent, values)));
    List<String> dependents = Stream.concat(chooser.dependents.stream(), Stream.of(name)).toList();
    keys.put(parent, copy(chooser, dependents, chooser.recommender));
  }

  @Override
  public List<Object> validValues(String name, Map<String, Object> parsed) {
    return option.recommender == null ? List.of() : option.recommender.validValues(name, parsed);
  }

  @Override
  public boolean visible(String name, Map<String, Object> parsed) {
    return values.contains(Objects.toString(parsed.get(parent), "").toLowerCase(Locale.ROOT))
        || !Objects.equals(parsed.get(name), option.defaultValue);
  }

  private static ConfigKey copy(
      ConfigKey key, List<String> dependents, ConfigDef.@Nullable Recommender recommender) {
    return new ConfigKey(
        key.name,
        key.type,
        key.defaultValue,
        key.validator,
        key.importance,
        key.documentation,
        key.group,
        key.orderInGroup,
        key.width,
        key.displayName,
        dependents,
        recommender,
        key.internalConfig);
  }
}
