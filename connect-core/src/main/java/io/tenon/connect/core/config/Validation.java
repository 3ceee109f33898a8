package io.tenon.connect.core.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;

/** Builds the answer to {@code validate()}, with each problem on the option at fault. */
public final class Validation {
  /** The options of Connect itself that are like some of ours, and those that belong to a part. */
  private static final Pattern RESERVED =
      Pattern.compile(
          "topics|exactly\\.once\\.support|errors\\.retry\\.timeout"
              + "|(topic\\.creation|stages|transforms|predicates|(key|value|header)\\.converter"
              + "|(consumer|producer|admin)\\.override)\\..*");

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

  /** Also refuses the {@link MisspeltOptions} among the connector's options and its converters'. */
  public static Validation ofConnector(ConfigDef definition, Map<String, String> options) {
    return ofConnector(definition, options, new UnsupportedOptions());
  }

  /**
   * Also refuses other products' options. Only submission does, so a connector that has one and is
   * running when its worker is upgraded goes on.
   */
  public static Validation ofConnector(
      ConfigDef definition, Map<String, String> options, UnsupportedOptions unsupported) {
    Validation validation = new Validation(definition, options);
    unsupported.in(options).forEach(validation::add);
    MisspeltOptions.in(
            definition,
            options,
            name -> unsupported.knows(name) || RESERVED.matcher(name).matches())
        .forEach(validation::add);
    for (ConnectorConverter converter :
        List.of(ConnectorConverter.ofKeys(options), ConnectorConverter.ofValues(options))) {
      converter.misspeltOptions().forEach(validation::add);
      converter.ignoredOptions().forEach(validation::add);
    }
    return validation;
  }

  /** A problem that several checks find is shown once. */
  public void add(OptionException problem) {
    ConfigValue value = values.computeIfAbsent(problem.option(), ConfigValue::new);
    if (!value.errorMessages().contains(problem.getMessage())) {
      value.addErrorMessage(problem.getMessage());
    }
  }

  /** Runs a check that relies on all earlier ones, unless one of them failed. */
  public void then(Runnable check) {
    if (isValid()) {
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

  public boolean isValid() {
    return values.values().stream().allMatch(value -> value.errorMessages().isEmpty());
  }

  public Config result() {
    return new Config(List.copyOf(values.values()));
  }
}
