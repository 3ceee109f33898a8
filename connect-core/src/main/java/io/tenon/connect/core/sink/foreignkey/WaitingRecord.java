package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A consumed record that the writer holds. Its changes are written together, since one offset
 * covers them.
 */
final class WaitingRecord {
  private static final long FIRST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int MAX_DOUBLINGS = 6;

  /** The record, or what the stages have made of it. */
  final List<BufferedRecord> results;

  /** The record's number in the order in which this task received its held records. */
  final long sequence;

  /** When its change was captured, in nanoseconds. */
  final long time;

  /** The table in whose queue the record waits. */
  TableTies home;

  /** Empty if the record is skipped or bad, so that only its offset remains to be stored. */
  List<WaitingChange> changes = List.of();

  /** Why the last round did not write the record, or null. */
  @Nullable Obstacle obstacle;

  /** Whether no earlier change of its rows was waiting in the last round. */
  boolean isFirstOfRow;

  /**
   * Whether the source's order held none of those changes back, so that the record may replace
   * them.
   */
  boolean mayGoFirst;

  /** Whether it creates a row whose key still has one. See {@link ReusedKeys}. */
  boolean reusesKey;

  /** Whether a later change of its row may be written in its place. */
  boolean replaceable = true;

  /** Whether the record is skipped, because it only repeats an earlier one. */
  boolean isRepeat;

  /**
   * Whether it has kept the connector at a {@link Standstill}, and so holds back no other change.
   */
  boolean seemsOrphaned;

  /** Whether a provisional write has added its row. */
  boolean hasProvisionalRow;

  /**
   * Whether a provisional write has been made for this truncate, or this delete of a changed key.
   */
  boolean isDetached;

  /** The database's last refusal, where no lookup had foreseen it. */
  @Nullable BadRecordException refusal;

  private int tries;
  private long retryAt;

  /** What keeps a record from being written. */
  enum Obstacle {
    SOURCE_ORDER,
    MISSING_PARENT,
    HAS_CHILDREN,
    REFUSED,
    EARLIER_CHANGE
  }

  WaitingRecord(List<BufferedRecord> results, long sequence, long time, TableTies home) {
    this.results = results;
    this.sequence = sequence;
    this.time = time;
    this.home = home;
  }

  BufferedRecord first() {
    return results.get(0);
  }

  boolean truncates() {
    return changes.size() == 1 && changes.get(0).truncates();
  }

  /** Besides a truncate, a snapshot that starts over empties a table that has no key. */
  boolean emptiesTable() {
    return truncates() || (changes.size() > 1 && changes.get(0).change().deletesAllRows());
  }

  TopicPartition partition() {
    return first().route.source();
  }

  void refuse(BadRecordException cause, long nowNanos) {
    refusal = cause;
    obstacle = Obstacle.REFUSED;
    backOff(nowNanos);
  }

  /** Each try that does not complete the record doubles the pause before the next. */
  void backOff(long nowNanos) {
    retryAt = nowNanos + (FIRST_RETRY_NANOS << Math.min(tries++, MAX_DOUBLINGS));
  }

  boolean isDueForRetry(long nowNanos) {
    return tries == 0 || nowNanos - retryAt >= 0;
  }

  void reject(BadRecordException cause) {
    results.forEach(result -> result.reject(cause));
    changes = List.of();
  }

  /** Whether a result is a bad record that has not been passed to the task's thread yet. */
  boolean needsReport() {
    for (BufferedRecord result : results) {
      if (result.state() == BufferedRecord.State.REJECTED) {
        return true;
      }
    }
    return false;
  }
}
