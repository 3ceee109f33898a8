package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.plugin.Spelling;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Every function, by name. */
final class FunctionRegistry {
  static final List<FunctionDescriptor.Group> GROUPS =
      List.of(
          ConditionalFunctions.GROUP,
          TextFunctions.GROUP,
          EncodingFunctions.GROUP,
          NumberFunctions.GROUP,
          TimeFunctions.GROUP,
          CollectionFunctions.GROUP,
          JsonFunctions.GROUP,
          RecordFunctions.GROUP);

  private static final Map<String, FunctionDescriptor> BY_NAME = new TreeMap<>();

  private static final Set<String> AGGREGATES =
      Set.of(
          "AVG",
          "COLLECT_LIST",
          "COLLECT_SET",
          "COUNT",
          "COUNT_DISTINCT",
          "EARLIEST_BY_OFFSET",
          "HISTOGRAM",
          "LATEST_BY_OFFSET",
          "MAX",
          "MIN",
          "SUM",
          "TOPK",
          "TOPKDISTINCT");

  static {
    GROUPS.forEach(
        group -> group.definitions.forEach(function -> BY_NAME.put(function.name(), function)));
  }

  private FunctionRegistry() {}

  /** The name is in upper case. */
  static FunctionDescriptor named(String name, NodeLocation location) {
    FunctionDescriptor function = BY_NAME.get(name);
    if (function != null) {
      return function;
    } else if (AGGREGATES.contains(name)) {
      throw location.semanticError(UnsupportedSyntax.AGGREGATING);
    }
    throw location.semanticError(
        "there is no such function"
            + nearest(name).map(near -> "; the nearest is " + near).orElse(""));
  }

  /**
   * The one function of which the name is the greater part, as SUBSTR is, or else a misspelt one.
   */
  private static Optional<String> nearest(String name) {
    List<String> longer =
        BY_NAME.keySet().stream().filter(known -> known.startsWith(name)).toList();
    if (longer.size() == 1 && 2 * name.length() > longer.get(0).length()) {
      return Optional.of(longer.get(0));
    }
    // A short name is one slip from unrelated ones, as SIN is from SIGN.
    return name.length() < 4 ? Optional.empty() : Spelling.nearest(name, BY_NAME.keySet());
  }
}
