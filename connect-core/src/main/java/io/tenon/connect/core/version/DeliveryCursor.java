package io.tenon.connect.core.version;

import io.tenon.connect.core.cdc.Delivery;
import io.tenon.connect.core.cdc.SourceEvent;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/**
 * Recognises the change events of one Kafka partition that Debezium has sent before. A {@link
 * LogCursor} decides between positions. Several rows can share a position. A binlog numbers them,
 * but the rows of a COPY and the halves of a change of key have no number, so this cursor also
 * counts the events at the last position.
 *
 * <p>The fields are stored by name through {@link StoredJson}.
 */
public final class DeliveryCursor {
  /** If events name no run, a pause of this length within one position counts as a restart. */
  private static final long RESTART_MS = 1_000;

  /** Each crash of Debezium adds one. This many keep the stored text under 4000 characters. */
  private static final int MAX_REDELIVERIES = 16;

  /** From one copy to another, with no new event between them. */
  private static final class OffsetRange {
    long first;
    long last;
  }

  /** What an event is, by the events before it. */
  public enum Verdict {
    NEW,
    /** Debezium has sent the event before, at an earlier offset. */
    REDELIVERED,
    /** The sink has read this very offset before. The event may have been either of the others. */
    REREAD
  }

  private LogCursor log = LogCursor.start("", "");
  private long revision;

  // The last event, whether it was new or not.
  private long offset = -1;
  private String run = "";
  private long sentAt = -1;

  /**
   * The offsets of the latest redeliveries. The cursor is stored before records that wait for a
   * foreign key are written, so they can be read again after a crash.
   */
  private List<OffsetRange> redelivered = new ArrayList<>();

  // The new events at the last position.
  private BigInteger position = SourceEvent.NONE;
  private long transaction = -1;
  private int firstFingerprint;
  private long lastRow = -1;
  private long count;

  /** How many of those events a redelivery that is under way will still repeat. */
  private long repeats;

  private boolean inSnapshot;

  /** The offset at which a snapshot last started over, or -1. */
  private long snapshotRestart = -1;

  /** Whether the cursor has seen any event other than the rows of an initial snapshot. */
  private boolean streamed;

  public static DeliveryCursor parse(String text) {
    return StoredJson.read(text, DeliveryCursor.class);
  }

  public String text() {
    return StoredJson.write(this);
  }

  /** Rises with each event that is not read again. */
  public long revision() {
    return revision;
  }

  /** A cursor that has seen no event, and that replaces this one when it is stored. */
  public DeliveryCursor restarted() {
    DeliveryCursor fresh = new DeliveryCursor();
    fresh.revision = revision;
    return fresh;
  }

  /** Whether the event is the first row of a snapshot, and other events came before it. */
  public boolean repeatsSnapshot(Delivery delivery, long kafkaOffset) {
    SourceEvent event = delivery.event();
    return event.isSnapshotRow()
        && offset >= 0
        && kafkaOffset > offset
        && (!inSnapshot || delivery.startsSnapshot() || !event.position().equals(position));
  }

  public boolean restartedSnapshotAt(long kafkaOffset) {
    return kafkaOffset == snapshotRestart;
  }

  /** Whether all events so far were rows of snapshots. */
  public boolean hasOnlySnapshots() {
    return !streamed;
  }

  /** Judges the partition's next event, and advances the cursor. */
  public Verdict next(Delivery delivery, long kafkaOffset) {
    SourceEvent event = delivery.event();
    boolean atLastPosition = sharesPosition(delivery) && (inSnapshot || delivery.row() == lastRow);
    boolean later = !atLastPosition && isLater(delivery);
    // A later event at an old offset shows that the topic was created again.
    if (kafkaOffset <= offset && !later) {
      return wasRedelivered(kafkaOffset) ? Verdict.REDELIVERED : Verdict.REREAD;
    }
    boolean isNew = later || event.isSnapshotRow() || (atLastPosition && !isRepeat(delivery));
    if (isNew) {
      add(delivery, kafkaOffset, atLastPosition);
    } else {
      addRedelivered(kafkaOffset, atLastPosition);
    }
    revision++;
    offset = kafkaOffset;
    run = delivery.run();
    sentAt = delivery.sentAt();
    return isNew ? Verdict.NEW : Verdict.REDELIVERED;
  }

  /** Whether the cursor has found a copy at this offset, or on both sides of it. */
  public boolean wasRedelivered(long kafkaOffset) {
    return !redelivered.isEmpty()
        && redelivered.stream()
            .anyMatch(range -> range.first <= kafkaOffset && kafkaOffset <= range.last);
  }

  private void addRedelivered(long kafkaOffset, boolean atLastPosition) {
    repeats = atLastPosition ? repeats : count;
    if (!wasRedelivered(offset)) {
      OffsetRange range = new OffsetRange();
      range.first = kafkaOffset;
      redelivered.add(range);
      if (redelivered.size() > MAX_REDELIVERIES) {
        redelivered.remove(0);
      }
    }
    redelivered.get(redelivered.size() - 1).last = kafkaOffset;
  }

  /**
   * Within one transaction the position alone decides, because a restarted PostgreSQL connector may
   * give the transaction another previous commit.
   */
  private boolean isLater(Delivery delivery) {
    if (sharesPosition(delivery)) {
      return delivery.row() > lastRow;
    }
    return (!inSnapshot && transaction >= 0 && transaction == delivery.transaction())
        ? delivery.event().position().compareTo(position) > 0
        : log.isNew(delivery.event());
  }

  private boolean sharesPosition(Delivery delivery) {
    return delivery.event().position().equals(position)
        && delivery.event().isSnapshotRow() == inSnapshot
        && (inSnapshot || transaction == delivery.transaction());
  }

  private boolean isRepeat(Delivery delivery) {
    boolean restarted =
        run.isEmpty() ? delivery.sentAt() - sentAt > RESTART_MS : !run.equals(delivery.run());
    if (restarted && delivery.fingerprint() == firstFingerprint) {
      repeats = count;
    }
    if (repeats == 0) {
      return false;
    }
    repeats--;
    return true;
  }

  private void add(Delivery delivery, long kafkaOffset, boolean atLastPosition) {
    SourceEvent event = delivery.event();
    snapshotRestart = repeatsSnapshot(delivery, kafkaOffset) ? kafkaOffset : snapshotRestart;
    log.next(event, kafkaOffset, null, List.of());
    if (kafkaOffset <= offset) {
      redelivered.clear();
    }
    if (!atLastPosition) {
      position = event.position();
      transaction = delivery.transaction();
      firstFingerprint = delivery.fingerprint();
      count = 0;
    }
    count++;
    repeats = 0;
    lastRow = delivery.row();
    inSnapshot = event.isSnapshotRow();
    streamed |= event.kind() != SourceEvent.Kind.SNAPSHOT;
  }
}
