package io.tenon.connect.core.sink.buffer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Delivery;
import io.tenon.connect.core.cdc.KeyChange;
import io.tenon.connect.core.cdc.SourceEvent;
import io.tenon.connect.core.cdc.SourceTableName;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.RecordPosition;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record in the form in which the buffer holds it. Its values are packed and are bound to no
 * table yet, so the record can be mapped again if its table turns out to have been altered. {@link
 * RecordEncoder} fills the fields before the record is buffered.
 */
public final class BufferedRecord {
  public final Route route;
  public final long offset;

  /** -1 if the record has none. */
  public final long timestamp;

  /**
   * The record to report to the dead-letter queue, or null if there is no queue. Its key and value
   * may have been dropped.
   */
  public final @Nullable SinkRecord origin;

  public final RecordSchema key;

  /** The schema of the row. For a delete it is that of the former row, or null. */
  public final @Nullable RecordSchema row;

  public final boolean deletes;

  /** The estimated heap that the record holds. */
  final long bytes;

  @Nullable SchemaAndValue version;

  /** The version from the record's place in Kafka, or -1 if the sink has no use for one. */
  public long kafkaVersion = -1;

  @Nullable SourceEvent source;
  @Nullable SchemaAndValue logVersion;

  /** The attempt in which {@code LogVersions} last set the version. */
  private long logAttempt;

  @Nullable SchemaAndValue formerVersion;
  boolean isChangeEvent;
  @Nullable SourceTableName truncated;
  @Nullable BeforeImage image;
  @Nullable RecordSchema changed;
  boolean ofFilteredRow;
  boolean mayHavePlaceholders;
  boolean followsDeleteEvent;
  boolean redundant;
  @Nullable KeyChange keyChange;
  @Nullable Delivery delivery;
  long transaction = -1;
  @Nullable KeylessEvent keyless;
  long captureTime = -1;
  boolean isSnapshotRow;
  boolean mayFollowUnloggedDelete;

  /** Only the writer thread changes this. */
  private boolean held;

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

  /** The value at {@code version.field}. For a position in a log, the writer sets it. */
  public @Nullable SchemaAndValue version() {
    return version;
  }

  /** The {@code source} of a change event, if its versions are ordered by that. */
  public @Nullable SourceEvent source() {
    return source;
  }

  /**
   * The version that the change event states, if {@code LogVersions} is to derive the stored
   * version from it.
   */
  public @Nullable SchemaAndValue logVersion() {
    return logVersion;
  }

  /** The version in {@code before}, for a delete that has no version of its own. */
  public @Nullable SchemaAndValue formerVersion() {
    return formerVersion;
  }

  public boolean isChangeEvent() {
    return isChangeEvent;
  }

  /** The source's table if the record is a truncate, which is a delete with no key and no row. */
  public @Nullable SourceTableName truncated() {
    return truncated;
  }

  /** How much of its former row the record gives, if it is a change event or a tombstone. */
  public @Nullable BeforeImage image() {
    return image;
  }

  /**
   * The fields that an update has changed. Their former values are packed after the row's values.
   */
  public @Nullable RecordSchema changed() {
    return changed;
  }

  /**
   * Whether the record is a delete that a filter has made. It then carries the row that was
   * filtered out.
   */
  public boolean ofFilteredRow() {
    return ofFilteredRow;
  }

  /** Whether the record is a delete whose former row looks whole, but may hold placeholders. */
  public boolean mayHavePlaceholders() {
    return mayHavePlaceholders;
  }

  /**
   * Whether the record is one of Debezium's tombstones, whose delete event has been applied
   * already.
   */
  public boolean followsDeleteEvent() {
    return followsDeleteEvent;
  }

  /** Whether the record is a delete that is known to have nothing left to do. */
  public boolean redundant() {
    return redundant;
  }

  /** Null unless the record is a half of a change of its row's primary key. */
  public @Nullable KeyChange keyChange() {
    return keyChange;
  }

  /** Whether the record deletes a changed key, and the create may leave values out as unchanged. */
  public boolean savesValues() {
    return keyChange != null && deletes && (image != BeforeImage.WHOLE || mayHavePlaceholders);
  }

  /** Null if the record has a key, is a plain row, or is to be keyed by fields of its row. */
  public @Nullable KeylessEvent keyless() {
    return keyless;
  }

  /** Null unless it matters whether Debezium has sent the record's event before. */
  public @Nullable Delivery delivery() {
    return delivery;
  }

  /**
   * The source's ID of the transaction, or -1. It is read only under {@code auto.evolve}, for a
   * create and for an update that has no before image.
   */
  public long transaction() {
    return transaction;
  }

  /**
   * Whether this attempt of {@code LogVersions} has already set the version. A held record keeps
   * the version that it got in its partition's order.
   */
  public boolean hasVersionFrom(long attempt) {
    return held || logAttempt == attempt;
  }

  public void setVersion(SchemaAndValue derived, long attempt) {
    version = derived;
    logAttempt = attempt;
  }

  /** As {@link io.tenon.connect.core.cdc.Envelope#captureTime}. */
  public long captureTime() {
    return captureTime;
  }

  public boolean isSnapshotRow() {
    return isSnapshotRow;
  }

  /** Whether the record is a create from a source that may not log the deletes of a cascade. */
  public boolean mayFollowUnloggedDelete() {
    return mayFollowUnloggedDelete;
  }

  /** Whether the record is among the buffer's {@link HeldRecords}. */
  public boolean isHeld() {
    return held;
  }

  void setHeld(boolean isHeld) {
    held = isHeld;
  }

  /** The key's values, and then the row's. */
  public PackedValues.Reader values() {
    return new PackedValues.Reader(packed, references);
  }

  /** Whether the record is the delete event of a row that a filter had already left out. */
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

  /** A stage can make several buffered records of one consumed record. */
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
