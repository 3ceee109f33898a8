package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.table.AppendStore;
import io.tenon.connect.core.table.AppendStore.Doubt;
import io.tenon.connect.core.table.Insert;
import io.tenon.connect.core.table.Intent;
import io.tenon.connect.core.table.Tokens;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Appends one stream exactly once. Each insert is claimed as an {@link Intent} first, and the store
 * takes it only while that is the stream's newest. A task that finds another's intent open
 * completes it, with the same range and token. So any number of tasks, a stalled one too, can work
 * on a stream, and none has to stop.
 */
final class IntentLane implements Lane {
  private final AppendStore store;
  private final Intent.Stream stream;
  private final IntentLanes.Source source;
  private @Nullable Intent newest;

  /** The last offset that is known to be written. Only a reset takes an intent back before it. */
  private long written;

  /** The table refused the newest intent's rows, so its range may be claimed again in parts. */
  private boolean refused;

  /** The newest intent is this task's own, and no try of it has had an unknown end. */
  private boolean untried;

  /** The newest intent is done, and the store has not been told. */
  private boolean unannounced;

  IntentLane(AppendStore store, Intent.Stream stream, IntentLanes.Source source) {
    this.store = store;
    this.stream = stream;
    this.source = source;
    Intent intent = store.newestIntent(stream);
    newest = intent;
    written = intent == null ? -1 : intent.done() ? intent.last() : intent.first() - 1;
  }

  @Override
  public boolean holds(Event event) {
    Intent intent = newest;
    long offset = event.offset;
    if (intent == null || offset > intent.last()) {
      return false;
    }
    if (event.timestamp > intent.timestamp()
        || (offset == intent.last() && event.timestamp != intent.lastTimestamp())) {
      throw new MisconfigurationException(
          event.position()
              + ": the record is not the one that "
              + stream.table()
              + " has from this offset, so the topic was created anew; stop the connector, reset"
              + " its offsets in this topic to 0 with a PATCH through Connect's REST API, and"
              + " resume it");
    }
    return intent.done() || offset < intent.first();
  }

  @Override
  public int nextLength(List<Change> changes, int wanted) {
    Intent open = openAt(changes.get(0));
    if (open == null) {
      return wanted;
    }
    return source.reached < open.last()
        ? 0
        : (int) changes.stream().takeWhile(change -> change.event().offset <= open.last()).count();
  }

  @Override
  public boolean send(List<Change> changes, Insert insert, Retry retry) {
    Intent open = openAt(changes.get(0));
    Intent intent = open == null ? claim(changes, retry) : open;
    try {
      retry.run(() -> append(insert, intent, open == null));
    } catch (BadRecordException | MisconfigurationException e) {
      Intent stored =
          retry.call(() -> Optional.ofNullable(store.newestIntent(stream))).orElse(null);
      if (intent.equals(stored)) {
        if (e instanceof BadRecordException && !untried && !wasRefusedBefore(intent, changes)) {
          throw new MisconfigurationException(
              stream.table()
                  + ", or the connector, was altered while an insert was in doubt, and it now"
                  + " refuses it. Its rows may be stored, so it cannot be split; undo the change"
                  + " until the task has passed it: "
                  + e.getMessage(),
              e);
        }
        refused = e instanceof BadRecordException;
        throw e;
      }
      adopt(stored, intent);
      return false;
    }
    newest = intent.finished();
    written = intent.last();
    unannounced = true;
    return true;
  }

  /** Whether the table, which refuses these rows now, must have refused every earlier try too. */
  private boolean wasRefusedBefore(Intent intent, List<Change> changes) {
    return intent.terms().equals(termsOf(changes));
  }

  /** The rows are named too, since another table or option may take a record that was rejected. */
  private String termsOf(List<Change> changes) {
    long rows = 0;
    for (Change change : changes) {
      rows = 1_000_003 * rows + change.event().offset + 1;
    }
    return store.checksOf(changes.get(0).target().table()) + "/" + rows;
  }

  private void append(Insert insert, Intent intent, boolean asClaimed) {
    try {
      store.append(
          insert, intent, untried ? Doubt.NONE : asClaimed ? Doubt.THESE_ROWS : Doubt.OTHER_ROWS);
    } catch (OutageException e) {
      untried = false;
      throw e;
    }
  }

  /** The intent whose end the store should be told of, if there is one. */
  @Nullable Intent toAnnounce() {
    return unannounced ? newest : null;
  }

  void announced() {
    unannounced = false;
  }

  private @Nullable Intent openAt(Change first) {
    Intent intent = newest;
    return intent == null || intent.done() || refused || first.event().offset > intent.last()
        ? null
        : intent;
  }

  /** Whether the claim won shows when the rows are sent. */
  private Intent claim(List<Change> changes, Retry retry) {
    Intent before = newest;
    Intent intent =
        new Intent(
            stream,
            before == null ? 1 : before.sequence() + 1,
            changes.get(0).event().offset,
            changes.get(changes.size() - 1).event().offset,
            Math.max(
                Math.max(source.latestTimestamp, System.currentTimeMillis()),
                before == null ? 0 : before.timestamp()),
            changes.get(changes.size() - 1).event().timestamp,
            Tokens.next(),
            termsOf(changes),
            false);
    retry.run(() -> store.claim(intent));
    newest = intent;
    untried = true;
    refused = false;
    unannounced = false;
    return intent;
  }

  private void adopt(@Nullable Intent stored, Intent ours) {
    // An older intent is not adopted: its range may be stored, though the store was never told.
    if (stored == null || stored.sequence() < ours.sequence()) {
      throw new OutageException(
          "the state table lacks intent "
              + ours.sequence()
              + " of "
              + stream.topic()
              + "-"
              + stream.partition()
              + ". Either a replica lags, or rows were deleted from it: then TRUNCATE it",
          null);
    }
    if (stored.last() < written) {
      throw new MisconfigurationException(
          "the offsets of "
              + stream.topic()
              + "-"
              + stream.partition()
              + " were altered under this task; restart it to go on from there");
    }
    newest = stored;
    untried = false;
    refused = false;
    unannounced = false;
  }
}
