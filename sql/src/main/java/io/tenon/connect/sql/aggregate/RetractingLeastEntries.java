package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import java.util.Arrays;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * The least entries of a multiset that takes retractions, as for MIN over a table. The whole
 * multiset is in the store, which is searched only when one of the least entries has gone.
 */
final class RetractingLeastEntries implements TotalAggregate {
  private final int limit;
  private final EntryCounts least;

  RetractingLeastEntries(int limit, EntryCounts.Result result) {
    this.limit = limit;
    least = new EntryCounts(EntryCounts.UNLIMITED, result);
  }

  @Override
  public void merge(BinaryInput partial, StoredMultiset values) {
    NavigableMap<byte[], Long> entries = least.entries;
    // Every entry up to the bound is held here. With no bound, every entry at all is.
    byte[] bound = entries.size() < limit ? null : entries.lastKey();
    EntryCounts.forEach(
        partial,
        (entry, difference) -> {
          values.add(entry, difference);
          if (bound == null || Arrays.compareUnsigned(entry, bound) <= 0) {
            least.change(entry, difference);
          }
        });
    while (entries.size() > limit) {
      entries.pollLastEntry();
    }
    if (bound != null && entries.size() < limit) {
      values
          .after(bound, limit - entries.size())
          .forEach(next -> entries.put(next.getKey(), next.getValue()));
    }
  }

  @Override
  public boolean storesValues() {
    return true;
  }

  @Override
  public void write(BinaryOutput out) {
    least.write(out);
  }

  @Override
  public void read(BinaryInput state) {
    least.read(state);
  }

  @Override
  public @Nullable Object result() {
    return least.result();
  }
}
