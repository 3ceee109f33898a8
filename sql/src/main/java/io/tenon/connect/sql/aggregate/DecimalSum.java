package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** A sum of DECIMALs of one precision and scale. */
final class DecimalSum implements ExactSum {
  private final int precision;
  private BigDecimal sum;

  DecimalSum(int precision, int scale) {
    this.precision = precision;
    sum = BigDecimal.valueOf(0, scale);
  }

  @Override
  public void add(Object argument, int weight) {
    BigDecimal term = ((BigDecimal) argument).setScale(sum.scale(), RoundingMode.UNNECESSARY);
    sum = weight < 0 ? sum.subtract(term) : sum.add(term);
  }

  @Override
  public void write(BinaryOutput out) {
    out.writeBigInteger(sum.unscaledValue());
  }

  @Override
  public void read(BinaryInput state) {
    sum = sum.add(new BigDecimal(state.readBigInteger(), sum.scale()));
  }

  @Override
  public Object result() {
    if (sum.precision() > precision) {
      throw new AggregateOverflowException(
          ("the sum does not fit in DECIMAL(" + precision + ", " + sum.scale() + ")")
              + "; CAST its numbers to a DECIMAL with more digits");
    }
    return sum;
  }

  @Override
  public double doubleValue() {
    return sum.doubleValue();
  }
}
