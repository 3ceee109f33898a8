package io.tenon.connect.core.cdc;

import java.util.List;
import java.util.regex.Pattern;

/** Parses the labels of a MySQL enum or set type, such as {@code enum('new','paid')}. */
public final class MySqlLabels {
  private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");

  private MySqlLabels() {}

  /**
   * Returns the labels in the order of their declaration, or an empty list if the type lists none.
   */
  public static List<String> of(String type) {
    return LABEL
        .matcher(type)
        .results()
        .map(label -> label.group(1).replace("''", "'").replace("\\\\", "\\"))
        .toList();
  }
}
