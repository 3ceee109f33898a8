package io.tenon.connect.core.sink.buffer;

import java.util.List;
import java.util.function.Function;

/**
 * Where a list of buffered records may be cut. A stage can make several buffered records of one
 * consumed record, and they all have the same offset.
 */
public enum RecordBoundaries {
  /** A list may be cut anywhere. */
  IGNORED,
  /** The results of one consumed record stay together, since a stored offset covers them all. */
  KEPT;

  /** Extends {@code length} until the list may end there, up to the list's size. */
  public <T> int atLeast(List<T> items, Function<T, BufferedRecord> record, int length) {
    int end = Math.min(length, items.size());
    while (end < items.size() && !allowsCut(items, record, end)) {
      end++;
    }
    return end;
  }

  /** Shortens {@code length}, which must be below the list's size, until the list may end there. */
  public <T> int atMost(List<T> items, Function<T, BufferedRecord> record, int length) {
    int end = length;
    while (end > 0 && !allowsCut(items, record, end)) {
      end--;
    }
    return end;
  }

  boolean allowsCut(BufferedRecord before, BufferedRecord after) {
    return this == IGNORED || !after.isOfSameRecord(before);
  }

  private <T> boolean allowsCut(List<T> items, Function<T, BufferedRecord> record, int index) {
    return allowsCut(record.apply(items.get(index - 1)), record.apply(items.get(index)));
  }
}
