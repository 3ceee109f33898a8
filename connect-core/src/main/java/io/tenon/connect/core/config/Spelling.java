package io.tenon.connect.core.config;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds what a mistyped name was meant to be. */
public final class Spelling {
  private Spelling() {}

  /**
   * Returns the end of a message, such as "; did you mean UCASE?", or empty text if no name is
   * close.
   */
  public static String suggestion(String typed, Collection<String> names) {
    return nearest(typed, names).map(name -> "; did you mean " + name + "?").orElse("");
  }

  /**
   * Returns the closest name within one edit, or within two if the typed name has eight letters or
   * more. A typed name of one or two letters must match but for its case.
   */
  public static Optional<String> nearest(String typed, Collection<String> names) {
    return nearest(typed, names, typed.length() < 3 ? 0 : typed.length() < 8 ? 1 : 2);
  }

  /**
   * Returns the name with the smallest edit distance, ignoring case, if that distance is at most
   * {@code edits}.
   */
  static Optional<String> nearest(String typed, Collection<String> names, int edits) {
    String upper = typed.toUpperCase(Locale.ROOT);
    String nearest = null;
    int fewest = edits + 1;
    for (String name : names) {
      int distance =
          Math.abs(name.length() - upper.length()) < fewest
              ? distance(upper, name.toUpperCase(Locale.ROOT))
              : fewest;
      if (distance < fewest) {
        nearest = name;
        fewest = distance;
      }
    }
    return Optional.ofNullable(nearest);
  }

  /**
   * Computes the edit distance. An edit inserts, deletes or replaces a letter, or swaps two
   * adjacent letters. Replacing the first letter, or any letter of a name of up to three, counts
   * twice, because that usually gives a different word, such as LOWER for POWER.
   */
  private static int distance(String a, String b) {
    int[] beforeLast = new int[0];
    int[] last = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 1; i <= a.length(); i++) {
      int[] row = new int[b.length() + 1];
      row[0] = i;
      int change = i == 1 || a.length() <= 3 ? 2 : 1;
      for (int j = 1; j <= b.length(); j++) {
        int changed = last[j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : change);
        row[j] = Math.min(changed, Math.min(last[j], row[j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          row[j] = Math.min(row[j], beforeLast[j - 2] + 1);
        }
      }
      beforeLast = last;
      last = row;
    }
    return last[b.length()];
  }
}
