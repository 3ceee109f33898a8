package io.tenon.connect.core.stage;

import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.changelog.Destination;
import io.tenon.connect.core.config.OptionValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a connector's transforms and stages together, because records pass through both. */
public final class ChainOptions {
  static final String KAFKA_FILTER = "org.apache.kafka.connect.transforms.Filter";

  /** The transforms that are known to choose a record's topic. */
  private static final Pattern ROUTERS = Pattern.compile(".*(Router|ExtractTopic.*)");

  private ChainOptions() {}

  public static List<PluginConfig> steps(Map<String, String> connector) {
    return Stream.of(StageOptions.TRANSFORMS, StageOptions.STAGES)
        .flatMap(list -> PluginConfig.listed(connector, list).stream())
        .toList();
  }

  /** Returns whether a step turns change events into keyed rows and tombstones. */
  public static boolean unwrapsEvents(Map<String, String> connector) {
    return steps(connector).stream().anyMatch(PluginConfig::unwrapsEvents);
  }

  /** Returns whether events are unwrapped before they reach the task, and so its stages. */
  public static boolean transformsUnwrapEvents(Map<String, String> connector) {
    return PluginConfig.listed(connector, StageOptions.TRANSFORMS).stream()
        .anyMatch(PluginConfig::unwrapsEvents);
  }

  /** Returns whether a step has been told to drop truncates. */
  public static boolean dropsTruncates(Map<String, String> connector) {
    return steps(connector).stream()
        .anyMatch(step -> OptionValues.is(step.options(), "on.truncate", "drop"));
  }

  /** Returns whether the step is known to choose each record's topic. */
  static boolean routes(PluginConfig step) {
    return ROUTERS.matcher(step.type()).matches() || step.options().containsKey("topic.expression");
  }

  public static ChainContext context(Map<String, String> connector, Destination destination) {
    List<ChainContext.Filter> filters = new ArrayList<>();
    List<Map<String, String>> routers = new ArrayList<>();
    for (PluginConfig plugin : PluginConfig.listed(connector, StageOptions.TRANSFORMS)) {
      String alias = OptionValues.text(plugin.options(), StageOptions.PREDICATE);
      if (alias.isEmpty()) {
        continue;
      }
      Map<String, String> predicate =
          PluginConfig.of(connector, StageOptions.PREDICATES, alias).options();
      // A worker also accepts a plugin's simple class name.
      if (List.of(KAFKA_FILTER, "Filter").contains(plugin.type())) {
        boolean negates =
            Boolean.parseBoolean(OptionValues.text(plugin.options(), StageOptions.NEGATE));
        filters.add(new ChainContext.Filter(predicate, !negates));
      } else if (routes(plugin)) {
        routers.add(predicate);
      }
    }
    return new ChainContext(destination, unwrapsEvents(connector), filters, routers);
  }
}
