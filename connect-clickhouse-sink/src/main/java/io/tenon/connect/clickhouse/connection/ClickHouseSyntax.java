package io.tenon.connect.clickhouse.connection;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Quotes and unquotes names and literals, and parses as much SQL as the server's table definitions
 * need.
 */
public final class ClickHouseSyntax {
  /** A name as the server prints it. */
  public static final String NAME = "(?:`(?:[^`\\\\]|\\\\.)*+`|\\w+)";

  private static final String TEXT = "'(?:[^'\\\\]|\\\\.)*+'";
  private static final Pattern WORD = Pattern.compile(TEXT + "|(" + NAME + ")(\\()?");
  private static final Pattern TOKEN = Pattern.compile(TEXT + "|" + NAME + "|.", Pattern.DOTALL);
  private static final Pattern ESCAPE = Pattern.compile("\\\\(.)", Pattern.DOTALL);

  private ClickHouseSyntax() {}

  public static String name(String name) {
    return quoted(name, "`");
  }

  public static String literal(String text) {
    return quoted(text, "'");
  }

  /** An expression that throws this error code if the condition is true, and is otherwise 0. */
  public static String failIf(String condition, String message, int code) {
    return "throwIf(%s, %s, toInt32(%s))".formatted(condition, literal(message), code);
  }

  /** An expression that is 0 while the fence holds, and otherwise fails the statement as fenced. */
  public static String requireFence(String fence) {
    return failIf("NOT (" + fence + ")", "fenced", ClickHouseErrorClassifier.FENCED);
  }

  /** Unquotes a name or a literal that the server printed. */
  public static String unquote(String printed) {
    if (!printed.startsWith("`") && !printed.startsWith("'")) {
      return printed;
    }
    return ESCAPE
        .matcher(printed.substring(1, printed.length() - 1))
        .replaceAll(
            escape -> {
              int control = "0bfnrt".indexOf(escape.group(1));
              return control < 0
                  ? Matcher.quoteReplacement(escape.group(1))
                  : String.valueOf("\0\b\f\n\r\t".charAt(control));
            });
  }

  /**
   * The items of a comma-separated list. The list ends with the text, or at an unmatched closing
   * bracket.
   */
  public static List<String> items(String list) {
    List<String> items = new ArrayList<>();
    StringBuilder item = new StringBuilder();
    int depth = 0;
    for (Matcher token = TOKEN.matcher(list); token.find(); ) {
      String text = token.group();
      depth += "([".contains(text) ? 1 : ")]".contains(text) ? -1 : 0;
      if (depth < 0) {
        break;
      } else if (depth == 0 && text.equals(",")) {
        items.add(item.toString().strip());
        item.setLength(0);
      } else {
        item.append(text);
      }
    }
    return item.isEmpty()
        ? items
        : Stream.concat(items.stream(), Stream.of(item.toString().strip())).toList();
  }

  /**
   * The arguments of {@code Name(a, b) and so on}, or none if no bracket follows the first word.
   */
  public static List<String> arguments(String call) {
    Matcher word = WORD.matcher(call);
    return word.lookingAt() && word.group(2) != null
        ? items(call.substring(word.end()))
        : List.of();
  }

  /** The words of an expression that may name columns. */
  public static List<String> names(String expression) {
    return WORD.matcher(expression)
        .results()
        .filter(word -> word.group(1) != null && word.group(2) == null)
        .map(word -> unquote(word.group(1)))
        .toList();
  }

  private static String quoted(String text, String quote) {
    return quote + text.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote;
  }
}
