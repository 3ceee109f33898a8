package io.tenon.connect.jdbc.source;

import io.tenon.connect.core.time.Timer;
import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.source.cursor.CursorUpperBound;
import io.tenon.connect.jdbc.source.cursor.OpenTransactionMonitor;
import io.tenon.connect.jdbc.source.deletes.KnownKeys;
import io.tenon.connect.jdbc.source.plan.ReadOrder;
import io.tenon.connect.jdbc.source.plan.SourceEnvironment;
import io.tenon.connect.jdbc.source.plan.TablePlan;
import io.tenon.connect.jdbc.source.read.Page;
import io.tenon.connect.jdbc.source.read.PageReader;
import io.tenon.connect.jdbc.source.read.SourceConnection;
import io.tenon.connect.jdbc.source.table.SourceTable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls one table. Each call reads at most one page of rows and one of keys, so a task's tables
 * take turns.
 */
final class TableReader implements OpenTransactionMonitor.PolledTable {
  private static final Logger LOG = LoggerFactory.getLogger(TableReader.class);

  /**
   * The reader of a missing table is dropped after this time. By then the worker has stored the
   * table's last offset, from which a new reader can resume.
   */
  private static final long EXPIRY_NANOS = TimeUnit.HOURS.toNanos(1);

  private final SourceEnvironment environment;
  private final SourceConnection database;
  private final SourceMetrics metrics;
  private final PageEmitter pageEmitter;
  private final @Nullable KnownKeys knownKeys;
  private final @Nullable CursorGuard guard;
  private final Timer reconcileTimer;
  private CursorUpperBound bound;
  private TablePlan plan;
  private PageReader rowReader;
  private PageReader keyReader;
  private boolean missing;
  private long missingSince;
  private @Nullable Object highest;

  /** If {@code resumed} is true, the emitter starts from a stored offset. */
  TableReader(
      SourceEnvironment environment,
      SourceConnection database,
      SourceMetrics metrics,
      PageEmitter pageEmitter,
      TablePlan plan,
      @Nullable KnownKeys knownKeys,
      boolean resumed) {
    this.environment = environment;
    this.database = database;
    this.metrics = metrics;
    this.pageEmitter = pageEmitter;
    this.plan = plan;
    this.knownKeys = knownKeys;
    guard =
        environment.options().cursor().isBulk()
            ? null
            : new CursorGuard(environment, database, metrics, pageEmitter, plan, resumed);
    bound = new CursorUpperBound(environment.options());
    rowReader = PageReader.ofRows(plan, environment);
    keyReader = PageReader.ofKeys(plan, environment);
    reconcileTimer = new Timer(environment.clock());
    plan.warnings().forEach(TableReader::warn);
  }

  @Override
  public Polling.Cursor cursor() {
    return plan.cursor();
  }

  @Override
  public CursorUpperBound bound() {
    return bound;
  }

  @Override
  public boolean isReading() {
    return !missing && rowReader.isReading();
  }

  boolean isExpired() {
    return missing && environment.clock().nanoTime() - missingSince > EXPIRY_NANOS;
  }

  /** Called after each discovery, with whether the discovery listed this table. */
  void onDiscovery(boolean listed) {
    if (missing && listed) {
      replan();
    } else if (!missing && !listed) {
      markMissing();
    }
  }

  @Override
  public void beginPoll() {
    highest = null;
    if (missing || rowReader.isReading()) {
      return;
    } else if (guard == null) {
      resume();
      return;
    } else if (!guard.checkAtPoll()) {
      discardBoundAndReplan();
    }
    if (!missing && bound.needsHighest(plan.cursor())) {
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

  @Override
  public void observe(OpenTransactions transactions, boolean polling) {
    if (missing || guard == null || !guard.hasRun()) {
      return;
    } else if (!guard.checkServerTime(transactions.serverTime())) {
      discardBoundAndReplan();
      return;
    } else if (polling) {
      bound.propose(plan.cursor(), highest, transactions);
    }
    if ((bound.observe(transactions, plan.cursorOrigin().relations()) || polling)
        && !rowReader.isReading()) {
      resume();
    }
  }

  @Override
  public void clockSteppedBack(Instant earliest) {
    if (guard != null && plan.cursor() != Polling.Cursor.ID) {
      guard.clockSteppedBack(earliest);
      bound = new CursorUpperBound(environment.options());
      rowReader = PageReader.ofRows(plan, environment);
    }
  }

  /**
   * Reads the next page of rows and the next page of keys, if either is pending. Returns whether
   * there was work.
   */
  boolean readNextPages() {
    if (knownKeys != null
        && !missing
        && !keyReader.isReading()
        && knownKeys.compactIfDelivered()
        && reconcileTimer.isDue()) {
      knownKeys.startScan();
      keyReader.start(List.of(), null);
    }
    boolean working = !missing && (rowReader.isReading() || keyReader.isReading());
    if (isReading()) {
      readPage(rowReader, this::send);
    }
    if (knownKeys != null && !missing && keyReader.isReading()) {
      readPage(keyReader, page -> reconcile(page, knownKeys));
    }
    return working;
  }

  private void send(Page page) {
    if (guard != null && page.rows() > 0 && !guard.checkBeforeSending()) {
      discardBoundAndReplan();
      return;
    }
    pageEmitter.send(page, rowReader);
    rowReader.advancePast(page);
    if (guard != null && page.rows() > 0) {
      guard.pageSent();
    }
  }

  private void reconcile(Page page, KnownKeys knownKeys) {
    page.forEach(() -> true, (row, next) -> knownKeys.mark(row));
    knownKeys.save();
    keyReader.advancePast(page);
    if (!keyReader.isReading()) {
      // Every key is about to get a tombstone. If the same rows are loaded again, they must be sent
      // again, so the cursor goes back to the start.
      if (guard != null && knownKeys.foundNone()) {
        guard.rewindToStart();
        bound = new CursorUpperBound(environment.options());
        rowReader = PageReader.ofRows(plan, environment);
      }
      pageEmitter.sendTombstones(knownKeys);
      reconcileTimer.dueIn(Duration.ofMillis(environment.options().records().reconcileMs()));
    }
  }

  /**
   * If the table was altered during the query, the page is discarded and the table is planned
   * again.
   */
  private void readPage(PageReader pageReader, Consumer<Page> use) {
    metrics.pages.increment();
    try (Page page = database.read(plan.table(), pageReader::read).orElse(null)) {
      if (page == null || (page.rows() > 0 && !database.isCurrent(plan.table()))) {
        replan();
      } else {
        use.accept(page);
      }
    }
  }

  /**
   * The table may have been replaced, which makes its upper bound invalid. The next poll proposes a
   * new bound.
   */
  private void discardBoundAndReplan() {
    bound = new CursorUpperBound(environment.options());
    highest = null;
    SourceTable before = plan.table();
    PageReader scan = keyReader;
    replan();
    // A scan of the keys may span several polls, so it continues unless the table was altered.
    if (!missing && database.isCurrent(before)) {
      keyReader = scan;
    }
  }

  private void replan() {
    Optional<TablePlan> found = database.plan(plan.table().id());
    if (found.isEmpty()) {
      markMissing();
      return;
    }
    TablePlan next = found.get();
    LOG.info(
        missing ? "{} is there again" : "{} may have changed, and is described again",
        plan.table());
    missing = false;
    pageEmitter.adopt(next);
    if (guard != null) {
      guard.adopt(next);
    }
    if (knownKeys != null
        && !Objects.equals(next.converter().keySchema(), plan.converter().keySchema())) {
      knownKeys.forget(next);
      reconcileTimer.dueNow();
    }
    next.warnings().stream()
        .filter(warning -> !plan.warnings().contains(warning))
        .forEach(TableReader::warn);
    boolean reading = rowReader.isReading();
    plan = next;
    rowReader = PageReader.ofRows(next, environment);
    keyReader = PageReader.ofKeys(next, environment);
    if (reading) {
      resume();
    }
  }

  private void markMissing() {
    if (!missing) {
      LOG.warn("{} is no longer there, and is read again if it returns", plan.table());
      missing = true;
      missingSince = environment.clock().nanoTime();
      bound = new CursorUpperBound(environment.options());
      if (knownKeys != null) {
        knownKeys.forget(plan);
      }
    }
  }

  private void resume() {
    Object end = guard == null ? null : bound.limit(plan.cursor());
    if (guard == null || end != null) {
      rowReader.start(pageEmitter.position(), end);
    }
  }

  private Optional<Object> highest(Connection connection) throws SQLException {
    ReadOrder.Part lead = plan.order().lead();
    String sql =
        "SELECT MAX(" + lead.reader().name() + ") FROM " + plan.table().readable().source() + " t";
    try (PreparedStatement statement = environment.polling().prepare(connection, sql)) {
      return Queries.rows(
              statement.executeQuery(),
              row -> Optional.ofNullable(plan.table().read(row, 1, lead.column(), lead.reader())))
          .get(0);
    }
  }

  private static void warn(String warning) {
    LOG.warn("Note that {}", warning);
  }
}
