package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The least entries of a multiset, in order, each with its count. An entry is a value as a {@link
 * SortKey} encodes it. Entries past the limit are dropped, so only an instance with no limit can
 * take retractions.
 */
final class EntryCounts implements Accumulator {
  static final int UNLIMITED = Integer.MAX_VALUE;

  final NavigableMap<byte[], Long> entries = new TreeMap<>(Arrays::compareUnsigned);
  private final int limit;
  private final Result result;

  /** Computes a function's result from the least entries and their counts. */
  @FunctionalInterface
  interface Result {
    @Nullable Object of(NavigableMap<byte[], Long> entries);
  }

  EntryCounts(int limit, Result result) {
    this.limit = limit;
    this.result = result;
  }

  /** Returns the partial aggregate of a function whose total keeps a {@link StoredMultiset}. */
  static PartialAggregate ofChanges() {
    return new EntryCounts(UNLIMITED, entries -> entries);
  }

  /** Reads the entries that {@link #write} has written. */
  static void forEach(BinaryInput in, ObjLongConsumer<byte[]> action) {
    for (int i = in.readInt(); i > 0; i--) {
      action.accept(in.readSized(), in.readLong());
    }
  }

  @Override
  public void add(Object argument, int weight) {
    change((byte[]) argument, weight);
  }

  @Override
  public void write(BinaryOutput out) {
    out.writeLong(entries.size());
    entries.forEach((entry, count) -> out.writeSized(entry).writeLong(count));
  }

  @Override
  public void read(BinaryInput state) {
    forEach(state, this::change);
  }

  @Override
  public @Nullable Object result() {
    return result.of(entries);
  }

  void change(byte[] entry, long difference) {
    if (entries.size() < limit || Arrays.compareUnsigned(entry, entries.lastKey()) <= 0) {
      entries.merge(entry, difference, (held, more) -> held + more == 0 ? null : held + more);
      if (entries.size() > limit) {
        entries.pollLastEntry();
      }
    }
  }
}
