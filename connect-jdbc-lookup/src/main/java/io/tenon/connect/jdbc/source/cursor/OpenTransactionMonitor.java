package io.tenon.connect.jdbc.source.cursor;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.source.config.SourceOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Schedules the polls of a task's tables. Each poll asks the server for its open transactions once,
 * and passes the answer to every table.
 *
 * <p>Most transactions are short, so a table that waits for one need not wait for the next poll:
 * the monitor asks again after 150 ms, and doubles that pause each time. Only the source's thread
 * uses the monitor.
 */
public final class OpenTransactionMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(OpenTransactionMonitor.class);
  private static final long FIRST_RECHECK_MS = 150;
  private static final Duration WARN_AFTER = Duration.ofSeconds(2);
  private static final Duration WARNING_INTERVAL = Duration.ofMinutes(1);

  private final SourceOptions options;
  private final Clock clock;
  private final Function<Polling.Cursor, OpenTransactions> server;
  private final AtomicLong heldMs;
  private final ClockRegressionDetector regressions = new ClockRegressionDetector();
  private final Timer pollTimer;
  private final Timer recheckTimer;
  private final Timer warningTimer;
  private long recheckMs;

  /** A table whose polls the monitor schedules. */
  public interface PolledTable {
    Polling.Cursor cursor();

    CursorUpperBound bound();

    /** Whether the table has pages left to read from an earlier poll. */
    boolean isReading();

    /** The first half of a poll, which runs before the server is asked for its transactions. */
    void beginPoll();

    /**
     * The second half of a poll if {@code polling} is true, and otherwise a recheck of the
     * transactions that the table's bound waits for.
     */
    void observe(OpenTransactions transactions, boolean polling);

    /** Rows that were written since the last check may have times as early as {@code earliest}. */
    void clockSteppedBack(Instant earliest);
  }

  /**
   * Makes the first poll due at once.
   *
   * @param server returns the open transactions that matter to a cursor of the given kind
   * @param heldMs the gauge of the longest time for which a transaction has held a cursor back
   */
  public OpenTransactionMonitor(
      SourceOptions options,
      Clock clock,
      Function<Polling.Cursor, OpenTransactions> server,
      AtomicLong heldMs) {
    this.options = options;
    this.clock = clock;
    this.server = server;
    this.heldMs = heldMs;
    pollTimer = new Timer(clock);
    recheckTimer = new Timer(clock);
    warningTimer = new Timer(clock);
  }

  /**
   * Makes a poll due now, for the sake of a new table. In {@code bulk} mode it does nothing, since
   * that poll would send every other table again.
   */
  public void pollSoon() {
    if (!options.cursor().isBulk()) {
      pollTimer.dueNow();
    }
  }

  /** Runs a poll or a recheck, if one is due. */
  public void tick(Collection<? extends PolledTable> tables) {
    boolean bulk = options.cursor().isBulk();
    if (bulk && tables.stream().anyMatch(PolledTable::isReading)) {
      // In bulk mode, the poll interval starts when the last table has been read.
      pollTimer.dueIn(Duration.ofMillis(options.pages().pollMs()));
      return;
    }
    boolean polling = pollTimer.isDue();
    if (polling) {
      tables.forEach(PolledTable::beginPoll);
    }
    if (!bulk && !tables.isEmpty() && (polling || needsRecheck(tables))) {
      OpenTransactions transactions = readTransactions(tables);
      tables.forEach(table -> table.observe(transactions, polling));
      reportLongestHold(tables);
      recheckMs = polling ? FIRST_RECHECK_MS : 2 * recheckMs;
      recheckTimer.dueIn(Duration.ofMillis(recheckMs));
    }
    if (polling) {
      pollTimer.dueIn(Duration.ofMillis(options.pages().pollMs()));
    }
  }

  private boolean needsRecheck(Collection<? extends PolledTable> tables) {
    return recheckTimer.isDue() && tables.stream().anyMatch(table -> table.bound().isWaiting());
  }

  /** Also tells the tables if the answer shows that the server's clock has stepped back. */
  private OpenTransactions readTransactions(Collection<? extends PolledTable> tables) {
    if (!options.cursor().waitsForTransactions()) {
      return OpenTransactions.none(clock.instant());
    }
    long asked = clock.nanoTime();
    OpenTransactions transactions = server.apply(tables.iterator().next().cursor());
    regressions
        .observe(transactions.serverTime(), asked, clock.nanoTime())
        .ifPresent(earliest -> tables.forEach(table -> table.clockSteppedBack(earliest)));
    return transactions;
  }

  private void reportLongestHold(Collection<? extends PolledTable> tables) {
    Optional<SafeWatermark.Hold> longest =
        tables.stream()
            .flatMap(table -> table.bound().holds())
            .max(Comparator.comparing(SafeWatermark.Hold::duration));
    heldMs.set(longest.map(hold -> Math.max(1, hold.duration().toMillis())).orElse(0L));
    if (longest.isPresent()
        && longest.get().duration().compareTo(WARN_AFTER) >= 0
        && warningTimer.isDue()) {
      warningTimer.dueIn(WARNING_INTERVAL);
      LOG.warn(
          "An open transaction of {} has held the cursor back for {} s. Newer rows are read when it"
              + " ends",
          longest.get().session(),
          longest.get().duration().toSeconds());
    }
  }
}
