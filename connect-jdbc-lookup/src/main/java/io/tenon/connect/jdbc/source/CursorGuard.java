package io.tenon.connect.jdbc.source;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.jdbc.source.config.CursorOptions;
import io.tenon.connect.jdbc.source.offset.ContinuityCheck;
import io.tenon.connect.jdbc.source.offset.ContinuityVerdict;
import io.tenon.connect.jdbc.source.offset.RowSample;
import io.tenon.connect.jdbc.source.read.CursorCheck;
import io.tenon.connect.jdbc.source.read.ReadOrder;
import io.tenon.connect.jdbc.source.read.SourceConnection;
import io.tenon.connect.jdbc.source.read.SourceEnvironment;
import io.tenon.connect.jdbc.source.read.SourceMetrics;
import io.tenon.connect.jdbc.source.read.TablePlan;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the checks that a table's cursor has passed no unread row, and acts on what they find: it
 * takes the cursor back, or fails the task. A method that returns false tells the reader to drop
 * its page and its bound, and to describe the table again.
 */
final class CursorGuard {
  private static final Logger LOG = LoggerFactory.getLogger(CursorGuard.class);

  /** Each kind of check at a poll takes at most one part in this many of a task's time. */
  private static final int TIME_SHARE = 10;

  private final SourceEnvironment context;
  private final SourceConnection database;
  private final SourceMetrics metrics;
  private final PageEmitter feed;
  private final ContinuityCheck continuity;
  private TablePlan plan;
  private long continuityAt;
  private long nullsAt;
  private boolean sawClock;

  CursorGuard(
      SourceEnvironment context,
      SourceConnection database,
      SourceMetrics metrics,
      PageEmitter feed,
      TablePlan plan,
      boolean resumed) {
    this.context = context;
    this.database = database;
    this.metrics = metrics;
    this.feed = feed;
    this.plan = plan;
    continuity = new ContinuityCheck(context, plan, feed.position(), resumed);
    continuityAt = context.clock().nanoTime();
    nullsAt = continuityAt;
  }

  void adopt(TablePlan next) {
    plan = next;
    continuity.adopt(next);
  }

  /** No bound may be set before the table's identity is known. */
  boolean hasRun() {
    return continuity.hasRun();
  }

  /** These checks only find a problem sooner, so a task with many slow ones spaces them out. */
  boolean atPoll() {
    if (context.clock().nanoTime() - nullsAt >= 0
        && database.read(plan.table(), this::searchNulls).isEmpty()) {
      return false;
    }
    return (hasRun() && context.clock().nanoTime() - continuityAt < 0) || check(false);
  }

  /** For a page that has been read. */
  boolean beforeSending() {
    return check(true);
  }

  /** Takes the cursor to before the first row. */
  void restart() {
    restartAfter(List.of(), RowSample.EMPTY);
  }

  void sent() {
    continuity.movedTo(feed.position());
  }

  void sawHighest(@Nullable Object highest) {
    continuity.sawHighest(highest);
  }

  /** A step back of the clock while no task ran shows only as a last row from the future. */
  boolean atTime(Instant clock) {
    boolean first = !sawClock;
    sawClock = true;
    return !first
        || !context.options().cursor().waits()
        || feed.fingerprint().sample().isEmpty()
        || !continuity.isAheadOf(clock)
        || replaced("has its offset in the future, so the clock has stepped back");
  }

  /** Rows may have been written behind the cursor, from this time on. */
  void clockSteppedBack(Instant earliest) {
    Instant before = earliest.truncatedTo(ChronoUnit.SECONDS).minusMillis(1);
    Object time = context.asCursor(before, plan.cursor());
    if (!ReadOrder.isBelow(time, feed.position()) || feed.fingerprint().sample().isEmpty()) {
      return;
    } else if (context.options().requiresExactlyOnce()) {
      throw new MisconfigurationException(
          "the database's clock has stepped back behind the offset of "
              + plan.table()
              + ", and new rows cannot be read without repeating old ones; set that offset to"
              + " {\"timestamp\": "
              + before.toEpochMilli()
              + "}");
    }
    LOG.warn(
        "The database's clock has stepped back, so {} is read again from {}", plan.table(), before);
    restartAfter(List.of(time), RowSample.EMPTY);
  }

  private boolean check(boolean sendsRows) {
    ContinuityCheck.Finding finding = database.read(plan.table(), this::inspect).orElse(null);
    if (finding == null || !finding.settled()) {
      return false;
    }
    ContinuityVerdict verdict = finding.verdict();
    // Rows of a table that was altered just now cannot be compared under its old description.
    if (!verdict.equals(ContinuityVerdict.GO_ON) && !database.isCurrent(plan.table())) {
      return false;
    }
    boolean sound = !continuity.hasChanged(finding);
    feed.fingerprint(continuity.accept(finding, feed.fingerprint(), sendsRows && sound));
    if (verdict.problem() != null) {
      return replaced(verdict.problem()) && sound;
    } else if (verdict.restartAfter() != null) {
      LOG.info(
          "The last rows of {} have changed or gone, so its cursor goes back to {}",
          plan.table(),
          verdict.restartAfter());
      restartAfter(
          verdict.restartAfter(),
          verdict.restartAfter().isEmpty() ? RowSample.EMPTY : feed.fingerprint().sample());
      return false;
    }
    return sound;
  }

  private boolean replaced(String problem) {
    CursorOptions.OnReplaced action = context.options().cursor().onReplaced();
    if (action == CursorOptions.OnReplaced.FAIL) {
      feed.saveKeys();
      throw new OptionException(
          CursorOptions.ON_REPLACED,
          plan.table()
              + " "
              + problem
              + ". To read it from its first row, reset its offset or set"
              + " on.table.replaced=reread. If no row is missed, set on.table.replaced=continue");
    }
    LOG.warn("{} {}, and {} is {}", plan.table(), problem, CursorOptions.ON_REPLACED, action);
    if (action == CursorOptions.OnReplaced.REREAD) {
      restart();
    }
    return action == CursorOptions.OnReplaced.CONTINUE;
  }

  private void restartAfter(List<Object> position, RowSample sample) {
    feed.fingerprint(feed.fingerprint().with(feed.fingerprint().identity(), sample));
    feed.moveTo(position);
    continuity.restartedAt(position);
    continuityAt = context.clock().nanoTime();
  }

  private boolean searchNulls(Connection connection) throws SQLException {
    long began = context.clock().nanoTime();
    CursorCheck.requireNoNull(connection, plan.order(), context, Duration.ZERO);
    nullsAt = nextAfter(began);
    return true;
  }

  private ContinuityCheck.Finding inspect(Connection connection) throws SQLException {
    long began = context.clock().nanoTime();
    ContinuityCheck.Finding finding =
        continuity.run(connection, feed.fingerprint(), feed.position());
    continuityAt = nextAfter(began);
    return finding;
  }

  private long nextAfter(long began) {
    return began
        + (context.clock().nanoTime() - began) * TIME_SHARE * Math.max(1, metrics.tables.get());
  }
}
