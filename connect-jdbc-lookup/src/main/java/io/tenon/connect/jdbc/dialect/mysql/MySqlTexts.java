package io.tenon.connect.jdbc.dialect.mysql;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.cdc.MySqlLabels;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.jdbc.dialect.base.ColumnMapping;
import io.tenon.connect.jdbc.dialect.base.ColumnMappings;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The checks of text that the server would otherwise change without an error. */
final class MySqlTexts {
  /** A double keeps every number of up to this many digits. */
  private static final int SAFE_DIGITS = 15;

  private MySqlTexts() {}

  /**
   * The server would treat digits that are not a label as a label's position. The type of a query's
   * column lists no labels.
   */
  static ColumnMapping enumeration(String type, ColumnMappings common) {
    List<String> labels = MySqlLabels.of(type);
    return common.text(0, false).beforeStoring(value -> label((String) value, labels, "enum"));
  }

  /**
   * Takes labels with commas between them, or an array of labels. The server would treat other
   * digits as a bit mask.
   */
  static ColumnMapping set(String type, ColumnMappings common) {
    List<String> labels = MySqlLabels.of(type);
    return common
        .text(0, false)
        .withValues(
            source -> {
              Coercion text = Scalars.TEXT.from(source);
              return value ->
                  members(value instanceof Collection ? value : text.apply(value))
                      .map(member -> label(String.valueOf(member), labels, "set"))
                      .collect(joining(","));
            });
  }

  /** MySQL stores a number in JSON as an integer of 64 bits, or else as a double. */
  static ColumnMapping json(ColumnMappings common) {
    return common.rounding() != RoundingMode.UNNECESSARY
        ? common.json()
        : common
            .json()
            .beforeStoring(
                text -> {
                  if (mayHoldLongNumber((String) text)) {
                    requireExactNumbers(Json.read((String) text));
                  }
                  return text;
                });
  }

  private static Stream<?> members(Object value) {
    if (value instanceof Collection<?> members) {
      return members.stream();
    }
    return value.equals("") ? Stream.empty() : Stream.of(((String) value).split(",", -1));
  }

  private static String label(String text, List<String> labels, String type) {
    int index = Names.indexOf(text, labels, BadRecordException::new);
    if (index < 0) {
      throw new BadRecordException(
          "the value is not among the " + type + "'s " + labels.size() + " labels");
    }
    return labels.get(index);
  }

  /** Looks for many digits in a row or a negative exponent, so that most text is not parsed. */
  private static boolean mayHoldLongNumber(String text) {
    int digits = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= '0' && c <= '9') {
        if (++digits > SAFE_DIGITS) {
          return true;
        }
      } else if (digits > 0 && text.regionMatches(true, i, "e-", 0, 2)) {
        return true;
      } else if (c != '.') {
        digits = 0;
      }
    }
    return false;
  }

  /** The parser limits the depth. */
  private static void requireExactNumbers(@Nullable Object value) {
    if (value instanceof Map<?, ?> object) {
      object.values().forEach(MySqlTexts::requireExactNumbers);
    } else if (value instanceof List<?> array) {
      array.forEach(MySqlTexts::requireExactNumbers);
    } else if (isRounded(value)) {
      throw new BadRecordException(
          "a JSON column would round one of the value's numbers to a double; use a LONGTEXT"
              + (" column, or set " + Decimals.ROUNDING + "=half_up"));
    }
  }

  private static boolean isRounded(@Nullable Object value) {
    if (value instanceof BigInteger whole) {
      return (whole.signum() < 0 || whole.bitLength() > Long.SIZE)
          && isRounded(new BigDecimal(whole));
    } else if (!(value instanceof BigDecimal)) {
      return false;
    }
    BigDecimal number = ((BigDecimal) value).stripTrailingZeros();
    double near = number.doubleValue();
    return !Double.isFinite(near)
        || (BigDecimal.valueOf(near).compareTo(number) != 0
            && new BigDecimal(near).round(new MathContext(number.precision())).compareTo(number)
                != 0);
  }
}
