package io.tenon.connect.core.sink.buffer;

import java.util.List;
import java.util.function.Function;

/**
 * Cuts a list between records. A stage can make several events of one, and a stored offset cannot
 * part those.
 */
public final class RecordBoundaries {
  private RecordBoundaries() {}

  /** This length, or the next that parts no record, or the whole list's. */
  public static <T> int atLeast(List<T> items, Function<T, BufferedRecord> record, int length) {
    int end = Math.min(length, items.size());
    while (end < items.size() && parts(items, record, end)) {
      end++;
    }
    return end;
  }

  /** This length, which is less than the list's, or the last before it that parts no record. */
  public static <T> int atMost(List<T> items, Function<T, BufferedRecord> record, int length) {
    int end = length;
    while (end > 0 && parts(items, record, end)) {
      end--;
    }
    return end;
  }

  private static <T> boolean parts(List<T> items, Function<T, BufferedRecord> record, int index) {
    return record.apply(items.get(index)).isOfSameRecord(record.apply(items.get(index - 1)));
  }
}
