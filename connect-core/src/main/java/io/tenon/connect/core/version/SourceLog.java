package io.tenon.connect.core.version;

import static io.tenon.connect.core.cdc.SourceEvent.NONE;

import io.tenon.connect.core.cdc.SourceEvent;
import io.tenon.connect.core.cdc.SourceEvent.Kind;
import io.tenon.connect.core.cdc.SourceEvent.LogFormat;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What one Kafka partition has shown of one database log. Within a log, positions only rise in
 * commit order, and a fail-over starts another log.
 *
 * <p>A fail-over and a replay both bring an event with a lower position than the last, and this
 * class tells them apart. Taking a fail-over for a replay would lose changes, and taking a replay
 * for a fail-over would restore stale rows. An event with a lower position is new only if its time
 * or its transaction ID proves so.
 *
 * <p>The fields are stored by name, as part of a {@link LogCursor}.
 */
final class SourceLog {
  /** How far two servers' clocks may differ. */
  static final long CLOCK_SKEW_MS = 600_000;

  private static final int MAX_SERVERS = 6;

  /** What is added to this log's positions to make versions. */
  BigInteger shift = BigInteger.ZERO;

  /** The time of the event that showed the fail-over to this log. */
  long since = -1;

  /** The position of the first event. */
  BigInteger first = NONE;

  /** The furthest position that a streamed change has shown. */
  BigInteger furthest = NONE;

  // The commit, position and server of the last streamed change, and the latest time of any
  // streamed change.
  BigInteger commit = NONE;
  BigInteger position = NONE;
  String server = "";
  long time = -1;

  /** The highest transaction number seen from each server, by a hash of the server's ID. */
  Map<String, Long> transactions = new LinkedHashMap<>();

  // The position and the time of the last full snapshot.
  BigInteger snapshot = NONE;
  long snapshotTime = -1;

  // The position and the time of the last snapshot row, full or incremental, and whether that row
  // was the last event.
  BigInteger read = NONE;
  long readTime = -1;
  boolean reading;

  boolean isEmpty() {
    return first.signum() < 0 && read.signum() < 0 && !reading;
  }

  /** The furthest position that this log is known to have reached. */
  BigInteger furthestPosition() {
    return furthest.max(snapshot);
  }

  long latestTime() {
    return Math.max(time, readTime);
  }

  /** Whether the event can be a replay from this log, which has ended. */
  boolean mayContain(SourceEvent event) {
    if (event.isSnapshotRow()) {
      return event.time() >= 0 && event.time() <= latestTime();
    }
    return !isUnseen(event)
        && (furthest.signum() < 0 || event.furthestPosition().compareTo(furthest) <= 0);
  }

  /** Whether the event happened after everything that this log has shown. */
  boolean isNew(SourceEvent event) {
    if (event.isSnapshotRow()) {
      return isNewSnapshotRow(event);
    }
    int order = compareByCommit(event);
    // The rows of one statement can share a position.
    return isUnseen(event) || (!precedesSnapshot(event) && (order > 0 || (order == 0 && !reading)));
  }

  /** Whether the position of a new event shows that it comes from another log. */
  boolean showsFailOver(SourceEvent event) {
    if (event.isSnapshotRow()) {
      return event.kind() == Kind.SNAPSHOT && event.position().compareTo(furthestPosition()) < 0;
    } else if (precedesSnapshot(event)) {
      return true;
    } else if (compareByCommit(event) >= 0) {
      return false;
    } else if (event.hasCommit()) {
      // A restarted PostgreSQL connector can give two transactions the same previous commit.
      return !event.commit().equals(commit);
    }
    boolean openDuringSnapshot = snapshot.equals(furthestPosition());
    return !openDuringSnapshot
        && (event.format() == LogFormat.POSTGRES || event.time() > time + CLOCK_SKEW_MS);
  }

  /**
   * Whether the event is from a binlog file before any seen, and has no time that could tell a
   * fail-over from a replay.
   */
  boolean isAmbiguous(SourceEvent event) {
    return event.format() == LogFormat.BINLOG
        && event.time() < 0
        && event.position().signum() >= 0
        && fileOf(event.position()) < fileOf(first);
  }

  /**
   * Whether the event is another row of the snapshot, or the incremental chunk, that is being read.
   */
  boolean continuesSnapshot(SourceEvent event) {
    return reading && event.isSnapshotRow() && event.position().equals(read);
  }

  void add(SourceEvent event) {
    first = first.signum() < 0 ? event.position() : first;
    reading = event.isSnapshotRow();
    if (reading) {
      read = event.position();
      readTime = Math.max(readTime, event.time());
      if (event.kind() == Kind.SNAPSHOT) {
        snapshot = event.position();
        snapshotTime = Math.max(snapshotTime, event.time());
      }
      return;
    }
    furthest = furthest.max(event.furthestPosition());
    commit = event.commit();
    position = event.position();
    time = Math.max(time, event.time());
    server = serverOf(event);
    if (!server.isEmpty()) {
      Long highest = transactions.remove(server);
      transactions.put(server, Math.max(event.transaction(), highest == null ? 0 : highest));
      if (transactions.size() > MAX_SERVERS) {
        transactions.remove(transactions.keySet().iterator().next());
      }
    }
  }

  private boolean isNewSnapshotRow(SourceEvent event) {
    if (event.position().signum() < 0) {
      return event.time() < 0
          || ((reading ? event.time() >= readTime : event.time() > readTime)
              && event.time() >= time - CLOCK_SKEW_MS);
    }
    return continuesSnapshot(event)
        || event.time() > latestTime()
        || (event.position().compareTo(read) > 0
            && event.position().compareTo(furthestPosition()) >= 0);
  }

  /** Compares the change with the last streamed change, in commit order. */
  private int compareByCommit(SourceEvent change) {
    if (!change.hasCommit() && commit.signum() < 0 && change.time() >= time) {
      // This is a connector's first transaction, which may have begun before transactions that were
      // streamed earlier.
      return change.position().compareTo(position);
    } else if (!change.hasCommit() || commit.signum() < 0) {
      return change.furthestPosition().compareTo(furthest);
    }
    int order = change.commit().compareTo(commit);
    return order == 0 ? change.position().compareTo(position) : order;
  }

  private boolean precedesSnapshot(SourceEvent change) {
    return change.hasCommit() && change.furthestPosition().compareTo(snapshot) < 0;
  }

  /** Whether the change's time or its transaction proves that it is not a replay. */
  private boolean isUnseen(SourceEvent change) {
    return change.time() > (precedesSnapshot(change) ? Math.max(time, snapshotTime) : time)
        || followsFirstTransaction(change)
        || isOfUnseenTransaction(change);
  }

  /** A connector's second transaction can commit in the same millisecond as its first. */
  private boolean followsFirstTransaction(SourceEvent change) {
    return commit.signum() < 0
        && position.signum() >= 0
        && change.time() >= Math.max(0, Math.max(time, snapshotTime))
        && change.commit().compareTo(position) > 0;
  }

  private boolean isOfUnseenTransaction(SourceEvent change) {
    if (change.server().isEmpty() || transactions.isEmpty()) {
      return false;
    }
    String origin = serverOf(change);
    Long highest = transactions.get(origin);
    if (highest == null) {
      return change.time() < 0 || change.time() >= time - CLOCK_SKEW_MS;
    }
    // A transaction never spans two binlog files of one server. If the file differs, the rest of
    // the transaction was read from another server.
    boolean resumed =
        highest > 0
            && change.transaction() == highest
            && origin.equals(server)
            && fileOf(change.position()) != fileOf(position);
    return resumed || change.transaction() > highest;
  }

  private static String serverOf(SourceEvent change) {
    return change.server().isEmpty() ? "" : Integer.toHexString(change.server().hashCode());
  }

  private static long fileOf(BigInteger binlogPosition) {
    return binlogPosition.longValue() >> Integer.SIZE;
  }
}
