package io.tenon.connect.core.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rules for options that users bring from other products, and that a plugin does not read. A name
 * that ends with a dot covers every option that starts with that name. A blank value is never
 * refused.
 */
public final class UnsupportedOptions {
  private final Map<String, Rule> rules = new LinkedHashMap<>();

  private record Rule(BiPredicate<String, Map<String, ?>> isHarmless, String advice) {}

  /**
   * Refuses an option, unless it has one of the {@code harmless} values, which ask for what the
   * plugin does anyway.
   */
  public UnsupportedOptions refuse(String option, String advice, String... harmless) {
    return refuseUnless(
        option, advice, (value, others) -> Stream.of(harmless).anyMatch(value::equalsIgnoreCase));
  }

  /** Refuses an option, unless its value is harmless given the other options. */
  public UnsupportedOptions refuseUnless(
      String option, String advice, BiPredicate<String, Map<String, ?>> isHarmless) {
    rules.put(option, new Rule(isHarmless, advice));
    return this;
  }

  /**
   * Refuses another product's name for the option {@code ours}, unless both have the same value.
   *
   * @param harmless the values that ask for what the plugin does when {@code ours} is not set
   */
  public UnsupportedOptions rename(String option, String ours, String... harmless) {
    return refuseUnless(
        option,
        "use " + ours,
        (value, others) ->
            OptionValues.text(others, ours).isEmpty()
                ? Stream.of(harmless).anyMatch(value::equalsIgnoreCase)
                : OptionValues.is(others, ours, value));
  }

  /** Accepts options whose every value asks for what the plugin does anyway. */
  public UnsupportedOptions accept(String... options) {
    Stream.of(options).forEach(option -> refuseUnless(option, "", (value, others) -> true));
    return this;
  }

  /** Adds another set of rules. They replace any rules for the same options. */
  public UnsupportedOptions and(UnsupportedOptions more) {
    rules.putAll(more.rules);
    return this;
  }

  public List<OptionException> in(Map<String, ?> options) {
    List<OptionException> problems = new ArrayList<>();
    for (String option : options.keySet().stream().sorted().toList()) {
      Rule rule = find(option);
      String value = OptionValues.text(options, option);
      if (rule != null && !value.isEmpty() && !rule.isHarmless.test(value, options)) {
        problems.add(new OptionException(option, "not supported; " + rule.advice));
      }
    }
    return problems;
  }

  /** Throws the first problem. */
  public void enforce(Map<String, ?> options) {
    List<OptionException> problems = in(options);
    if (!problems.isEmpty()) {
      throw problems.get(0);
    }
  }

  boolean knows(String option) {
    return find(option) != null;
  }

  private @Nullable Rule find(String option) {
    Rule rule = rules.get(option);
    for (int dot = option.lastIndexOf('.');
        rule == null && dot > 0;
        dot = option.lastIndexOf('.', dot - 1)) {
      rule = rules.get(option.substring(0, dot + 1));
    }
    return rule;
  }
}
