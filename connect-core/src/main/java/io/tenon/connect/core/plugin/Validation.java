package io.tenon.connect.core.plugin;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;

/** Builds the answer to {@code validate()}, with each problem on the option at fault. */
public final class Validation {
  private final Map<String, ConfigValue> values = new LinkedHashMap<>();

  public Validation(ConfigDef definition, Map<String, String> options) {
    definition.validate(options).forEach(value -> values.put(value.name(), value));
    options.forEach(
        (name, value) -> {
          if (value == null) {
            add(new OptionException(name, "it is null; leave it out instead"));
          }
        });
  }

  public void add(OptionException problem) {
    values
        .computeIfAbsent(problem.option(), ConfigValue::new)
        .addErrorMessage(problem.getMessage());
  }

  /** Runs a check that relies on all earlier ones, unless one of them failed. */
  public void then(Runnable check) {
    if (isSound()) {
      also(check);
    }
  }

  /** Runs a check, whatever the others have found. */
  public void also(Runnable check) {
    try {
      check.run();
    } catch (OptionException e) {
      add(e);
    }
  }

  /**
   * Takes the problems of options that stand under a prefix. Their values may be secrets, and stay
   * out.
   */
  public void addAll(String prefix, Validation part) {
    part.values.forEach(
        (name, value) ->
            value
                .errorMessages()
                .forEach(
                    message ->
                        values
                            .computeIfAbsent(prefix + name, ConfigValue::new)
                            .addErrorMessage(message)));
  }

  public boolean isSound() {
    return values.values().stream().allMatch(value -> value.errorMessages().isEmpty());
  }

  public Config result() {
    return new Config(List.copyOf(values.values()));
  }
}
