package io.tenon.connect.core.text;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Matches a name exactly, and failing that in any letter case. */
public final class NameQuoting {
  private NameQuoting() {}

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

  /** The match among a map's keys, or null. Several make a bad record. */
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

  /** A name as a message shows it. One from a record may be of any length. */
  public static String quote(String name) {
    return '"' + (name.length() > 200 ? name.substring(0, 200) + "..." : name) + '"';
  }

  private static String ambiguity(String name, List<String> matches) {
    return quote(name)
        + " matches "
        + matches.stream().map(NameQuoting::quote).collect(joining(" and "))
        + "; spell it exactly as one of them";
  }
}
