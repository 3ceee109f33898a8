package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;

/** AVG. */
final class Average implements Accumulator {
  private final ExactSum sum;
  private long count;

  Average(ExactSum sum) {
    this.sum = sum;
  }

  @Override
  public void add(Object argument, int weight) {
    sum.add(argument, weight);
    count += weight;
  }

  @Override
  public void write(BinaryOutput out) {
    sum.write(out.writeLong(count));
  }

  @Override
  public void read(BinaryInput state) {
    count += state.readLong();
    sum.read(state);
  }

  @Override
  public Object result() {
    return count == 0 ? 0.0 : sum.doubleValue() / count;
  }
}
