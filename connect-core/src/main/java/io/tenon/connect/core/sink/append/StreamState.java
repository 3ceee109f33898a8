package io.tenon.connect.core.sink.append;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.store.InsertIntent;
import io.tenon.connect.core.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * What a task knows of one stream. Each insert is first claimed as an {@link InsertIntent}, and the
 * store accepts the insert only while that intent is the stream's newest. A task that finds another
 * task's intent adopts it and goes on. So any number of tasks can work on a stream, and a zombie
 * cannot fail the partition's owner.
 */
final class StreamState {
  private final InsertIntent.Stream stream;
  private final Clock clock;
  private final StreamStates.ConsumedPartition source;

  /**
   * The newest intent that the store is known to have. A claim counts only once it has passed the
   * fence.
   */
  private @Nullable InsertIntent newest;

  /** The last offset that is known to be written. Only a reset takes an intent back before it. */
  private long written;

  /**
   * Whether a claim has been made whose outcome is unknown, so that the stream's intent must be
   * read again.
   */
  private boolean stale;

  /** Whether the newest intent is this task's takeover of an insert that is still in doubt. */
  private boolean takenOver;

  /** Whether the newest intent is done, and the store has not yet been told. */
  private boolean finishPending;

  StreamState(
      InsertIntent.Stream stream,
      StreamStates.ConsumedPartition source,
      @Nullable InsertIntent intent,
      Clock clock) {
    this.clock = clock;
    this.stream = stream;
    this.source = source;
    newest = intent;
    written = intent == null ? -1 : intent.done() ? intent.last() : intent.first() - 1;
  }

  InsertIntent.Stream stream() {
    return stream;
  }

  /** Whether the record's row is in the table already. */
  boolean isStored(BufferedRecord record) {
    InsertIntent intent = newest;
    long offset = record.offset;
    if (intent == null || offset > intent.last()) {
      return false;
    }
    if (record.timestamp > intent.timestamp()
        || (offset == intent.last() && record.timestamp != intent.lastTimestamp())) {
      throw new MisconfigurationException(
          record.position()
              + ": the record is not the one that "
              + stream.table()
              + " has from this offset, so the topic was created anew; stop the connector, reset"
              + " its offsets in this topic to 0 with a PATCH through Connect's REST API, and"
              + " resume it");
    }
    return intent.done() || offset < intent.first();
  }

  /** The newest intent, unless it is done. */
  @Nullable InsertIntent open() {
    InsertIntent intent = newest;
    return intent == null || intent.done() ? null : intent;
  }

  /** Whether the current batch reaches the end of the open intent's range. */
  boolean batchCoversOpenRange() {
    return source.reached >= requireNonNull(newest).last();
  }

  boolean isStale() {
    return stale;
  }

  boolean isTakenOver() {
    return takenOver;
  }

  /** A claim of the range from one record to another. */
  InsertIntent.Claim claim(
      BufferedRecord first, BufferedRecord last, String token, String metadata) {
    InsertIntent before = newest;
    long timestamp =
        Math.max(
            Math.max(source.latestTimestamp, clock.millis()),
            before == null ? 0 : before.timestamp());
    return claim(first.offset, last.offset, timestamp, last.timestamp, token, metadata);
  }

  /** A claim of the open intent's range. */
  InsertIntent.Claim claimAgain(String token, String metadata) {
    InsertIntent open = requireNonNull(newest);
    return claim(
        open.first(), open.last(), open.timestamp(), open.lastTimestamp(), token, metadata);
  }

  private InsertIntent.Claim claim(
      long first, long last, long timestamp, long lastTimestamp, String token, String metadata) {
    InsertIntent before = newest;
    long sequence = before == null ? 1 : before.sequence() + 1;
    stale = true;
    takenOver = false;
    return new InsertIntent.Claim(
        before,
        new InsertIntent(
            stream, sequence, first, last, timestamp, lastTimestamp, token, metadata, false));
  }

  /**
   * States that the claim has passed the fence, and whether its rows are now known to be stored.
   */
  void passed(InsertIntent claimed, boolean stored) {
    newest = stored ? claimed.finished() : claimed;
    written = stored ? claimed.last() : written;
    stale = false;
    takenOver = !stored;
    finishPending = stored;
  }

  /** Goes on from the newest intent that the store shows. */
  void adopt(@Nullable InsertIntent shown) {
    InsertIntent known = newest;
    // An older intent is never adopted. Its range may be stored, though the store does not show it
    // as done.
    if (known != null && (shown == null || shown.sequence() < known.sequence())) {
      throw missingIntent(known);
    }
    if (shown != null && !shown.equals(known) && !shown.finished().equals(known)) {
      if (shown.last() < written) {
        throw new MisconfigurationException(
            "the offsets of "
                + stream.topic()
                + "-"
                + stream.partition()
                + " were altered under this task; restart it to go on from there");
      }
      // Another task may have taken over an insert whose success only this task has seen.
      finishPending = !shown.done() && shown.last() == written;
      newest = finishPending ? shown.finished() : shown;
      takenOver = false;
    }
    stale = false;
  }

  /** The intent that is done and is not yet stored as done, if there is one. */
  @Nullable InsertIntent intentToFinish() {
    return finishPending ? newest : null;
  }

  void finishStored() {
    finishPending = false;
  }

  static OutageException missingIntent(InsertIntent intent) {
    return new OutageException(
        "the state table lacks intent "
            + intent.sequence()
            + " of "
            + intent.stream().topic()
            + "-"
            + intent.stream().partition()
            + ". Either a replica lags, or the table has lost rows: then check the last records of"
            + " that partition in "
            + intent.stream().table()
            + ", and restart the task",
        null);
  }
}
