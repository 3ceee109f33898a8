package io.tenon.connect.jdbc.source;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.time.Timer;
import io.tenon.connect.jdbc.source.config.CursorOptions;
import io.tenon.connect.jdbc.source.offset.ContinuityCheck;
import io.tenon.connect.jdbc.source.offset.ContinuityVerdict;
import io.tenon.connect.jdbc.source.offset.RowSample;
import io.tenon.connect.jdbc.source.plan.CursorCheck;
import io.tenon.connect.jdbc.source.plan.ReadOrder;
import io.tenon.connect.jdbc.source.plan.SourceEnvironment;
import io.tenon.connect.jdbc.source.plan.TablePlan;
import io.tenon.connect.jdbc.source.read.SourceConnection;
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
 * Checks that a table's cursor has passed no unread row, and acts on the result: it rewinds the
 * cursor or fails the task. When a check returns false, the caller must discard its page and its
 * upper bound, and plan the table again.
 */
final class CursorGuard {
  private static final Logger LOG = LoggerFactory.getLogger(CursorGuard.class);

  /**
   * The continuity checks at polls take at most one tenth of a task's time, and so do the searches
   * for null cursors.
   */
  private static final int TIME_SHARE = 10;

  private final SourceEnvironment environment;
  private final SourceConnection database;
  private final SourceMetrics metrics;
  private final PageEmitter pageEmitter;
  private final ContinuityCheck continuity;
  private final Timer continuityTimer;
  private final Timer nullSearchTimer;
  private TablePlan plan;
  private boolean sawServerTime;

  CursorGuard(
      SourceEnvironment environment,
      SourceConnection database,
      SourceMetrics metrics,
      PageEmitter pageEmitter,
      TablePlan plan,
      boolean resumed) {
    this.environment = environment;
    this.database = database;
    this.metrics = metrics;
    this.pageEmitter = pageEmitter;
    this.plan = plan;
    continuity = new ContinuityCheck(environment, plan, pageEmitter.position(), resumed);
    continuityTimer = new Timer(environment.clock());
    nullSearchTimer = new Timer(environment.clock());
  }

  void adopt(TablePlan next) {
    plan = next;
    continuity.adopt(next);
  }

  /** Whether the table's identity has been read. No upper bound may be proposed before that. */
  boolean hasRun() {
    return continuity.hasRun();
  }

  /**
   * Searches for null cursors and checks continuity, if either is due. These checks only detect a
   * problem earlier, so they are skipped at some polls when they are slow or the task has many
   * tables.
   */
  boolean checkAtPoll() {
    if (nullSearchTimer.isDue() && database.read(plan.table(), this::searchNulls).isEmpty()) {
      return false;
    }
    return (hasRun() && !continuityTimer.isDue()) || check(false);
  }

  /** Checks continuity after a page has been read and before its rows are sent. */
  boolean checkBeforeSending() {
    return check(true);
  }

  void rewindToStart() {
    rewindTo(List.of(), RowSample.EMPTY);
  }

  void pageSent() {
    continuity.movedTo(pageEmitter.position());
  }

  void sawHighest(@Nullable Object highest) {
    continuity.sawHighest(highest);
  }

  /**
   * Detects that the server's clock stepped back while no task was running. The only sign is a last
   * row whose time is in the future, so only the first call checks.
   */
  boolean checkServerTime(Instant serverTime) {
    boolean first = !sawServerTime;
    sawServerTime = true;
    return !first
        || !environment.options().cursor().waitsForTransactions()
        || pageEmitter.fingerprint().sample().isEmpty()
        || !continuity.isAheadOf(serverTime)
        || handleReplacedTable("has its offset in the future, so the clock has stepped back");
  }

  /**
   * Rewinds the cursor to just before {@code earliest}, since new rows may have times from then on.
   * That repeats rows, so an exactly-once task fails instead.
   */
  void clockSteppedBack(Instant earliest) {
    Instant before = earliest.truncatedTo(ChronoUnit.SECONDS).minusMillis(1);
    Object time = environment.asCursor(before, plan.cursor());
    if (!ReadOrder.isBelow(time, pageEmitter.position())
        || pageEmitter.fingerprint().sample().isEmpty()) {
      return;
    } else if (environment.options().requiresExactlyOnce()) {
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
    rewindTo(List.of(time), RowSample.EMPTY);
  }

  private boolean check(boolean sendsRows) {
    ContinuityCheck.CheckResult finding =
        database.read(plan.table(), this::runContinuityCheck).orElse(null);
    if (finding == null || !finding.stable()) {
      return false;
    }
    ContinuityVerdict verdict = finding.verdict();
    // If the table has just been altered, its rows were compared under a stale plan.
    if (!verdict.equals(ContinuityVerdict.CONTINUE) && !database.isCurrent(plan.table())) {
      return false;
    }
    boolean unchanged = !continuity.hasChanged(finding);
    pageEmitter.fingerprint(
        continuity.accept(finding, pageEmitter.fingerprint(), sendsRows && unchanged));
    if (verdict.problem() != null) {
      return handleReplacedTable(verdict.problem()) && unchanged;
    } else if (verdict.rewindTo() != null) {
      LOG.info(
          "The last rows of {} have changed or gone, so its cursor goes back to {}",
          plan.table(),
          verdict.rewindTo());
      rewindTo(
          verdict.rewindTo(),
          verdict.rewindTo().isEmpty() ? RowSample.EMPTY : pageEmitter.fingerprint().sample());
      return false;
    }
    return unchanged;
  }

  private boolean handleReplacedTable(String problem) {
    CursorOptions.OnReplaced action = environment.options().cursor().onReplaced();
    if (action == CursorOptions.OnReplaced.FAIL) {
      pageEmitter.saveKeys();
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
      rewindToStart();
    }
    return action == CursorOptions.OnReplaced.CONTINUE;
  }

  private void rewindTo(List<Object> position, RowSample sample) {
    pageEmitter.fingerprint(
        pageEmitter.fingerprint().with(pageEmitter.fingerprint().identity(), sample));
    pageEmitter.moveTo(position);
    continuity.rewoundTo(position);
    continuityTimer.dueNow();
  }

  private boolean searchNulls(Connection connection) throws SQLException {
    long began = environment.clock().nanoTime();
    CursorCheck.requireNoNull(connection, plan.order(), environment, Duration.ZERO);
    nullSearchTimer.dueIn(pauseAfterCheck(began));
    return true;
  }

  private ContinuityCheck.CheckResult runContinuityCheck(Connection connection)
      throws SQLException {
    long began = environment.clock().nanoTime();
    ContinuityCheck.CheckResult finding =
        continuity.run(connection, pageEmitter.fingerprint(), pageEmitter.position());
    continuityTimer.dueIn(pauseAfterCheck(began));
    return finding;
  }

  private Duration pauseAfterCheck(long began) {
    long took = environment.clock().nanoTime() - began;
    return Duration.ofNanos(took * TIME_SHARE * Math.max(1, metrics.tables.get()) - took);
  }
}
