package io.tenon.connect.core.plugin;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Options that users bring from other products and that a plugin does not honour. */
public final class Refusals {
  private final Map<String, Refusal> refusals = new LinkedHashMap<>();

  private record Refusal(List<String> harmless, String advice) {}

  /**
   * Refuses an option, unless it is blank or has one of the {@code harmless} values, which ask for
   * what the plugin does anyway.
   */
  public Refusals refuse(String option, String advice, String... harmless) {
    refusals.put(option, new Refusal(List.of(harmless), advice));
    return this;
  }

  public List<OptionException> in(Map<String, ?> options) {
    List<OptionException> problems = new ArrayList<>();
    refusals.forEach(
        (option, refusal) -> {
          String value = Objects.toString(options.get(option), "").strip();
          if (!value.isEmpty() && refusal.harmless.stream().noneMatch(value::equalsIgnoreCase)) {
            problems.add(new OptionException(option, "not supported; " + refusal.advice));
          }
        });
    return problems;
  }

  /** Throws the first problem. */
  public void enforce(Map<String, ?> options) {
    List<OptionException> problems = in(options);
    if (!problems.isEmpty()) {
      throw problems.get(0);
    }
  }
}
