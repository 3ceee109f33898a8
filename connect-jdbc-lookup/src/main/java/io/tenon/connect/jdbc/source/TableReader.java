package io.tenon.connect.jdbc.source;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.jdbc.dialect.Activity;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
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

  private final Context context;
  private final SourceConnection database;
  private final SourceMetrics metrics;
  private final TableFeed feed;
  private final Bound bound;
  private final @Nullable KnownKeys known;
  private TablePlan plan;
  private SourceOffsets offsets;
  private Pager rows;
  private Pager keys;
  private boolean gone;
  private boolean wentBack;
  private @Nullable Object highest;
  private long reconcileAt = System.nanoTime();

  TableReader(
      Context context,
      SourceConnection database,
      SourceMetrics metrics,
      TableFeed feed,
      TablePlan plan) {
    this.context = context;
    this.database = database;
    this.metrics = metrics;
    this.feed = feed;
    bound = new Bound(context.options());
    RecordOptions records = context.options().records();
    known =
        records.reconcileMs() == 0 ? null : new KnownKeys(metrics.knownKeys, records.mostKeys());
    plan.warnings().forEach(Watch::warn);
    adopt(plan);
  }

  static void warnOfReturn(TableId table) {
    LOG.warn(
        "{} is there again, and is read from its old offset. If it was made anew, reset that",
        table);
  }

  TablePlan plan() {
    return plan;
  }

  Bound bound() {
    return bound;
  }

  boolean isReading() {
    return !gone && rows.isReading();
  }

  /** For a table that a new listing shows. */
  void found() {
    if (gone) {
      replan();
    }
  }

  /** The first half of a poll, before the server's activity is looked at. */
  void look() {
    highest = null;
    if (gone || rows.isReading()) {
      return;
    } else if (context.options().cursor().isBulk()) {
      resume();
    } else if (bound.needsHighest(plan.cursor())) {
      database
          .read(plan.table(), this::highest)
          .ifPresentOrElse(found -> highest = found.orElse(null), this::replan);
    }
  }

  /**
   * The second half of a poll; or, if it is not {@code polling}, one more look at what the cursor
   * waits for.
   */
  void observe(Activity activity, boolean polling) {
    if (polling) {
      bound.propose(plan.cursor(), highest, activity);
    }
    if ((bound.observe(activity, plan.numbering().relations()) || polling) && !rows.isReading()) {
      resume();
    }
  }

  /** Runs a query for rows, and one for keys, if there is need. Returns whether there was. */
  boolean step() {
    if (known != null && !gone && !keys.isReading() && System.nanoTime() - reconcileAt >= 0) {
      known.unmark();
      keys.start(List.of(), null);
    }
    boolean working = !gone && (rows.isReading() || keys.isReading());
    if (isReading()) {
      turn(rows, page -> feed.send(page, rows, plan, offsets, known));
    }
    if (known != null && !gone && keys.isReading()) {
      reconcile(known);
    }
    return working;
  }

  void forget() {
    if (known != null) {
      known.clear();
    }
  }

  private void reconcile(KnownKeys known) {
    int width = plan.records().keyColumns().size();
    if (turn(keys, page -> page.forEach(() -> true, (row, next) -> known.mark(row, width)))
        && !keys.isReading()) {
      feed.sendTombstones(known, plan, context.options().pages().batchRows());
      reconcileAt =
          System.nanoTime()
              + TimeUnit.MILLISECONDS.toNanos(context.options().records().reconcileMs());
    }
  }

  /** Returns false if the table has been altered, and the page is not used. */
  private boolean turn(Pager pager, Consumer<Page> use) {
    metrics.pages.increment();
    try (Page page = database.read(plan.table(), pager::read).orElse(null)) {
      if (page == null || (page.rows() > 0 && !database.isCurrent(plan.table()))) {
        replan();
        return false;
      }
      use.accept(page);
      pager.passed(page);
      return true;
    }
  }

  private void replan() {
    Optional<TablePlan> altered = database.plan(plan.table().id());
    if (gone && altered.isPresent()) {
      warnOfReturn(plan.table().id());
    }
    gone = altered.isEmpty();
    LOG.info(
        gone ? "{} is gone, and is read again if it returns" : "{} has been altered", plan.table());
    altered.ifPresent(
        next -> {
          if (plan.records().marksDeletes() && !next.records().marksDeletes()) {
            throw new OptionException(
                RecordOptions.DELETED,
                plan.table() + " no longer has that column, so its deleted rows would look live");
          }
          if (!Objects.equals(next.records().keySchema(), plan.records().keySchema())) {
            LOG.warn(
                "The records of {} have another key from now on, and no tombstone removes the old"
                    + " ones",
                plan.table());
            forget();
          }
          next.warnings().stream()
              .filter(warning -> !plan.warnings().contains(warning))
              .forEach(Watch::warn);
          boolean reading = rows.isReading();
          adopt(next);
          if (reading) {
            resume();
          }
        });
  }

  private void adopt(TablePlan next) {
    plan = next;
    offsets = new SourceOffsets(next.order(), context.options().connection().temporals().zone());
    rows = next.rows(context);
    keys = next.keys(context);
  }

  private void resume() {
    Map<String, ?> offset = feed.offset();
    Object end = offset == null ? null : bound.of(plan.cursor());
    if (offset == null || end != null) {
      rows.start(offset == null ? List.of() : offsets.position(offset), end);
    }
  }

  private Optional<Object> highest(Connection connection) throws SQLException {
    String sql =
        "SELECT MAX("
            + plan.order().lead().cell().name()
            + ") FROM "
            + plan.table().readable().source()
            + " t";
    Order.Part lead = plan.order().lead();
    Optional<Object> found;
    try (PreparedStatement statement = context.polling().prepare(connection, sql)) {
      found =
          Queries.rows(
                  statement.executeQuery(),
                  row -> Optional.ofNullable(plan.table().read(row, 1, lead.column(), lead.cell())))
              .get(0);
    }
    List<Object> position = offsets.position(requireNonNull(feed.offset()));
    if (!wentBack
        && !position.isEmpty()
        && found.orElse(null) instanceof Long number
        && number < (Long) position.get(0)) {
      wentBack = true;
      LOG.warn(
          "The highest number in {} is {}, and its cursor is at {}. If its numbers have started"
              + " again, reset its offset",
          plan.table(),
          found.orElseThrow(),
          position.get(0));
    }
    return found;
  }
}
