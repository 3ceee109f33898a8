package io.tenon.connect.core.config;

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

  /** A worker also knows a converter by its simple name, with or without the last word. */
  private static final Pattern TENON_CONVERTER =
      Pattern.compile("(?:" + Pattern.quote(PACKAGE) + ")?(\\w+Format)(?:Converter)?");

  public static ConnectorConverter ofKeys(Map<String, String> connector) {
    return new ConnectorConverter("key.converter", connector);
  }

  public static ConnectorConverter ofValues(Map<String, String> connector) {
    return new ConnectorConverter("value.converter", connector);
  }

  /** The columns or the type that its {@code schema} declares. Empty unless it is one of ours. */
  public String declaration() {
    return TENON_CONVERTER.matcher(type()).matches()
        ? UnsupportedOptions.valueOf(connector, option + ".schema")
        : "";
  }

  /** Whether it is known to give single values, which have no fields. */
  public boolean givesNoFields() {
    return declaration().isEmpty()
        && type()
            .matches(
                "((org\\.apache\\.kafka|io\\.tenon)\\..*\\.)?"
                    + "(String|ByteArray|Short|Integer|Long|Float|Double|KafkaFormat)(Converter)?");
  }

  /**
   * Connect ignores a converter's options unless the connector also names the converter. A sink's
   * task passes one of them on by itself.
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

  /** A worker of 3.7 validates no converter's options, so the connector has to. */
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
    return UnsupportedOptions.valueOf(connector, option);
  }

  /** The connector's options may hold secrets, and stay out. */
  @Override
  public String toString() {
    return option;
  }
}
