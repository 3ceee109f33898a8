package io.tenon.connect.core.plugin;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;

/** Builds the answer to {@code validate()}, with each problem on the option at fault. */
public final class Validation {
  /** A worker's own option, or one that is commented out, as {@code #query}. */
  private static final Pattern NO_MISTAKE = Pattern.compile("topics|[#_/].*");

  private static final int LETTERS_PER_EDIT = 16;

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

  /**
   * A connector's options share a map with the worker's and a platform's, so an unknown name is
   * refused only if it nearly spells an option that is not set.
   */
  public static Validation ofConnector(ConfigDef definition, Map<String, String> options) {
    Validation validation = new Validation(definition, options);
    for (String name : options.keySet()) {
      if (!definition.names().contains(name) && !NO_MISTAKE.matcher(name).matches()) {
        Spelling.nearest(name, definition.names(), 1 + name.length() / LETTERS_PER_EDIT)
            .filter(meant -> !options.containsKey(meant))
            .map(
                meant ->
                    new OptionException(
                        name, "there is no such option; did you mean " + meant + "?"))
            .ifPresent(validation::add);
      }
    }
    return validation;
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
