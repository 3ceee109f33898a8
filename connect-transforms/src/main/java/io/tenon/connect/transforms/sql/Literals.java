package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.core.value.Numbers;
import java.math.BigDecimal;

/** Numbers and text as a statement spells them. */
final class Literals {
  private Literals() {}

  /** Takes the quotes too. */
  static Expression text(String quoted) {
    return Expression.of(Type.STRING, quoted.substring(1, quoted.length() - 1).replace("''", "'"));
  }

  /** An exponent makes a DOUBLE, and a point a DECIMAL. */
  static Expression number(String text, Place place) {
    try {
      if (text.contains("e") || text.contains("E")) {
        return Expression.of(Type.DOUBLE, Numbers.FLOAT64.from(null).apply(text));
      }
      Expression number =
          exact(text.contains(".") ? Numbers.toDecimal(text) : Numerics.parse(text));
      if (number.type().precision() > TypeNotation.MAX_PRECISION) {
        throw place.mistake("a number may have " + TypeNotation.MAX_PRECISION + " digits");
      }
      return number;
    } catch (BadRecordException e) {
      throw place.mistake("the number is too large or too small");
    }
  }

  /** A number in the narrowest type that holds it. */
  static Expression exact(Object number) {
    if (number instanceof Long whole) {
      return whole == whole.intValue()
          ? Expression.of(Type.INT, whole.intValue())
          : Expression.of(Type.BIGINT, whole);
    } else if (number instanceof BigDecimal decimal) {
      BigDecimal plain = decimal.setScale(Math.max(0, decimal.scale()));
      return Expression.of(
          Type.decimal(Math.max(plain.precision(), plain.scale()), plain.scale()), plain);
    }
    return Expression.of(Type.DOUBLE, number);
  }
}
