package io.tenon.connect.core.version;

import static io.tenon.connect.core.version.SourceEvent.NONE;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.version.SourceEvent.Kind;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives versions to the change events that one capturing connector has sent to one Kafka partition.
 *
 * <p>A version is the event's position in the log, except where that would put a later change of a
 * key below an earlier one:
 *
 * <ul>
 *   <li>A snapshot's row gets a version above all before it, which becomes the floor. A later
 *       change whose position is not above the floor, because its transaction was open during the
 *       snapshot, gets the next number above it.
 *   <li>PostgreSQL logs an insert before it waits for a delete of the same key, so such a delete
 *       raises the floor too.
 *   <li>After a fail-over, a shift is added to the new log's positions. All partitions of a table
 *       take up the highest shift, so that a key can move between them.
 * </ul>
 *
 * <p>An event that is not new never gets a higher version than it had the first time, so a replay
 * changes nothing. The fields that are not transient are stored.
 */
public final class LogCursor {
  private static final Logger LOG = LoggerFactory.getLogger(LogCursor.class);

  /** Keeps the stored text under 4000 characters. */
  private static final int MAX_LOGS = 5;

  /** Shifts are multiples of 256 binlog files, so that partitions tend to choose the same one. */
  private static final int SHIFT_BITS = 40;

  /** MySQL stamps a change with the start of its statement, so times are only roughly in order. */
  private static final long DISORDER_MS = 60_000;

  private static final int REREADING_BITS = 22;
  private static final long COMPARISON_INTERVAL_MS = 1_000;

  private String partition = "";

  /** A hash of the capturing connector's name. It is empty if the cursor stands for any. */
  private String source = "";

  /** How many new events there have been. */
  private long events;

  /** How many transactions since the last of them have read records again. */
  private long rereadings;

  /** The Kafka offset of the last new event. */
  private long offset = -1;

  private BigInteger highest = NONE;
  private BigInteger floor = NONE;
  private RecentDeletes deletes = new RecentDeletes();

  /** Oldest first. All but the last have ended. */
  private List<SourceLog> logs = new ArrayList<>(List.of(new SourceLog()));

  /** Restores the floor for records that are read from Kafka again, as to refill a table. */
  private @Nullable LogCursor reread;

  private transient long comparedAt = -1;
  private transient boolean rereading;

  private LogCursor() {}

  public static LogCursor start(String partition, String sourceName) {
    LogCursor cursor = new LogCursor();
    cursor.partition = partition;
    cursor.source = Integer.toHexString(sourceName.hashCode());
    return cursor;
  }

  /** Stands for rows that were written with no cursor, all before this time. */
  public static LogCursor ofStoredRows(BigInteger highestVersion, long time) {
    LogCursor cursor = new LogCursor();
    cursor.events = 1;
    cursor.highest = highestVersion;
    cursor.current().furthest = highestVersion;
    cursor.current().time = time;
    return cursor;
  }

  public static LogCursor parse(String text) {
    return StoredJson.read(text, LogCursor.class);
  }

  public String text() {
    return StoredJson.write(this);
  }

  /** It rises as the cursor moves, and a stalled task's never passes that of one that went on. */
  public long revision() {
    return (events << REREADING_BITS) + Math.min(rereadings, (1 << REREADING_BITS) - 1);
  }

  /** A cursor to move in a transaction that may fail. */
  public LogCursor copy() {
    return parse(text());
  }

  /**
   * The version of the partition's next record.
   *
   * @param time what stands in for the position if the versions are times. Times need no shift, and
   *     those that are raised tie with the floor
   * @param others the table's cursors. This one may be among them
   */
  public BigInteger next(
      SourceEvent event,
      long kafkaOffset,
      @Nullable BigInteger time,
      Collection<LogCursor> others) {
    SourceLog log = logOf(event);
    if (!log.equals(current()) || !log.isNew(event)) {
      return versionOfReplay(event, log, kafkaOffset, time);
    }
    if (time == null) {
      followFailOver(event, others);
    } else if (log.showsFailOver(event)) {
      startLog(event, BigInteger.ZERO, -1);
    }
    events++;
    rereadings = 0;
    reread = null;
    offset = kafkaOffset;
    return advance(event, time);
  }

  private SourceLog current() {
    return logs.get(logs.size() - 1);
  }

  private SourceLog logOf(SourceEvent event) {
    for (int i = 0; i < logs.size() - 1; i++) {
      if (logs.get(i).mayContain(event)) {
        return logs.get(i);
      }
    }
    return current();
  }

  private static BigInteger baseVersion(
      SourceEvent event, SourceLog log, @Nullable BigInteger time) {
    if (time != null) {
      return time;
    }
    return event.position().signum() < 0 ? BigInteger.ZERO : event.position().add(log.shift);
  }

  private BigInteger advance(SourceEvent event, @Nullable BigInteger time) {
    SourceLog log = current();
    BigInteger increment = time == null ? BigInteger.ONE : BigInteger.ZERO;
    BigInteger version = baseVersion(event, log, time);
    if (event.isSnapshotRow()) {
      floor = version.max(log.continuesSnapshot(event) ? floor : highest.add(increment));
      version = floor;
    } else {
      if (event.kind() == Kind.CREATE && time == null) {
        raiseFloorToDelete(event, version, log);
      }
      if (version.compareTo(floor) <= 0) {
        floor = floor.add(increment);
        version = floor;
      }
    }
    if (event.kind() == Kind.DELETE && event.format() == SourceEvent.LogFormat.POSTGRES) {
      deletes.add(event.keyHash(), version);
    }
    highest = highest.max(version);
    log.add(event);
    return version;
  }

  /** Raises the floor to any delete of the key that was logged later and committed earlier. */
  private void raiseFloorToDelete(SourceEvent create, BigInteger version, SourceLog log) {
    BigInteger delete = deletes.upperBound(create.keyHash());
    if (version.compareTo(delete) <= 0 && create.commit().add(log.shift).compareTo(version) > 0) {
      floor = floor.max(delete);
    }
  }

  private BigInteger versionOfReplay(
      SourceEvent event, SourceLog log, long kafkaOffset, @Nullable BigInteger time) {
    BigInteger version = baseVersion(event, log, time);
    if (kafkaOffset > offset && log.isAmbiguous(event)) {
      throw new MisconfigurationException(
          partition
              + "@"
              + kafkaOffset
              + ": the change is from an earlier binlog file than any before it, and has no"
              + " source.ts_ms to tell a fail-over from a replay; keep that field in the events");
    } else if (kafkaOffset >= offset) {
      return version;
    }
    LogCursor again = reread;
    if (again == null || kafkaOffset < again.offset || !again.current().shift.equals(log.shift)) {
      again = new LogCursor();
      again.current().shift = log.shift;
      reread = again;
    }
    again.offset = kafkaOffset;
    rereadings += rereading ? 0 : 1;
    rereading = true;
    if (!again.current().isNew(event)) {
      return version;
    } else if (again.current().showsFailOver(event)) {
      again.startLog(event, log.shift, -1);
      again.logs.remove(0);
    }
    return version.max(again.advance(event, time).min(highest));
  }

  /** Starts another log if this partition, or another of the table, shows a fail-over. */
  private void followFailOver(SourceEvent event, Collection<LogCursor> others) {
    SourceLog log = current();
    if (event.position().signum() < 0) {
      if (log.isEmpty()) {
        others.forEach(other -> highest = highest.max(other.highest));
      }
      return;
    }
    boolean failedOver = log.showsFailOver(event);
    if (!failedOver && !isDueForComparison(event)) {
      return;
    }
    comparedAt = event.time();
    List<LogCursor> peers = others.stream().filter(this::isPeer).toList();
    BigInteger mustExceed = failedOver ? highest : NONE;
    BigInteger shared = log.shift;
    long ended = -1;
    for (LogCursor peer : peers) {
      for (int i = 0; i < peer.logs.size(); i++) {
        SourceLog theirs = peer.logs.get(i);
        boolean behind = isLaterButLower(event, theirs);
        if (behind && i + 1 < peer.logs.size()) {
          shared = shared.max(peer.logs.get(i + 1).shift);
        } else if (behind) {
          mustExceed = mustExceed.max(peer.highest);
        }
        if (theirs.since >= 0 && theirs.since <= event.time() && peer.source.equals(source)) {
          shared = shared.max(theirs.shift);
          ended = Math.max(ended, theirs.since - DISORDER_MS);
        }
        ended = behind ? Math.max(ended, theirs.latestTime()) : ended;
      }
    }
    chooseShift(event, shared, mustExceed, ended, failedOver);
  }

  /** Takes the other partitions' shift, or a higher one if the event would not pass a version. */
  private void chooseShift(
      SourceEvent event, BigInteger shared, BigInteger mustExceed, long ended, boolean failedOver) {
    BigInteger own = current().shift;
    BigInteger needed = mustExceed.subtract(event.position());
    BigInteger shift = shared;
    if (needed.compareTo(shared) >= 0 || (failedOver && shared.equals(own))) {
      shift = needed.max(shared).shiftRight(SHIFT_BITS).add(BigInteger.TWO).shiftLeft(SHIFT_BITS);
    }
    if (!shift.equals(own)) {
      LOG.info(
          "The changes in {} now come from another log, at position {}. Their versions are their"
              + " positions plus {}",
          partition,
          event.position(),
          shift);
      startLog(event, shift, ended);
    }
  }

  private boolean isDueForComparison(SourceEvent event) {
    SourceLog log = current();
    // A log may end only at a time that none of its events has.
    return log.isEmpty()
        || (event.kind() != Kind.INCREMENTAL_SNAPSHOT
            && event.time() > log.latestTime()
            && event.time() >= comparedAt + COMPARISON_INTERVAL_MS);
  }

  /**
   * Another connector's cursor counts only at the start, when this one may have replaced it. Two
   * that fill one table side by side would otherwise outbid each other for ever.
   */
  private boolean isPeer(LogCursor other) {
    return !other.equals(this)
        && (other.source.equals(source) || other.source.isEmpty() || current().isEmpty());
  }

  /** Whether the event is later than all of another partition's log, and has a lower version. */
  private boolean isLaterButLower(SourceEvent event, SourceLog theirs) {
    long margin = current().isEmpty() ? 0 : DISORDER_MS;
    if (event.kind() != Kind.SNAPSHOT && (event.isSnapshotRow() || !event.hasCommit())) {
      margin = SourceLog.CLOCK_SKEW_MS;
    }
    return theirs.latestTime() >= 0
        && event.time() > theirs.latestTime() + margin
        && event
                .furthestPosition()
                .add(current().shift)
                .compareTo(theirs.furthestPosition().add(theirs.shift))
            < 0;
  }

  /** The time at which the old log ended is needed only if this partition saw nothing of it. */
  private void startLog(SourceEvent event, BigInteger shift, long ended) {
    if (current().isEmpty()) {
      current().time = ended;
    }
    SourceLog log = new SourceLog();
    log.shift = shift;
    log.since = event.time();
    logs.add(log);
    floor = highest;
    if (logs.size() > MAX_LOGS) {
      // The two oldest become one, with the lower shift, so that their replays still lose.
      SourceLog both = new SourceLog();
      SourceLog oldest = logs.remove(0);
      both.shift = oldest.shift;
      both.time = Math.max(oldest.latestTime(), logs.get(0).latestTime());
      logs.set(0, both);
    }
  }
}
