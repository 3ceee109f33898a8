package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.function.ToDoubleFunction;

/**
 * The sums of powers behind a variance or a correlation. They are exact, because the formulas
 * subtract large sums that are nearly equal.
 */
final class Moments implements Accumulator {
  private static final MathContext PRECISION = MathContext.DECIMAL128;

  private final ToDoubleFunction<Moments> statistic;

  /** The sums of x and x², and for a correlation also those of y, y² and xy. */
  private final BigDecimal[] sums;

  private long count;

  private Moments(int size, ToDoubleFunction<Moments> statistic) {
    this.statistic = statistic;
    sums = new BigDecimal[size];
    Arrays.fill(sums, BigDecimal.ZERO);
  }

  static Moments standardDeviation() {
    return new Moments(2, moments -> moments.sampleVariance().sqrt(PRECISION).doubleValue());
  }

  static Moments correlation() {
    return new Moments(5, Moments::pearson);
  }

  /** Returns the argument for one number. */
  static BigDecimal[] terms(BigDecimal x) {
    return new BigDecimal[] {x, x.multiply(x)};
  }

  /** Returns the argument for a pair of numbers. */
  static BigDecimal[] terms(BigDecimal x, BigDecimal y) {
    return new BigDecimal[] {x, x.multiply(x), y, y.multiply(y), x.multiply(y)};
  }

  @Override
  public void add(Object argument, int weight) {
    BigDecimal[] terms = (BigDecimal[]) argument;
    Arrays.setAll(sums, i -> weight < 0 ? sums[i].subtract(terms[i]) : sums[i].add(terms[i]));
    count += weight;
  }

  @Override
  public void write(BinaryOutput out) {
    out.writeLong(count);
    for (BigDecimal sum : sums) {
      out.writeBigInteger(sum.unscaledValue()).writeLong(sum.scale());
    }
  }

  @Override
  public void read(BinaryInput state) {
    count += state.readLong();
    for (int i = 0; i < sums.length; i++) {
      sums[i] = sums[i].add(new BigDecimal(state.readBigInteger(), state.readInt()));
    }
  }

  @Override
  public Object result() {
    return statistic.applyAsDouble(this);
  }

  private BigDecimal sampleVariance() {
    return count < 2
        ? BigDecimal.ZERO
        : scaledCovariance(1, 0, 0)
            .divide(BigDecimal.valueOf(count).multiply(BigDecimal.valueOf(count - 1)), PRECISION);
  }

  private double pearson() {
    BigDecimal variances = scaledCovariance(1, 0, 0).multiply(scaledCovariance(3, 2, 2));
    return variances.signum() == 0
        ? Double.NaN
        : scaledCovariance(4, 0, 2).divide(variances.sqrt(PRECISION), PRECISION).doubleValue();
  }

  /** Returns n·Σab − Σa·Σb, from the indexes of those three sums. */
  private BigDecimal scaledCovariance(int products, int first, int second) {
    return sums[products]
        .multiply(BigDecimal.valueOf(count))
        .subtract(sums[first].multiply(sums[second]));
  }
}
