package io.tenon.connect.core.config;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.AbstractConfig;

/** Reads options as they were submitted, for the cases in which no definition has parsed them. */
public final class OptionValues {
  private OptionValues() {}

  /**
   * Returns an option's value without surrounding spaces, or empty text if the option is not set.
   */
  public static String text(Map<String, ?> options, String name) {
    return Objects.toString(options.get(name), "").strip();
  }

  /** Returns whether an option's {@link #text} is this value, in any letter case. */
  public static boolean is(Map<String, ?> options, String name, String value) {
    return text(options, name).equalsIgnoreCase(value);
  }

  /** Returns every submitted option, defined or not. A null value becomes empty text. */
  public static Map<String, String> submitted(AbstractConfig config) {
    Map<String, String> options = new HashMap<>();
    config.originals().forEach((name, value) -> options.put(name, Objects.toString(value, "")));
    return options;
  }
}
