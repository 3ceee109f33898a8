package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A sum of DOUBLEs, kept as a floating-point expansion: a few doubles that share no bits, whose
 * exact sum is the exact sum of the terms (Shewchuk, "Adaptive Precision Floating-Point
 * Arithmetic", 1997). A plain sum would depend on the order of its terms, and would keep a rounding
 * error of each row that it has retracted.
 */
final class DoubleSum implements ExactSum {
  private static final double[] NOT_FINITE = {
    Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
  };

  /** In order of increasing magnitude. None is zero. */
  private double[] components = new double[4];

  private int size;

  /** How many terms are each of {@link #NOT_FINITE}. It is null until the first such term. */
  private long @Nullable [] notFinite;

  @Override
  public void add(Object argument, int weight) {
    double term = (Double) argument;
    if (Double.isFinite(term)) {
      add(term * weight);
    } else {
      notFiniteCounts()[Double.isNaN(term) ? 0 : term > 0 ? 1 : 2] += weight;
    }
  }

  @Override
  public void write(BinaryOutput out) {
    out.writeLong(notFinite == null ? size : ~size);
    for (int i = 0; i < size; i++) {
      out.writeDouble(components[i]);
    }
    if (notFinite != null) {
      Arrays.stream(notFinite).forEach(out::writeLong);
    }
  }

  @Override
  public void read(BinaryInput state) {
    int header = state.readInt();
    for (int i = header < 0 ? ~header : header; i > 0; i--) {
      add(state.readDouble());
    }
    for (int i = 0; header < 0 && i < NOT_FINITE.length; i++) {
      notFiniteCounts()[i] += state.readLong();
    }
  }

  @Override
  public Object result() {
    return doubleValue();
  }

  @Override
  public double doubleValue() {
    double sum = rounded();
    for (int i = 0; notFinite != null && i < NOT_FINITE.length; i++) {
      sum += notFinite[i] == 0 ? 0 : NOT_FINITE[i];
    }
    return sum;
  }

  private void add(double term) {
    double carry = term;
    int kept = 0;
    for (int i = 0; i < size; i++) {
      double sum = carry + components[i];
      double error = roundingError(carry, components[i], sum);
      if (error != 0) {
        components[kept++] = error;
      }
      carry = sum;
    }
    if (!Double.isFinite(carry)) {
      throw new AggregateOverflowException("the sum does not fit in a DOUBLE");
    } else if (carry != 0) {
      if (kept == components.length) {
        components = Arrays.copyOf(components, 2 * kept);
      }
      components[kept++] = carry;
    }
    size = kept;
  }

  /** Returns the double that is nearest to the exact sum of the components. */
  private double rounded() {
    double sum = 0;
    for (int i = size - 1; i >= 0; i--) {
      double next = sum + components[i];
      double error = roundingError(sum, components[i], next);
      if (error != 0) {
        // If the error is exactly half a step, the smaller components decide the tie.
        boolean leansFurther = i > 0 && (error < 0) == (components[i - 1] < 0);
        double neighbour = next + 2 * error;
        return leansFurther && neighbour - next == 2 * error ? neighbour : next;
      }
      sum = next;
    }
    return sum;
  }

  /** Returns exactly {@code a + b - sum}, where {@code sum} is the rounded {@code a + b}. */
  private static double roundingError(double a, double b, double sum) {
    double partOfB = sum - a;
    return (a - (sum - partOfB)) + (b - partOfB);
  }

  private long[] notFiniteCounts() {
    if (notFinite == null) {
      notFinite = new long[NOT_FINITE.length];
    }
    return notFinite;
  }
}
