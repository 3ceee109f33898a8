package io.tenon.connect.jdbc.source;

import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.source.cursor.CursorUpperBound;
import io.tenon.connect.jdbc.source.deletes.KnownKeys;
import io.tenon.connect.jdbc.source.read.Page;
import io.tenon.connect.jdbc.source.read.PageReader;
import io.tenon.connect.jdbc.source.read.ReadOrder;
import io.tenon.connect.jdbc.source.read.SourceConnection;
import io.tenon.connect.jdbc.source.read.SourceEnvironment;
import io.tenon.connect.jdbc.source.read.SourceMetrics;
import io.tenon.connect.jdbc.source.read.TablePlan;
import io.tenon.connect.jdbc.source.table.SourceTable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows one table, a query at a time, so that a task's tables take turns. */
final class TableReader {
  private static final Logger LOG = LoggerFactory.getLogger(TableReader.class);

  /** By then the worker has stored the table's last offset, from which a new reader can start. */
  private static final long LONG_GONE_NANOS = TimeUnit.HOURS.toNanos(1);

  private final SourceEnvironment context;
  private final SourceConnection database;
  private final SourceMetrics metrics;
  private final PageEmitter feed;
  private final @Nullable KnownKeys known;
  private final @Nullable CursorGuard guard;
  private CursorUpperBound bound;
  private TablePlan plan;
  private PageReader rows;
  private PageReader keys;
  private boolean gone;
  private long goneSince;
  private @Nullable Object highest;
  private long reconcileAt;

  /** A {@code resumed} feed starts from a stored offset. */
  TableReader(
      SourceEnvironment context,
      SourceConnection database,
      SourceMetrics metrics,
      PageEmitter feed,
      TablePlan plan,
      @Nullable KnownKeys known,
      boolean resumed) {
    this.context = context;
    this.database = database;
    this.metrics = metrics;
    this.feed = feed;
    this.plan = plan;
    this.known = known;
    guard =
        context.options().cursor().isBulk()
            ? null
            : new CursorGuard(context, database, metrics, feed, plan, resumed);
    bound = new CursorUpperBound(context.options());
    rows = plan.rows(context);
    keys = plan.keys(context);
    reconcileAt = context.clock().nanoTime();
    plan.warnings().forEach(TableReader::warn);
  }

  TablePlan plan() {
    return plan;
  }

  CursorUpperBound bound() {
    return bound;
  }

  boolean isReading() {
    return !gone && rows.isReading();
  }

  boolean isLongGone() {
    return gone && context.clock().nanoTime() - goneSince > LONG_GONE_NANOS;
  }

  /** For each listing of the database's tables. */
  void listed(boolean there) {
    if (gone && there) {
      replan();
    } else if (!gone && !there) {
      leave();
    }
  }

  /** The first half of a poll, before the server's activity is looked at. */
  void look() {
    highest = null;
    if (gone || rows.isReading()) {
      return;
    } else if (guard == null) {
      resume();
      return;
    } else if (!guard.atPoll()) {
      startOver();
    }
    if (!gone && bound.needsHighest(plan.cursor())) {
      database
          .read(plan.table(), this::highest)
          .ifPresentOrElse(
              found -> {
                highest = found.orElse(null);
                guard.sawHighest(highest);
              },
              this::replan);
    }
  }

  /**
   * The second half of a poll; or, if it is not {@code polling}, one more look at what the cursor
   * waits for.
   */
  void observe(OpenTransactions activity, boolean polling) {
    if (gone || guard == null || !guard.hasRun()) {
      return;
    } else if (!guard.atTime(activity.serverTime())) {
      startOver();
      return;
    } else if (polling) {
      bound.propose(plan.cursor(), highest, activity);
    }
    if ((bound.observe(activity, plan.cursorOrigin().relations()) || polling)
        && !rows.isReading()) {
      resume();
    }
  }

  /** Rows that were written since the last look at the clock may have times from this one on. */
  void clockSteppedBack(Instant earliest) {
    if (guard != null && plan.cursor() != Polling.Cursor.ID) {
      guard.clockSteppedBack(earliest);
      bound = new CursorUpperBound(context.options());
      rows = plan.rows(context);
    }
  }

  /** Runs a query for rows, and one for keys, if there is need. Returns whether there was. */
  boolean step() {
    if (known != null
        && !gone
        && !keys.isReading()
        && known.settle()
        && context.clock().nanoTime() - reconcileAt >= 0) {
      known.startPass();
      keys.start(List.of(), null);
    }
    boolean working = !gone && (rows.isReading() || keys.isReading());
    if (isReading()) {
      turn(rows, this::send);
    }
    if (known != null && !gone && keys.isReading()) {
      turn(keys, page -> reconcile(page, known));
    }
    return working;
  }

  private void send(Page page) {
    if (guard != null && page.rows() > 0 && !guard.beforeSending()) {
      startOver();
      return;
    }
    feed.send(page, rows);
    rows.passed(page);
    if (guard != null && page.rows() > 0) {
      guard.sent();
    }
  }

  private void reconcile(Page page, KnownKeys known) {
    page.forEach(() -> true, (row, next) -> known.mark(row));
    known.save();
    keys.passed(page);
    if (!keys.isReading()) {
      // The topic is about to lose every row, so a reload of the same rows must be sent again.
      if (guard != null && known.foundNone()) {
        guard.restart();
        bound = new CursorUpperBound(context.options());
        rows = plan.rows(context);
      }
      feed.sendTombstones(known);
      reconcileAt =
          context.clock().nanoTime()
              + TimeUnit.MILLISECONDS.toNanos(context.options().records().reconcileMs());
    }
  }

  /** A page of a table that has been altered is not used. */
  private void turn(PageReader pager, Consumer<Page> use) {
    metrics.pages.increment();
    try (Page page = database.read(plan.table(), pager::read).orElse(null)) {
      if (page == null || (page.rows() > 0 && !database.isCurrent(plan.table()))) {
        replan();
      } else {
        use.accept(page);
      }
    }
  }

  /** The bound was of a table that may have been replaced, so the next poll finds a new one. */
  private void startOver() {
    bound = new CursorUpperBound(context.options());
    highest = null;
    SourceTable before = plan.table();
    PageReader pass = keys;
    replan();
    // A pass over the keys may take longer than a poll, and goes on unless its table was altered.
    if (!gone && database.isCurrent(before)) {
      keys = pass;
    }
  }

  private void replan() {
    Optional<TablePlan> found = database.plan(plan.table().id());
    if (found.isEmpty()) {
      leave();
      return;
    }
    TablePlan next = found.get();
    LOG.info(
        gone ? "{} is there again" : "{} may have changed, and is described again", plan.table());
    gone = false;
    feed.adopt(next);
    if (guard != null) {
      guard.adopt(next);
    }
    if (known != null && !Objects.equals(next.records().keySchema(), plan.records().keySchema())) {
      known.forget(next);
      reconcileAt = context.clock().nanoTime();
    }
    next.warnings().stream()
        .filter(warning -> !plan.warnings().contains(warning))
        .forEach(TableReader::warn);
    boolean reading = rows.isReading();
    plan = next;
    rows = next.rows(context);
    keys = next.keys(context);
    if (reading) {
      resume();
    }
  }

  private void leave() {
    if (!gone) {
      LOG.warn("{} is no longer there, and is read again if it returns", plan.table());
      gone = true;
      goneSince = context.clock().nanoTime();
      bound = new CursorUpperBound(context.options());
      if (known != null) {
        known.forget(plan);
      }
    }
  }

  private void resume() {
    Object end = guard == null ? null : bound.of(plan.cursor());
    if (guard == null || end != null) {
      rows.start(feed.position(), end);
    }
  }

  private Optional<Object> highest(Connection connection) throws SQLException {
    ReadOrder.Part lead = plan.order().lead();
    String sql =
        "SELECT MAX(" + lead.cell().name() + ") FROM " + plan.table().readable().source() + " t";
    try (PreparedStatement statement = context.polling().prepare(connection, sql)) {
      return Queries.rows(
              statement.executeQuery(),
              row -> Optional.ofNullable(plan.table().read(row, 1, lead.column(), lead.cell())))
          .get(0);
    }
  }

  private static void warn(String warning) {
    LOG.warn("Note that {}", warning);
  }
}
