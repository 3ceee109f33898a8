package io.tenon.connect.sql.function;

import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.sql.tree.Identifier;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The built-in functions. */
public final class FunctionRegistry {
  public static final List<FunctionGroup> GROUPS =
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

  static {
    GROUPS.forEach(
        group -> group.functions().forEach(function -> BY_NAME.put(function.name(), function)));
  }

  private FunctionRegistry() {}

  /**
   * Returns the function of this name, which is in upper case. Throws {@code SemanticException}.
   */
  public static FunctionDescriptor resolve(Identifier name) {
    FunctionDescriptor function = BY_NAME.get(name.value());
    if (function == null) {
      throw name.location()
          .semanticError(
              "there is no such function"
                  + nearest(name.value()).map(near -> "; the nearest is " + near).orElse(""));
    }
    return function;
  }

  /**
   * Suggests the only function whose name the given one abbreviates, as SUBSTR does SUBSTRING.
   * Otherwise it suggests a name with a similar spelling.
   */
  private static Optional<String> nearest(String name) {
    List<String> longer =
        BY_NAME.keySet().stream().filter(known -> known.startsWith(name)).toList();
    if (longer.size() == 1 && 2 * name.length() > longer.get(0).length()) {
      return Optional.of(longer.get(0));
    }
    // A short name is one edit away from unrelated names, as SIN is from SIGN.
    List<String> known =
        Stream.concat(
                BY_NAME.keySet().stream(), Stream.of(AggregateFunction.values()).map(Enum::name))
            .toList();
    return name.length() < 4 ? Optional.empty() : Spelling.nearest(name, known);
  }
}
