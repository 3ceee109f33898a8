package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;

/** A sum of INTs or BIGINTs. It has 128 bits, so the order of its terms cannot make it overflow. */
final class WholeSum implements ExactSum {
  private final boolean isInt;

  /** The sum is {@code low + carries * 2^64}. */
  private long low;

  private long carries;

  WholeSum(boolean isInt) {
    this.isInt = isInt;
  }

  @Override
  public void add(Object argument, int weight) {
    long term = ((Number) argument).longValue();
    if (weight < 0 && term == Long.MIN_VALUE) {
      // Its negation wraps round to itself, which is 2^64 too little.
      carries++;
    }
    add(term * weight);
  }

  @Override
  public void write(BinaryOutput out) {
    out.writeLong(low).writeLong(carries);
  }

  @Override
  public void read(BinaryInput state) {
    add(state.readLong());
    carries += state.readLong();
  }

  @Override
  public Object result() {
    if (carries != 0 || (isInt && low != (int) low)) {
      throw new AggregateOverflowException(
          "the sum does not fit in "
              + (isInt
                  ? "an INT; CAST its numbers to BIGINT"
                  : "a BIGINT; CAST its numbers to DECIMAL(38, 0)"));
    }
    return isInt ? (Object) (int) low : (Object) low;
  }

  @Override
  public double doubleValue() {
    return low + Math.scalb((double) carries, Long.SIZE);
  }

  private void add(long term) {
    long sum = low + term;
    if (((low ^ sum) & (term ^ sum)) < 0) {
      carries += Long.signum(term);
    }
    low = sum;
  }
}
