package io.tenon.connect.core.notation;

import io.tenon.connect.core.value.Names;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The words, quoted names and signs of a text, taken one at a time. Comments are skipped. */
final class Tokens {
  private static final Pattern TOKEN =
      Pattern.compile(
          "--.*+|/\\*[\\s\\S]*?\\*/|[\\p{L}\\p{N}_@]++|`(?:[^`]++|``)*+`|\"(?:[^\"]++|\"\")*+\"|\\S");

  private final int end;
  private final List<MatchResult> tokens;
  private int next;

  /** Reads the text between two indexes. */
  Tokens(String text, int start, int end) {
    this.end = end;
    tokens =
        TOKEN
            .matcher(text)
            .region(start, end)
            .results()
            .filter(token -> !token.group().startsWith("--") && !token.group().startsWith("/*"))
            .toList();
  }

  /** The token this far ahead in upper case, or nothing past the end. */
  String peek(int ahead) {
    return next + ahead < tokens.size()
        ? tokens.get(next + ahead).group().toUpperCase(Locale.ROOT)
        : "";
  }

  /** The next token as it was written. */
  String written() {
    return tokens.get(next).group();
  }

  void take() {
    next++;
  }

  boolean accept(String token) {
    boolean found = peek(0).equals(token);
    next += found ? 1 : 0;
    return found;
  }

  void expect(String token, String wanted) {
    if (!accept(token)) {
      throw expected(wanted);
    }
  }

  IllegalArgumentException expected(String wanted) {
    return mistake(
        "expected "
            + wanted
            + ", found "
            + (next < tokens.size() ? Names.quote(written()) : "the end"));
  }

  /** A mistake at the next token. Positions count characters from 1. */
  IllegalArgumentException mistake(String problem) {
    int position = 1 + (next < tokens.size() ? tokens.get(next).start() : end);
    return new IllegalArgumentException("at position " + position + ": " + problem);
  }
}
