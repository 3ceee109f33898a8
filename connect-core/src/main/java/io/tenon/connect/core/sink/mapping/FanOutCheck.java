package io.tenon.connect.core.sink.mapping;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stops a sink in which the rows that a stage has made of one change event replace one another. */
final class FanOutCheck {
  private final Map<List<Object>, BufferedRecord> keysOfRecord = new HashMap<>();
  private @Nullable TableChange first;

  /**
   * Takes each upsert of a change event, in order. The same record may be mapped again after a
   * retry.
   */
  void add(TableChange upsert) {
    BufferedRecord record = upsert.record();
    if (first == null || !first.record().isOfSameRecord(record) || first.record().equals(record)) {
      first = upsert;
      keysOfRecord.clear();
      return;
    }
    keysOfRecord.putIfAbsent(keyOf(first), first.record());
    BufferedRecord other = keysOfRecord.putIfAbsent(keyOf(upsert), record);
    if (other != null && !other.equals(record)) {
      throw new MisconfigurationException(
          record.position()
              + ": a stage has made several rows of the change event, and they have the same key in"
              + " "
              + upsert.target().table().name()
              + "; give each a key of its own with a further Select and PARTITION BY"
              + RowAssemblers.OR_INSERT);
    }
  }

  /**
   * A partition that is consumed again gives new buffered records with the same offsets, which are
   * not a fan-out.
   */
  void forget() {
    first = null;
  }

  private static List<Object> keyOf(TableChange change) {
    return Arrays.asList(change.target().table().name(), change.key());
  }
}
