package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Position;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record as the buffer holds it: what it asks for, with its values packed, and bound to no table
 * yet. So it can be read again, should its table turn out to have been altered.
 */
final class Event {
  /** For the record's topic, its position, and a report. It may have no key or value. */
  final SinkRecord origin;

  final Layout key;

  /** In a delete it is null, or the row as it was if the table may need that. */
  final @Nullable Layout row;

  final boolean deletes;

  /** The heap that the event holds, by estimate. */
  final long bytes;

  /** Why the record is a bad one. Whoever holds the event at the time sets it. */
  @Nullable BadRecordException rejection;

  /** Whether it was part of a commit whose outcome is not known. */
  boolean maybeWritten;

  /** What {@code version.field} finds. */
  @Nullable SchemaAndValue version;

  /** Whether it is a tombstone that only repeats the delete before it. */
  boolean redundant;

  /**
   * Whether it has been appended, skipped or passed on to be reported. Set under the buffer's lock.
   */
  boolean handled;

  private final byte[] packed;
  private final Object[] references;

  Event(
      SinkRecord origin,
      Layout key,
      @Nullable Layout row,
      boolean deletes,
      byte[] packed,
      Object[] references,
      long bytes) {
    this.origin = origin;
    this.key = key;
    this.row = row;
    this.deletes = deletes;
    this.packed = packed;
    this.references = references;
    this.bytes = bytes;
  }

  /** The key's values, and then the row's. */
  PackedValues.Reader values() {
    return new PackedValues.Reader(packed, references);
  }

  long offset() {
    return origin.originalKafkaOffset();
  }

  /** A stage can make several events of one record. */
  boolean isOfSameRecord(Event other) {
    return offset() == other.offset()
        && Position.partition(origin).equals(Position.partition(other.origin));
  }

  void reject(BadRecordException cause) {
    rejection = cause.at(Position.of(origin));
  }
}
