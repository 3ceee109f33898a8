package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;

/** COUNT_DISTINCT. The values are in the store, and only their number is kept here. */
final class DistinctCount implements TotalAggregate {
  private long distinct;

  @Override
  public void merge(BinaryInput partial, StoredMultiset values) {
    EntryCounts.forEach(
        partial,
        (entry, difference) -> {
          long count = values.add(entry, difference);
          distinct += Long.signum(count) - Long.signum(count - difference);
        });
  }

  @Override
  public boolean storesValues() {
    return true;
  }

  @Override
  public void write(BinaryOutput out) {
    out.writeLong(distinct);
  }

  @Override
  public void read(BinaryInput state) {
    distinct = state.readLong();
  }

  @Override
  public Object result() {
    return distinct;
  }
}
