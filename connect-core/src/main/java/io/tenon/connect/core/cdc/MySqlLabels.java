package io.tenon.connect.core.cdc;

import java.util.List;
import java.util.regex.Pattern;

/** The labels in MySQL's name for an enum or a set, such as {@code enum('new','paid')}. */
public final class MySqlLabels {
  private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");

  private MySqlLabels() {}

  /** In the order of their declaration. The list is empty if the name shows no labels. */
  public static List<String> of(String type) {
    return LABEL
        .matcher(type)
        .results()
        .map(label -> label.group(1).replace("''", "'").replace("\\\\", "\\"))
        .toList();
  }
}
