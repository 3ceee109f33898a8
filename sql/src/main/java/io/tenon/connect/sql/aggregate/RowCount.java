package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;

/** COUNT. */
final class RowCount implements Accumulator {
  private long count;

  @Override
  public void add(Object argument, int weight) {
    count += weight;
  }

  @Override
  public void write(BinaryOutput out) {
    out.writeLong(count);
  }

  @Override
  public void read(BinaryInput state) {
    count += state.readLong();
  }

  @Override
  public Object result() {
    return count;
  }
}
