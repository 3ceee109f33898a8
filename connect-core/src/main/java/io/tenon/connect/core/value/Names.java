package io.tenon.connect.core.value;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.Function;

/** Matches a name exactly, and failing that in any letter case. */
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
      throw failure.apply(
          quote(name)
              + " matches "
              + matches.stream().map(Names::quote).collect(joining(" and "))
              + "; spell it exactly as one of them");
    }
    return matches.isEmpty() ? -1 : candidates.indexOf(matches.get(0));
  }

  /** A name as a message shows it. One from a record may be of any length. */
  public static String quote(String name) {
    return '"' + (name.length() > 200 ? name.substring(0, 200) + "..." : name) + '"';
  }
}
