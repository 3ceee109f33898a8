package io.tenon.connect.core.sink.buffer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.version.SourceEvent;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record as the buffer holds it: what it asks for, with its values packed, and bound to no table
 * yet. So it can be read again, should its table turn out to have been altered.
 */
public final class BufferedRecord {
  public final Route route;
  public final long offset;

  /** -1 if the record has none. */
  public final long timestamp;

  /** What a report needs, or null if there is no dead-letter queue. It may have no key or value. */
  public final @Nullable SinkRecord origin;

  public final RecordSchema key;

  /** In a delete it is null, or the row as it was. */
  public final @Nullable RecordSchema row;

  public final boolean deletes;

  /** The heap that the event holds, by estimate. */
  final long bytes;

  /** What {@code version.field} finds. */
  public @Nullable SchemaAndValue version;

  /** The version from the record's place in Kafka, or -1 if the sink has no use for one. */
  public long kafkaVersion = -1;

  /** Of a change event, if versions are kept in order by its {@code source}. */
  public @Nullable SourceEvent source;

  /** The version that the event states, if {@code LogVersions} is to set the one that it gets. */
  public @Nullable SchemaAndValue logVersion;

  /** The pass of {@code LogVersions} that has done so. */
  public long logAttempt;

  /** Of a delete that has no version: the one in its {@code before}. */
  public @Nullable SchemaAndValue formerVersion;

  /** Whether it came as a change event. */
  public boolean isChangeEvent;

  /** What it tells of its former row, if it is a change event or a tombstone. */
  public @Nullable BeforeImage image;

  /** The fields that an update has changed, whose former values follow the row's. */
  public @Nullable RecordSchema changed;

  /** Whether it is a delete that a filter has made, and so has the row that was left out. */
  public boolean ofFilteredRow;

  /** Whether it is a delete whose whole former row may yet be one of placeholders. */
  public boolean mayHavePlaceholders;

  /** Whether it is a tombstone of Debezium's, among change events that are applied. */
  public boolean followsDeleteEvent;

  /** Whether it is a delete that is known to have nothing left to do. */
  public boolean redundant;

  /**
   * Where a record stands. The encoder and then the writer change the state. The writer enters the
   * last two states under the buffer's lock, because the task's thread reads them for a commit.
   */
  public enum State {
    UNWRITTEN,
    /** The record was part of a commit whose outcome is unknown. */
    IN_DOUBT,
    /** The record is a bad one, and has not yet been passed to the task's thread. */
    REJECTED,
    /** The record is a bad one, and has been passed to the task's thread to be dead-lettered. */
    DEAD_LETTER,
    /** The record has been appended or skipped. */
    DONE
  }

  private State state = State.UNWRITTEN;
  private @Nullable BadRecordException rejection;
  private final byte[] packed;
  private final Object[] references;

  BufferedRecord(
      Route route,
      SinkRecord consumed,
      @Nullable SinkRecord origin,
      RecordSchema key,
      @Nullable RecordSchema row,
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
  public PackedValues.Reader values() {
    return new PackedValues.Reader(packed, references);
  }

  /** Whether it is the delete event of a row that a filter had left out already. */
  public boolean isDeleteOfNoRow() {
    return deletes && isChangeEvent && image == BeforeImage.ABSENT;
  }

  public boolean hasKey() {
    return !key.schemas.isEmpty();
  }

  public UncommittedRecord asUncommitted() {
    return new UncommittedRecord(offset, kafkaVersion);
  }

  public String position() {
    return RecordPosition.of(route.source(), offset);
  }

  /** A stage can make several events of one record. */
  public boolean isOfSameRecord(BufferedRecord other) {
    return offset == other.offset && route.source().equals(other.route.source());
  }

  public State state() {
    return state;
  }

  /** Whether the writer has nothing more to do with the record. */
  public boolean isSettled() {
    return state == State.DONE || state == State.DEAD_LETTER;
  }

  /** Why the record is a bad one. Only a record that has been rejected has a cause. */
  public BadRecordException rejection() {
    return requireNonNull(rejection);
  }

  public void reject(BadRecordException cause) {
    if (!isSettled()) {
      state = State.REJECTED;
      rejection = cause.at(position());
    }
  }

  /** Takes a rejection back, because the stored offsets show that the record is already written. */
  public void clearRejection() {
    if (state == State.REJECTED) {
      state = State.UNWRITTEN;
    }
  }

  public void markInDoubt() {
    if (state == State.UNWRITTEN) {
      state = State.IN_DOUBT;
    }
  }

  void markDeadLetter() {
    state = State.DEAD_LETTER;
  }

  void markDone() {
    state = State.DONE;
  }
}
