package io.tenon.connect.core.stage;

import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.changelog.Destination;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads a connector's transforms and stages together, as the one chain that records go through. */
public final class ChainOptions {
  static final String KAFKAS_FILTER = "org.apache.kafka.connect.transforms.Filter";

  private static final String TRANSFORMS = "transforms";

  private ChainOptions() {}

  public static List<StageOptions.Part> steps(Map<String, String> connector) {
    return Stream.of(TRANSFORMS, StageOptions.STAGES)
        .flatMap(list -> parts(connector, list).stream())
        .toList();
  }

  /** Whether a step turns change events into keyed rows and tombstones. */
  public static boolean unwrapsEvents(Map<String, String> connector) {
    return steps(connector).stream().anyMatch(StageOptions.Part::unwrapsEvents);
  }

  public static ChainContext context(Map<String, String> connector, Destination destination) {
    List<ChainContext.Filter> filters = new ArrayList<>();
    for (StageOptions.Part part : parts(connector, TRANSFORMS)) {
      String predicate = Objects.toString(part.options().get("predicate"), "").strip();
      // A worker also knows a plugin by the last part of its name.
      if (!predicate.isEmpty() && List.of(KAFKAS_FILTER, "Filter").contains(part.type())) {
        filters.add(
            new ChainContext.Filter(
                StageOptions.Part.of(connector, "predicates", predicate).options(),
                !Boolean.parseBoolean(String.valueOf(part.options().get("negate")).strip())));
      }
    }
    return new ChainContext(destination, unwrapsEvents(connector), filters);
  }

  private static List<StageOptions.Part> parts(Map<String, String> connector, String list) {
    return StageOptions.aliases(connector, list).stream()
        .map(alias -> StageOptions.Part.of(connector, list, alias))
        .toList();
  }
}
