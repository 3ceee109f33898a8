package io.tenon.connect.localstack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.connector.Connector;

/**
 * Walks the option names of another product's connector, to show that ours ignores none.
 *
 * <p>A line of the list has a verdict and then a name, or {@code name=value} with perhaps further
 * settings after semicolons. The verdict {@code honoured} says that the name is one of ours, {@code
 * refused} that submission fails on that name alone, and {@code accepted} that the value asks for
 * what the connector does anyway. A line that starts with {@code #} is a comment.
 */
public final class OptionList {
  private OptionList() {}

  /**
   * The lines of a resource whose verdicts are wrong.
   *
   * @param sound a configuration that submission accepts
   */
  public static List<String> wrongVerdicts(
      String resource, Connector connector, Map<String, String> sound) {
    List<String> wrong = new ArrayList<>();
    for (String line : read(resource, connector)) {
      String[] words = line.split(" +", 2);
      String name = words[1].split("=", 2)[0];
      boolean holds =
          switch (words[0]) {
            case "honoured" -> connector.config().names().contains(name);
            case "refused" -> refused(connector, sound, words[1]).equals(List.of(name));
            case "accepted" -> refused(connector, sound, words[1]).isEmpty();
            default -> false;
          };
      if (!holds) {
        wrong.add(line + ", with problems on " + refused(connector, sound, words[1]));
      }
    }
    return wrong;
  }

  private static List<String> refused(
      Connector connector, Map<String, String> sound, String settings) {
    Map<String, String> options = new HashMap<>(sound);
    for (String setting : settings.split(";", -1)) {
      String[] sides = setting.split("=", 2);
      options.put(sides[0], sides.length > 1 ? sides[1] : "");
    }
    return connector.validate(options).configValues().stream()
        .filter(value -> !value.errorMessages().isEmpty())
        .map(ConfigValue::name)
        .toList();
  }

  private static List<String> read(String resource, Connector connector) {
    return Unchecked.call(
        () -> {
          try (InputStream in = connector.getClass().getResourceAsStream("/options/" + resource)) {
            return new String(requireNonNull(in, resource).readAllBytes(), UTF_8)
                .lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .toList();
          }
        });
  }
}
