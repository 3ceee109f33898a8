package io.tenon.connect.sql.operator;

import io.tenon.connect.sql.eval.EvaluationContext;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** String algorithms that count in code points, so that no surrogate pair is split. */
public final class CodePointText {
  /** The approximate size of a string object, without its characters. */
  private static final int PART_OVERHEAD = 32;

  private CodePointText() {}

  public static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  /** Joins the strings among the parts, and skips nulls. */
  public static String join(String separator, List<?> parts, EvaluationContext context) {
    StringJoiner joined = new StringJoiner(separator);
    for (Object part : parts) {
      if (part instanceof String text) {
        context.countSize((long) text.length() + separator.length());
        joined.add(text);
      }
    }
    return joined.toString();
  }

  public static String substring(String text, long position, long count) {
    int length = length(text);
    int start =
        (int) Math.max(0, position < 0 ? length + position : Math.min(position - 1, length));
    int from = text.offsetByCodePoints(0, start);
    return text.substring(
        from, text.offsetByCodePoints(from, (int) Math.max(0, Math.min(count, length - start))));
  }

  /**
   * Implements INSTR. Occurrences may overlap. In a backward search, an occurrence must end at or
   * before the position.
   */
  public static int position(String text, String part, long position, long occurrence) {
    int length = length(text);
    if (position == 0
        || position > length
        || position < -length
        || occurrence < 1
        || occurrence > length) {
      return 0;
    }
    int at =
        position > 0
            ? text.offsetByCodePoints(0, (int) position - 1) - 1
            : text.offsetByCodePoints(text.length(), (int) position + 1) - part.length() + 1;
    for (long found = 0; found < occurrence; found++) {
      at = position > 0 ? text.indexOf(part, at + 1) : text.lastIndexOf(part, at - 1);
      if (at < 0) {
        return 0;
      }
    }
    return text.codePointCount(0, at) + 1;
  }

  public static String capitalized(String text) {
    StringBuilder result = new StringBuilder();
    boolean starts = true;
    for (int c : text.codePoints().toArray()) {
      result.appendCodePoint(starts ? Character.toTitleCase(c) : Character.toLowerCase(c));
      starts = Character.isWhitespace(c);
    }
    return result.toString();
  }

  public static String padded(String text, int length, String padding, boolean atStart) {
    int missing = length - length(text);
    if (missing <= 0) {
      return substring(text, 1, length);
    }
    int each = length(padding);
    String fill = padding.repeat(missing / each) + substring(padding, 1, missing % each);
    return atStart ? fill + text : text + fill;
  }

  public static List<String> split(String text, String delimiter, EvaluationContext context) {
    List<String> parts = new ArrayList<>();
    for (int start = 0; start <= text.length(); ) {
      int end = delimiter.isEmpty() ? nextCharacter(text, start) : text.indexOf(delimiter, start);
      String part = text.substring(start, end < 0 ? text.length() : end);
      context.countSize((long) PART_OVERHEAD + part.length());
      parts.add(part);
      start = end < 0 ? Integer.MAX_VALUE : end + delimiter.length();
    }
    return parts;
  }

  /** Returns the index of the next code point, or -1 if there is none. */
  private static int nextCharacter(String text, int index) {
    int next = text.isEmpty() ? 0 : text.offsetByCodePoints(index, 1);
    return next < text.length() ? next : -1;
  }
}
