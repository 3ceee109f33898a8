package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import java.util.List;
import java.util.Map;

/** COUNT_DISTINCT. The values are in the store, and only their number is kept here. */
final class DistinctCount implements TotalAggregate {
  private static final int PAGE = 1_000;

  private long distinct;

  @Override
  public void merge(BinaryInput partial, StoredMultiset values) {
    EntryCounts.forEach(partial, (entry, difference) -> add(values, entry, difference));
  }

  @Override
  public void absorb(TotalAggregate other, StoredMultiset values, StoredMultiset othersValues) {
    List<Map.Entry<byte[], Long>> page = othersValues.after(new byte[0], PAGE);
    while (!page.isEmpty()) {
      page.forEach(entry -> add(values, entry.getKey(), entry.getValue()));
      page = othersValues.after(page.get(page.size() - 1).getKey(), PAGE);
    }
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

  private void add(StoredMultiset values, byte[] entry, long difference) {
    long count = values.add(entry, difference);
    distinct += Long.signum(count) - Long.signum(count - difference);
  }
}
