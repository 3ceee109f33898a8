package io.tenon.connect.jdbc.source.cursor;

import static io.tenon.connect.jdbc.source.cursor.SimulatedServer.START;
import static io.tenon.connect.jdbc.source.cursor.SimulatedServer.options;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.source.cursor.SimulatedServer.Transaction;
import io.tenon.connect.localstack.fixture.CapturedLog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** When the monitor polls and rechecks. The poll interval is the default of 5 seconds. */
class OpenTransactionMonitorTest {
  private final SimulatedServer server = new SimulatedServer();
  private final Table table = new Table();
  private final List<Table> tables = new ArrayList<>(List.of(table));
  private final List<Long> queriedAt = new ArrayList<>();
  private final AtomicLong heldMs = new AtomicLong();
  private OpenTransactionMonitor monitor = monitor();
  private long serverBehindMs;

  /** A table whose highest number rises at each poll. */
  private final class Table implements OpenTransactionMonitor.PolledTable {
    private final CursorUpperBound bound = new CursorUpperBound(options());
    private final List<Long> polledAt = new ArrayList<>();
    private final List<Instant> regressions = new ArrayList<>();
    private long highest;
    private boolean reading;

    @Override
    public Polling.Cursor cursor() {
      return Polling.Cursor.ID;
    }

    @Override
    public CursorUpperBound bound() {
      return bound;
    }

    @Override
    public boolean isReading() {
      return reading;
    }

    @Override
    public void beginPoll() {
      polledAt.add(elapsedMs());
      highest++;
    }

    @Override
    public void observe(OpenTransactions transactions, boolean polling) {
      if (polling) {
        bound.propose(cursor(), highest, transactions);
      }
      bound.observe(transactions, Set.of());
    }

    @Override
    public void clockSteppedBack(Instant earliest) {
      regressions.add(earliest);
    }
  }

  @Test
  void eachPollAsksTheServerOnceForAllTables() {
    tables.add(new Table());
    runUntil(12_000);
    assertThat(queriedAt).containsExactly(0L, 5000L, 10_000L);
    assertThat(tables).allSatisfy(each -> assertThat(each.polledAt).isEqualTo(queriedAt));
    assertThat(table.bound.limit(Polling.Cursor.ID)).isEqualTo(3L);
  }

  @Test
  void waitingCursorIsRecheckedAtDoublingPausesThatEachPollResets() {
    server.begin();
    runUntil(5500);
    assertThat(table.polledAt).containsExactly(0L, 5000L);
    assertThat(queriedAt).containsExactly(0L, 150L, 450L, 1050L, 2250L, 4650L, 5000L, 5150L, 5450L);
  }

  @Test
  void shortTransactionDelaysTheCursorOnlyUntilTheNextRecheck() {
    Transaction late = server.begin();
    runUntil(200);
    assertThat(table.bound.limit(Polling.Cursor.ID)).isNull();
    assertThat(heldMs).hasValue(150);

    late.end();
    runUntil(4900);
    assertThat(queriedAt).containsExactly(0L, 150L, 450L);
    assertThat(table.bound.limit(Polling.Cursor.ID)).isEqualTo(1L);
    assertThat(heldMs).hasValue(0);
  }

  @Test
  void longTransactionIsLoggedAfterTwoSecondsAndThenOnceAMinute() {
    String warning = "An open transaction of " + server.begin().session + " has held";
    try (CapturedLog log = new CapturedLog()) {
      runUntil(100_000);
      assertThat(log.text().lines().filter(line -> line.contains(warning)))
          .extracting(line -> line.replaceAll(".* for (\\d+) s.*", "$1"))
          .containsExactly("2", "62");
    }
  }

  @Test
  void newTableIsPolledAtOnce() {
    runUntil(1000);
    monitor.pollSoon();
    runUntil(7000);
    assertThat(table.polledAt).containsExactly(0L, 1000L, 6000L);
  }

  @Test
  void bulkIntervalStartsWhenReadingEndsAndANewTableDoesNotShortenIt() {
    monitor = monitor("mode=bulk");
    runUntil(0);
    table.reading = true;
    runUntil(8000);
    table.reading = false;
    monitor.pollSoon();
    runUntil(14_000);
    assertThat(table.polledAt).containsExactly(0L, 13_000L);
    assertThat(queriedAt).isEmpty();
  }

  @Test
  void ignoredTransactionsAreNeverAskedFor() {
    monitor = monitor("open.transactions=ignore");
    server.begin();
    runUntil(5000);
    assertThat(table.bound.limit(Polling.Cursor.ID)).isEqualTo(2L);
    assertThat(queriedAt).isEmpty();
  }

  @Test
  void everyTableLearnsOnceThatTheServersClockHasSteppedBack() {
    tables.add(new Table());
    runUntil(1000);
    serverBehindMs = 60_000;
    runUntil(12_000);
    assertThat(tables)
        .allSatisfy(each -> assertThat(each.regressions).containsExactly(START.minusSeconds(60)));
  }

  private OpenTransactionMonitor monitor(String... settings) {
    return new OpenTransactionMonitor(options(settings), server.clock, cursor -> query(), heldMs);
  }

  private OpenTransactions query() {
    queriedAt.add(elapsedMs());
    Instant time = server.clock.instant().minusMillis(serverBehindMs);
    return new OpenTransactions(time, time, null, server.byId().writers(), List.of());
  }

  /** Ticks now, and then every 10 ms up to the given time. */
  private void runUntil(long millis) {
    monitor.tick(tables);
    while (elapsedMs() < millis) {
      server.advance(10);
      monitor.tick(tables);
    }
  }

  private long elapsedMs() {
    return server.clock.millis() - START.toEpochMilli();
  }
}
