package io.tenon.connect.core.config;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.storage.Converter;

/**
 * The converter that a connector names for its keys or its values.
 *
 * @param option {@code key.converter} or {@code value.converter}
 */
public record ConnectorConverter(String option, Map<String, String> connector) {
  private static final String PACKAGE = "io.tenon.connect.converters.";

  /**
   * A worker also accepts a converter's simple name, with or without the suffix {@code Converter}.
   */
  private static final Pattern TENON_CONVERTER =
      Pattern.compile("(?:" + Pattern.quote(PACKAGE) + ")?(\\w+Format)(?:Converter)?");

  public static ConnectorConverter ofKeys(Map<String, String> connector) {
    return new ConnectorConverter("key.converter", connector);
  }

  public static ConnectorConverter ofValues(Map<String, String> connector) {
    return new ConnectorConverter("value.converter", connector);
  }

  /**
   * Returns the converter's {@code schema} option, or empty text unless it is a Tenon converter.
   */
  public String declaration() {
    return TENON_CONVERTER.matcher(type()).matches()
        ? OptionValues.text(connector, option + ".schema")
        : "";
  }

  /** Returns the options that the connector gives to the converter, without their prefix. */
  public Map<String, String> options() {
    Map<String, String> own = new HashMap<>();
    connector.forEach(
        (name, value) -> {
          if (name.startsWith(option + ".")) {
            own.put(name.substring(option.length() + 1), value);
          }
        });
    return own;
  }

  /** Returns whether the converter is known to produce single values, which have no fields. */
  public boolean givesNoFields() {
    return declaration().isEmpty()
        && type()
            .matches(
                "((org\\.apache\\.kafka|io\\.tenon)\\..*\\.)?"
                    + "(String|ByteArray|Short|Integer|Long|Float|Double|KafkaFormat)(Converter)?");
  }

  /**
   * Returns an error for each converter option that Connect would ignore because the connector does
   * not name the converter. A sink may set {@code replace.null.with.default}, which its task passes
   * to the converter itself.
   */
  List<OptionException> ignoredOptions() {
    boolean isSink = connector.containsKey("topics") || connector.containsKey("topics.regex");
    String passedOn = isSink ? option + ".replace.null.with.default" : "";
    return connector.keySet().stream()
        .filter(name -> type().isEmpty() && name.startsWith(option + "."))
        .filter(name -> !name.equals(passedOn) && !name.endsWith(".plugin.version"))
        .map(
            name ->
                new OptionException(
                    name,
                    "Connect ignores it, and uses the worker's converter as it is, unless "
                        + option
                        + " names the converter's class too"))
        .toList();
  }

  /**
   * Returns the misspelt options of a Tenon converter. A 3.7 worker does not validate a converter's
   * options, so the connector must.
   */
  List<OptionException> misspeltOptions() {
    Matcher name = TENON_CONVERTER.matcher(type());
    if (!name.matches()) {
      return List.of();
    }
    try {
      Converter converter =
          Class.forName(PACKAGE + name.group(1) + "Converter")
              .asSubclass(Converter.class)
              .getConstructor()
              .newInstance();
      return MisspeltOptions.under(option + ".", converter.config(), connector);
    } catch (ReflectiveOperationException reportedByTheWorker) {
      return List.of();
    }
  }

  private String type() {
    return OptionValues.text(connector, option);
  }

  /** Omits the connector's options, which may hold secrets. */
  @Override
  public String toString() {
    return option;
  }
}
