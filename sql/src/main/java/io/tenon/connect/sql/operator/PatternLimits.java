package io.tenon.connect.sql.operator;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rejects regular expressions that would make RE2/J hang or run out of memory or stack. Throws
 * {@link IllegalArgumentException}.
 */
final class PatternLimits {
  private static final int MAX_LENGTH = 2_000;

  /** RE2/J follows a chain of optional states by recursion. */
  private static final int MAX_STATES = 5_000;

  private static final int FIRST_UNFOLDABLE = 0x1C80;
  private static final int LAST_UNFOLDABLE = 0x1C88;

  private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[-msU]*i");
  private static final Pattern HEX = Pattern.compile("\\\\x\\{0*(\\p{XDigit}{1,6})}");

  /**
   * Matches a counted repeat and captures its maximum, or else any token that may contain a literal
   * parenthesis or brace.
   */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)\\{(?:\\d+,(?=\\d))?(\\d+),?}|\\\\Q.*?(?:\\\\E|\\z)|\\\\[xpP]\\{.*?}|\\\\.|\\(\\?[-imsU]*\\)"
              + "|\\[\\^?]?(?:\\[:\\^?\\w+:]|\\\\.|[^]])*+]|.");

  private PatternLimits() {}

  static String checked(String regex) {
    requireStatesWithinLimit(states(bounded(regex)));
    if (IGNORES_CASE.matcher(regex).find() && hasUnfoldable(regex)) {
      throw new IllegalArgumentException(
          "with (?i), no character or range may include U+1C80 to U+1C88");
    }
    return regex;
  }

  static void requireStatesWithinLimit(double states) {
    if (states > MAX_STATES) {
      throw new IllegalArgumentException("its repeats come to more than " + MAX_STATES + " states");
    }
  }

  static String bounded(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException("it is longer than " + MAX_LENGTH + " characters");
    }
    return text;
  }

  /**
   * Returns an upper bound on the pattern's size with its counted repeats expanded. RE2/J expands
   * them without a limit, so three nested repeats can fill any heap.
   */
  private static double states(String text) {
    Deque<Double> outer = new ArrayDeque<>();
    double size = 0;
    double last = 0;
    for (Iterator<MatchResult> tokens = TOKEN.matcher(text).results().iterator();
        tokens.hasNext(); ) {
      MatchResult token = tokens.next();
      if (token.group().equals("(")) {
        outer.push(size);
        size = 0;
      } else if (token.group().equals(")") && !outer.isEmpty()) {
        last = size + 1;
        size = outer.pop() + last;
      } else if (token.group(1) != null) {
        double times = Math.max(1, Double.parseDouble(token.group(1)));
        size += last * times;
        last *= times;
      } else {
        // A \Q..\E literal counts by its length. A repeat after flags, as in (?i), applies to the
        // token before the flags.
        double length = token.group().startsWith("\\Q") ? token.group().length() : 1;
        last = token.group().matches("[*+?]|\\(\\?.*|\\\\Q(\\\\E)?") ? last : length;
        size += length;
      }
    }
    return size;
  }

  /**
   * These Cyrillic letters are newer than RE2/J's case tables, and its search for their other cases
   * never ends.
   */
  private static boolean hasUnfoldable(String text) {
    int[] chars =
        HEX.matcher(text)
            .replaceAll(
                hex ->
                    Matcher.quoteReplacement(
                        Character.toString(
                            Math.min(
                                Integer.parseInt(hex.group(1), 16), Character.MAX_CODE_POINT))))
            .codePoints()
            .toArray();
    for (int i = 0; i < chars.length; i++) {
      int dash = i > 0 && chars[i - 1] == '\\' ? i - 2 : i - 1;
      int low = dash > 0 && chars[dash] == '-' ? Math.min(chars[dash - 1], chars[i]) : chars[i];
      if (low <= LAST_UNFOLDABLE && chars[i] >= FIRST_UNFOLDABLE) {
        return true;
      }
    }
    return false;
  }
}
