package io.tenon.connect.core.text;

import java.util.ArrayList;
import java.util.List;

/**
 * Splits the text of an option, in which backticks or double quotes protect a name from being
 * split. A quote inside a name is doubled. Invalid text throws {@link IllegalArgumentException}.
 */
public final class QuotedText {
  private QuotedText() {}

  /** The parts between separators, stripped and with their quotes still on. */
  public static List<String> split(String text, char separator) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    char quote = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (quote != 0) {
        quote = c == quote ? 0 : quote;
      } else if (isQuote(c)) {
        quote = c;
      } else if (c == separator || (separator == ' ' && Character.isWhitespace(c))) {
        parts.add(text.substring(start, i).strip());
        start = i + 1;
      }
    }
    if (quote != 0) {
      throw new IllegalArgumentException("a " + quote + " is never closed");
    }
    parts.add(text.substring(start).strip());
    return parts;
  }

  /** Like {@link #split}, without the empty parts that a stray separator leaves. */
  public static List<String> items(String text, char separator) {
    return split(text, separator).stream().filter(item -> !item.isEmpty()).toList();
  }

  public static boolean isQuoted(String part) {
    return part.length() > 1 && isQuote(part.charAt(0)) && part.endsWith(part.substring(0, 1));
  }

  public static String unquote(String part) {
    String name = part;
    if (isQuoted(part)) {
      String quote = part.substring(0, 1);
      name = part.substring(1, part.length() - 1).replace(quote + quote, quote);
    }
    if (name.isEmpty()) {
      throw new IllegalArgumentException("a name is missing");
    }
    return name;
  }

  private static boolean isQuote(char c) {
    return c == '`' || c == '"';
  }
}
