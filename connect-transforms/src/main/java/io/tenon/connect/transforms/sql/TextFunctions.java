package io.tenon.connect.transforms.sql;

import static io.tenon.connect.transforms.sql.Parameter.AS_TEXT;
import static io.tenon.connect.transforms.sql.Parameter.INTEGER;
import static io.tenon.connect.transforms.sql.Parameter.TEXT;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Functions of text. They count characters by code point, so that none is cut in half. */
final class TextFunctions {
  static final Definition.Group GROUP =
      new Definition.Group("Text")
          .define(
              "CONCAT(text, ...)",
              "The texts, or bytes, joined. Nulls are left out.",
              "CONCAT('a', NULL, 7)",
              call ->
                  EncodingFunctions.orBytes(
                      call,
                      c ->
                          c.taking(AS_TEXT)
                              .lenient(
                                  Type.STRING,
                                  a -> Texts.join("", Arrays.asList(a.values), a.input()))))
          .define(
              "CONCAT_WS(separator, text, ...)",
              "As `CONCAT`, with the separator between them.",
              "CONCAT_WS('-', 'a', NULL, 'b')",
              call ->
                  EncodingFunctions.orBytes(
                      call,
                      c -> c.taking(AS_TEXT).lenient(Type.STRING, TextFunctions::joinSeparated)))
          .define(
              "SUBSTRING(text, position[, length])",
              "A part of text or bytes. The first position is 1, and the last -1.",
              "SUBSTRING('stream', 2, 3)",
              call ->
                  EncodingFunctions.orBytes(
                      call,
                      c ->
                          c.taking(TEXT, INTEGER)
                              .strict(
                                  Type.STRING,
                                  a ->
                                      Texts.substring(
                                          a.text(0),
                                          a.whole(1),
                                          a.has(2) ? a.whole(2) : Integer.MAX_VALUE))))
          .define(
              "LEN(text)",
              "The number of characters, or of bytes.",
              "LEN('naïve')",
              call ->
                  EncodingFunctions.orBytes(
                      call, c -> c.taking(TEXT).strict(Type.INT, a -> Texts.length(a.text(0)))))
          .alias("LENGTH")
          .define(
              "INSTR(text, part[, position[, occurrence]])",
              "Where the part starts, or 0. A position below zero searches backwards.",
              "INSTR('banana', 'an', 1, 2)",
              call ->
                  call.taking(TEXT, TEXT, INTEGER)
                      .strict(
                          Type.INT,
                          a ->
                              Texts.position(
                                  searched(a),
                                  a.text(1),
                                  a.has(2) ? a.whole(2) : 1,
                                  a.has(3) ? a.whole(3) : 1)))
          .define(
              "UCASE(text)",
              "In upper case.",
              "UCASE('title')",
              call -> changing(call, text -> text.toUpperCase(Locale.ROOT)))
          .alias("UPPER")
          .define(
              "LCASE(text)",
              "In lower case.",
              "LCASE('TITLE')",
              call -> changing(call, text -> text.toLowerCase(Locale.ROOT)))
          .alias("LOWER")
          .define(
              "INITCAP(text)",
              "In lower case, with a capital at the start and after white space.",
              "INITCAP('new YORK')",
              call -> changing(call, Texts::capitalized))
          .define(
              "TRIM(text)",
              "Without the white space at its ends.",
              "TRIM('  a b ')",
              call -> changing(call, String::strip))
          .define(
              "LPAD(text, length, padding)",
              "Text or bytes, padded at the start or cut at the end. Null if the padding is empty"
                  + " or the length below zero.",
              "LPAD('42', 5, '0')",
              call -> pad(call, true))
          .define(
              "RPAD(text, length, padding)",
              "As `LPAD`, padded at the end.",
              "RPAD('42', 5, '.-')",
              call -> pad(call, false))
          .define(
              "REPLACE(text, part, replacement)",
              "With each occurrence of the part replaced.",
              "REPLACE('a-b-c', '-', '+')",
              call ->
                  call.taking(TEXT)
                      .strict(
                          Type.STRING,
                          a ->
                              a.text(1).isEmpty()
                                  ? a.text(0)
                                  : Texts.join(
                                      a.text(2),
                                      Texts.split(searched(a), a.text(1), a.input()),
                                      a.input())))
          .define(
              "SPLIT(text, delimiter)",
              "An array of the parts of text or bytes. An empty delimiter gives each character.",
              "SPLIT('a,b,', ',')",
              call ->
                  EncodingFunctions.orBytes(
                      call,
                      c ->
                          c.taking(TEXT)
                              .strict(
                                  Type.arrayOf(Type.STRING),
                                  a -> Texts.split(searched(a), a.text(1), a.input()))))
          .define(
              "REGEXP_EXTRACT(pattern, text[, group])",
              "The first match, or that group of it. Null if there is none.",
              "REGEXP_EXTRACT('(\\d+)-(\\d+)', 'call 555-0100', 2)",
              call ->
                  call.taking(Regex.PARAMETER, TEXT, INTEGER)
                      .strict(
                          Type.STRING,
                          a ->
                              a.get(0, Regex.class)
                                  .extract(a.text(1), a.has(2) ? a.whole(2) : 0, a.input())))
          .define(
              "REGEXP_REPLACE(text, pattern, replacement)",
              "With each match replaced. `$1` stands for the first group.",
              "REGEXP_REPLACE('12 kg', '(\\d+) ', '$1.0')",
              call ->
                  call.taking(TEXT, Regex.PARAMETER, TEXT)
                      .strict(
                          Type.STRING,
                          a -> a.get(1, Regex.class).replace(a.text(0), a.text(2), a.input())))
          .define(
              "MASK(text[, upper, lower, digit, other])",
              "With each character replaced by its class's mask: `X`, `x`, `n` and `-` unless"
                  + " others are given. A null mask keeps its class.",
              "MASK('Ab 12')",
              call -> call.taking(TEXT).lenient(Type.STRING, TextFunctions::mask));

  private static final List<String> MASKS = List.of("X", "x", "n", "-");

  private TextFunctions() {}

  /** The operator {@code ||}. */
  static Expression join(Call call) {
    return EncodingFunctions.orBytes(
        call,
        c ->
            c.taking(AS_TEXT)
                .strict(Type.STRING, a -> Texts.join("", Arrays.asList(a.values), a.input())));
  }

  /** Text that is made of other text, and is not much longer. */
  static Expression changing(Call call, UnaryOperator<String> change) {
    return call.taking(TEXT)
        .strict(
            Type.STRING,
            a -> {
              a.input().make(a.text(0).length());
              return change.apply(a.text(0));
            });
  }

  private static @Nullable Object joinSeparated(Arguments a) {
    return a.values[0] == null
        ? null
        : Texts.join(a.text(0), Arrays.asList(a.values).subList(1, a.values.length), a.input());
  }

  /** The first operand, once the worst case of searching it for the second is counted. */
  private static String searched(Arguments a) {
    a.input().work((long) a.text(0).length() * a.text(1).length());
    return a.text(0);
  }

  private static Expression pad(Call call, boolean atStart) {
    return EncodingFunctions.orBytes(
        call,
        c ->
            c.taking(TEXT, INTEGER, TEXT)
                .strict(
                    Type.STRING,
                    a -> {
                      if (a.whole(1) < 0 || a.text(2).isEmpty()) {
                        return null;
                      }
                      a.input().make(Math.min(a.whole(1), Integer.MAX_VALUE));
                      return Texts.padded(a.text(0), (int) a.whole(1), a.text(2), atStart);
                    }));
  }

  private static @Nullable Object mask(Arguments a) {
    if (a.values[0] == null) {
      return null;
    }
    a.input().make(a.text(0).length());
    StringBuilder masked = new StringBuilder();
    a.text(0)
        .codePoints()
        .forEach(
            c -> {
              int kind =
                  Character.isUpperCase(c)
                      ? 0
                      : Character.isLowerCase(c) ? 1 : Character.isDigit(c) ? 2 : 3;
              String mask = a.has(kind + 1) ? (String) a.values[kind + 1] : MASKS.get(kind);
              if (mask != null && Texts.length(mask) != 1) {
                throw new BadRecordException("a mask must be one character, or null");
              }
              masked.appendCodePoint(mask == null ? c : mask.codePointAt(0));
            });
    return masked.toString();
  }
}
