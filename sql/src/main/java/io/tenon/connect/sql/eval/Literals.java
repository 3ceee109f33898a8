package io.tenon.connect.sql.eval;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.sql.tree.NodeLocation;
import io.tenon.connect.sql.type.DataType;
import java.math.BigDecimal;

/** Chooses the types of numeric literals. */
public final class Literals {
  private Literals() {}

  /** A literal with an exponent is a DOUBLE, and any other with a decimal point is a DECIMAL. */
  public static BoundExpression number(String text, NodeLocation location) {
    try {
      if (text.contains("e") || text.contains("E")) {
        return BoundExpression.of(DataType.DOUBLE, Numbers.FLOAT64.from(null).apply(text));
      }
      BoundExpression number =
          exact(text.contains(".") ? Numbers.toDecimal(text) : NumericBinding.parse(text));
      if (number.type().precision() > TypeNotation.MAX_PRECISION) {
        throw location.semanticError("a number may have " + TypeNotation.MAX_PRECISION + " digits");
      }
      return number;
    } catch (BadRecordException e) {
      throw location.semanticError("the number is too large or too small");
    }
  }

  /** Returns a constant of the narrowest type that holds the number. */
  static BoundExpression exact(Object number) {
    if (number instanceof Long whole) {
      return whole == whole.intValue()
          ? BoundExpression.of(DataType.INT, whole.intValue())
          : BoundExpression.of(DataType.BIGINT, whole);
    } else if (number instanceof BigDecimal decimal) {
      BigDecimal plain = decimal.setScale(Math.max(0, decimal.scale()));
      return BoundExpression.of(
          DataType.decimal(Math.max(plain.precision(), plain.scale()), plain.scale()), plain);
    }
    return BoundExpression.of(DataType.DOUBLE, number);
  }
}
