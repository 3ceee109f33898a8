package io.tenon.connect.core.version;

import static io.tenon.connect.core.cdc.SourceEvent.NONE;

import io.tenon.connect.core.cdc.SourceEvent;
import io.tenon.connect.core.cdc.SourceEvent.Kind;
import io.tenon.connect.core.failure.MisconfigurationException;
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
 * <p>There are two invariants. A later change of a key never gets a lower version than an earlier
 * change, or the table would keep the stale row. A replayed event never gets a higher version than
 * it had the first time, so a replay is idempotent.
 *
 * <p>A version is the event's position in the database's log, except where that would break the
 * first invariant:
 *
 * <ul>
 *   <li>A snapshot row gets a version above all earlier versions, and that version becomes the
 *       <i>floor</i>. A later change whose position is not above the floor, because its transaction
 *       was open during the snapshot, gets the next number above the floor.
 *   <li>PostgreSQL logs an insert before the insert waits for a delete of the same key, so such a
 *       delete raises the floor too.
 *   <li>After a fail-over, positions can start again lower, so a <i>shift</i> is added to the new
 *       log's positions. All partitions of a table adopt the highest shift, so that a key can move
 *       between them.
 * </ul>
 *
 * <p>{@link #next} first decides whether the event is a replay. For a new event it then checks for
 * a fail-over, and last applies the floor. The fields that are not transient are stored by name
 * through {@link StoredJson}.
 */
public final class LogCursor {
  private static final Logger LOG = LoggerFactory.getLogger(LogCursor.class);

  /** Keeps the stored text under 4000 characters. */
  private static final int MAX_LOGS = 5;

  /** Shifts are multiples of 256 binlog files, so that partitions tend to choose the same shift. */
  private static final int SHIFT_BITS = 40;

  /** MySQL stamps a change with the start of its statement, so times are only roughly in order. */
  private static final long DISORDER_MS = 60_000;

  /** The low bits of a {@link #revision()}, which count {@link #rereadings}. */
  private static final int REREADING_BITS = 22;

  /**
   * How often, in the source's time, this cursor looks at other partitions' cursors for a
   * fail-over.
   */
  private static final long COMPARISON_INTERVAL_MS = 1_000;

  private String partition = "";

  /** A hash of the capturing connector's name, or empty if the cursor stands for any connector. */
  private String source = "";

  /** How many new events the cursor has seen. */
  private long events;

  /** How many of the sink's transactions have read old records again since the last new event. */
  private long rereadings;

  /** The Kafka offset of the last new event. */
  private long offset = -1;

  /** The highest version so far. */
  private BigInteger highest = NONE;

  private BigInteger floor = NONE;
  private RecentDeletes deletes = new RecentDeletes();

  /** The logs that the events came from, oldest first. A fail-over has ended each but the last. */
  private List<SourceLog> logs = new ArrayList<>(List.of(new SourceLog()));

  /**
   * A second cursor that follows records which are read from Kafka again, as when a table is
   * refilled. It rebuilds the floor that those records met the first time.
   */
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

  /** A cursor that stands for rows which were written with no cursor, all before this time. */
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

  /**
   * A number that rises as the cursor moves. A zombie task's revision never passes that of a task
   * which has read further, so the zombie cannot overwrite the newer cursor.
   */
  public long revision() {
    return (events << REREADING_BITS) + Math.min(rereadings, (1 << REREADING_BITS) - 1);
  }

  /** A copy to advance in a transaction that may fail. */
  public LogCursor copy() {
    return parse(text());
  }

  /**
   * Returns the version of the partition's next record, and advances the cursor.
   *
   * @param time the event's time if versions are times, or null if they are positions. Times need
   *     no shift, and a time that is raised equals the floor instead of exceeding it
   * @param others all cursors of the table, which may include this cursor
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

  /** Whether {@link #next} would take the event for a new one. */
  boolean isNew(SourceEvent event) {
    return logOf(event).equals(current()) && current().isNew(event);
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

  /**
   * Raises the floor to any delete of the same key that was logged after the create but committed
   * before it.
   */
  private void raiseFloorToDelete(SourceEvent create, BigInteger version, SourceLog log) {
    BigInteger delete = deletes.upperBound(create.keyHash());
    if (version.compareTo(delete) <= 0 && create.commit().add(log.shift).compareTo(version) > 0) {
      floor = floor.max(delete);
    }
  }

  /**
   * The version of an event that is not new. If Debezium sent the event again, at a new Kafka
   * offset, it gets only its base version. If the sink is reading an old offset again, {@link
   * #reread} applies the floor as well.
   */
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

  /** Starts a new log if this partition, or another partition of the table, shows a fail-over. */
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

  /**
   * Adopts the other partitions' shift. It picks a higher shift if theirs would not lift the event
   * above {@code mustExceed}, or if this partition is the first to show the fail-over.
   */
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
    // A log may end only at a time later than all its events, or a replay could not be assigned to
    // the right log.
    return log.isEmpty()
        || (event.kind() != Kind.INCREMENTAL_SNAPSHOT
            && event.time() > log.latestTime()
            && event.time() >= comparedAt + COMPARISON_INTERVAL_MS);
  }

  /**
   * Another capturing connector's cursor counts only when this cursor starts, because this
   * connector may have replaced the other. Otherwise two connectors that fill one table side by
   * side would keep raising their shifts above each other.
   */
  private boolean isPeer(LogCursor other) {
    return !other.equals(this)
        && (other.source.equals(source) || other.source.isEmpty() || current().isEmpty());
  }

  /**
   * Whether the event is later than everything in another partition's log and yet would get a lower
   * version, which is the sign of a fail-over.
   */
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

  /**
   * {@code ended} is when the old log ended. It is used only if this partition saw no event of that
   * log.
   */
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
      // Merge the two oldest logs under the lower shift, so that replays from either still lose.
      SourceLog both = new SourceLog();
      SourceLog oldest = logs.remove(0);
      both.shift = oldest.shift;
      both.time = Math.max(oldest.latestTime(), logs.get(0).latestTime());
      logs.set(0, both);
    }
  }
}
