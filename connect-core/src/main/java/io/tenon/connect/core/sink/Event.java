package io.tenon.connect.core.sink;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.changelog.BeforeImage;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Position;
import io.tenon.connect.core.version.SourceEvent;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record as the buffer holds it: what it asks for, with its values packed, and bound to no table
 * yet. So it can be read again, should its table turn out to have been altered.
 */
final class Event {
  final Route route;
  final long offset;

  /** -1 if the record has none. */
  final long timestamp;

  /** What a report needs, or null if there is no dead-letter queue. It may have no key or value. */
  final @Nullable SinkRecord origin;

  final Layout key;

  /** In a delete it is null, or the row as it was. */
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

  /** The version from the record's place in Kafka, or -1 if the sink has no use for one. */
  long kafkaVersion = -1;

  /** Of a change event, if versions are kept in order by its {@code source}. */
  @Nullable SourceEvent source;

  /** The version that the event states, if {@link LogVersions} is to set the one that it gets. */
  @Nullable SchemaAndValue logVersion;

  /** The pass of {@link LogVersions} that has done so. */
  long logPass;

  /** Of a delete that has no version: the one in its {@code before}. */
  @Nullable SchemaAndValue formerVersion;

  /** Whether it came as a change event. */
  boolean unwrapped;

  /** What it tells of its former row, if it is a change event or a tombstone. */
  @Nullable BeforeImage image;

  /** The fields that an update has changed, whose former values follow the row's. */
  @Nullable Layout changed;

  /** Whether it is a delete that a filter has made, and so has the row that was left out. */
  boolean ofFilteredRow;

  /** Whether it is a delete whose whole former row may yet be one of placeholders. */
  boolean mayHavePlaceholders;

  /** Whether it is a tombstone of Debezium's, among change events that are applied. */
  boolean followsDeleteEvent;

  /** Whether it is a delete that is known to have nothing left to do. */
  boolean redundant;

  /**
   * Whether it has been appended, skipped or passed on to be reported. Set under the buffer's lock.
   */
  boolean handled;

  private final byte[] packed;
  private final Object[] references;

  Event(
      Route route,
      SinkRecord consumed,
      @Nullable SinkRecord origin,
      Layout key,
      @Nullable Layout row,
      boolean deletes,
      byte[] packed,
      Object[] references,
      long bytes) {
    this.route = route;
    this.offset = consumed.originalKafkaOffset();
    this.timestamp = requireNonNullElse(consumed.timestamp(), -1L);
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

  /** Whether it is the delete event of a row that a filter had left out already. */
  boolean isDeleteOfNoRow() {
    return deletes && unwrapped && image == BeforeImage.ABSENT;
  }

  boolean hasKey() {
    return !key.schemas.isEmpty();
  }

  OpenRecord asOpen() {
    return new OpenRecord(offset, kafkaVersion);
  }

  String position() {
    return Position.of(route.source(), offset);
  }

  /** A stage can make several events of one record. */
  boolean isOfSameRecord(Event other) {
    return offset == other.offset && route.source().equals(other.route.source());
  }

  void reject(BadRecordException cause) {
    rejection = cause.at(position());
  }
}
