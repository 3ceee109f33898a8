package io.tenon.connect.jdbc.source.cursor;

import static io.tenon.connect.jdbc.dialect.Polling.Cursor.ID;
import static io.tenon.connect.jdbc.dialect.Polling.Cursor.LOCAL_TIME;
import static io.tenon.connect.jdbc.dialect.Polling.Cursor.TIME;
import static io.tenon.connect.jdbc.source.cursor.SimulatedServer.START;
import static io.tenon.connect.jdbc.source.cursor.SimulatedServer.options;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.source.cursor.SimulatedServer.Transaction;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CursorUpperBoundTest {
  private SimulatedServer server = new SimulatedServer();
  private CursorUpperBound bound = new CursorUpperBound(options());

  @Test
  void numberIsNotReachedWhileATransactionMayHoldALowerOne() {
    assertThat(poll(ID, 1L)).isEqualTo(1L);
    Transaction drewTwo = server.begin();
    server.advance(10);
    assertThat(poll(ID, 3L)).isEqualTo(1L);
    drewTwo.end();
    assertThat(poll(ID, 3L)).isEqualTo(3L);
  }

  @Test
  void emptyTableHasNoBoundOfNumbers() {
    assertThat(poll(ID, null)).isNull();
    assertThat(bound.isWaiting()).isFalse();
  }

  @Test
  void timeStopsAtTheWholeSecondInWhichTheOldestTransactionBegan() {
    server.advance(1900);
    Transaction late = server.begin();
    server.advance(60_000);
    assertThat(poll(TIME, null)).isEqualTo(START.plusSeconds(1));
    late.end();
    assertThat(poll(TIME, null)).isEqualTo(START.plusSeconds(61));
  }

  @Test
  void delayKeepsATimeBehindTheClock() {
    bound = new CursorUpperBound(options("timestamp.delay.interval.ms=5000"));
    assertThat(poll(TIME, null)).isEqualTo(START.minusSeconds(5));
  }

  @Test
  void delayMakesANumberWait() {
    bound = new CursorUpperBound(options("timestamp.delay.interval.ms=5000"));
    poll(ID, 3L);
    server.advance(4999);
    assertThat(poll(ID, 4L)).isNull();
    server.advance(1);
    assertThat(poll(ID, 4L)).isEqualTo(3L);
  }

  @Test
  void localTimeOfWritersWestOfTheConfiguredZoneStopsJustPastTheHighestValue() {
    LocalDateTime highest = LocalDateTime.parse("2024-03-01T05:00:00");
    assertThat(poll(LOCAL_TIME, highest)).as("a writer may still use this second").isNull();
    server.advance(1000);
    assertThat(poll(LOCAL_TIME, highest)).isEqualTo(LocalDateTime.parse("2024-03-01T05:00:00.001"));
  }

  @Test
  void localTimeInTheFutureDoesNotTakeTheBoundPastTheClock() {
    LocalDateTime highest = LocalDateTime.parse("2030-01-01T00:00:00");
    poll(LOCAL_TIME, highest);
    server.advance(1000);
    assertThat(poll(LOCAL_TIME, highest)).isEqualTo(LocalDateTime.parse("2024-03-01T10:00:01"));
  }

  /** At 01:00 UTC on that day, the clocks of Paris went back from 03:00 to 02:00. */
  @ParameterizedTest
  @CsvSource({"00:30, 02:00", "01:30, 02:30", "02:30, 03:30"})
  void localTimeWaitsAtTheStartOfAnHourThatWillComeAgain(String utc, String expected) {
    server = new SimulatedServer(Instant.parse("2024-10-27T" + utc + ":00Z"));
    bound = new CursorUpperBound(options("db.timezone=Europe/Paris", "open.transactions=ignore"));
    assertThat(bound.needsHighest(LOCAL_TIME)).isFalse();
    assertThat(poll(LOCAL_TIME, null)).isEqualTo(LocalDateTime.parse("2024-10-27T" + expected));
  }

  private Object poll(Polling.Cursor cursor, Object highest) {
    OpenTransactions transactions = cursor == ID ? server.byId() : server.byStartTime();
    bound.propose(cursor, highest, transactions);
    bound.observe(transactions, Set.of());
    return bound.limit(cursor);
  }
}
