package io.tenon.connect.core.text;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Matches names, exactly or else in any letter case, and quotes names for error messages. */
public final class Names {
  private Names() {}

  /**
   * The position of the match among the candidates, or -1.
   *
   * @param failure makes the exception for a name that matches several candidates
   */
  public static int indexOf(
      String name, List<String> candidates, Function<String, ? extends RuntimeException> failure) {
    int exact = candidates.indexOf(name);
    if (exact >= 0) {
      return exact;
    }
    List<String> matches = candidates.stream().filter(name::equalsIgnoreCase).toList();
    if (matches.size() > 1) {
      throw failure.apply(ambiguity(name, matches));
    }
    return matches.isEmpty() ? -1 : candidates.indexOf(matches.get(0));
  }

  /** Returns the map's key that matches the name, or null. Several matches make a bad record. */
  public static @Nullable String keyIn(Map<?, ?> map, String name) {
    if (map.containsKey(name)) {
      return name;
    }
    String found = null;
    for (Object key : map.keySet()) {
      if (key instanceof String text && text.equalsIgnoreCase(name)) {
        if (found != null) {
          throw new BadRecordException(ambiguity(name, List.of(found, text)));
        }
        found = text;
      }
    }
    return found;
  }

  /**
   * Quotes a name for an error message. A long name is truncated, because it may come from a
   * record.
   */
  public static String quote(String name) {
    return '"' + (name.length() > 200 ? name.substring(0, 200) + "..." : name) + '"';
  }

  private static String ambiguity(String name, List<String> matches) {
    return quote(name)
        + " matches "
        + matches.stream().map(Names::quote).collect(joining(" and "))
        + "; spell it exactly as one of them";
  }
}
