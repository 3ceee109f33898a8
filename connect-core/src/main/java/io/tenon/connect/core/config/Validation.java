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
  /**
   * Names that are not checked for misspelling here: Connect's own options that resemble Tenon's,
   * and the options of nested plugins and clients.
   */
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

  /**
   * Validates a connector, and refuses {@link MisspeltOptions} among its options and its
   * converters' options.
   */
  public static Validation ofConnector(ConfigDef definition, Map<String, String> options) {
    return ofConnector(definition, options, new UnsupportedOptions());
  }

  /**
   * Also refuses unsupported options of other products. This happens only at submission, so a
   * running connector that has such an option keeps running after its worker is upgraded.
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

  /** Runs a check that relies on the earlier checks, unless one of them has failed. */
  public void then(Runnable check) {
    if (isValid()) {
      also(check);
    }
  }

  /** Runs a check, even if earlier checks have failed. */
  public void also(Runnable check) {
    try {
      check.run();
    } catch (OptionException e) {
      add(e);
    }
  }

  /**
   * Adds the errors of a nested plugin's options under their prefix. The options' values are
   * omitted, because they may be secrets.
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
