package io.tenon.connect.clickhouse.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.clickhouse.recovery.QueryLog.Outcome;
import io.tenon.connect.clickhouse.state.InsertMetadata;
import io.tenon.connect.core.store.InsertIntent;
import io.tenon.connect.core.time.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The wait for the query log, and what is concluded from the log's counts. */
class QueryLogTest {
  private final ManualClock clock = new ManualClock(Instant.EPOCH);

  /**
   * The counts are of markers, finished attempts and attempts that may have stored rows, and then
   * whether the log covers the insert.
   */
  @ParameterizedTest
  @CsvSource({
    "0 1 1 0, FINISHED",
    "1 1 1 1, FINISHED",
    "1 0 0 1, STORED_NOTHING",
    "1 0 1 1, UNCLEAR",
    "1 0 0 0, UNCLEAR"
  })
  void outcomeIsTakenOnlyFromALogThatHasBeenFlushed(String counts, Outcome expected) {
    Duration flush = Duration.ofMillis(7500);

    assertThat(find(flushedAfter(flush, counts), Map.of())).isEqualTo(expected);
    assertThat(waited()).isEqualTo(flush);
  }

  @Test
  void logThatIsNotFlushedInTwentySecondsProvesNothing() {
    assertThat(find(flushedAfter(Duration.ofMinutes(1), "1 0 0 1"), Map.of()))
        .isEqualTo(Outcome.UNCLEAR);
    assertThat(waited()).isBetween(Duration.ofSeconds(20), Duration.ofSeconds(21));
  }

  @Test
  void userWhoMayNotReadTheLogDoesNotWait() {
    assertThat(find(sql -> Optional.empty(), Map.of())).isEqualTo(Outcome.UNCLEAR);
    assertThat(waited()).isZero();
  }

  @Test
  void missingEntryProvesNothingIfTheUsersSettingsChangeWhatIsLogged() {
    assertThat(find(flushedAfter(Duration.ZERO, "1 0 0 1"), Map.of("log_queries", "0")))
        .isEqualTo(Outcome.UNCLEAR);
  }

  private QueryLog.Server flushedAfter(Duration delay, String counts) {
    return sql ->
        Optional.of(
            List.of(List.of((waited().compareTo(delay) < 0 ? "0 0 0 1" : counts).split(" "))));
  }

  private Outcome find(QueryLog.Server server, Map<String, String> userSettings) {
    InsertIntent intent =
        new InsertIntent(
            new InsertIntent.Stream("t", 0, "db.t"), 1, 0, 9, 0, -1, "token", "", false);
    return new QueryLog(server, userSettings, clock)
        .find(InsertMetadata.of(intent, clock), "marker", true);
  }

  private Duration waited() {
    return Duration.ofNanos(clock.nanoTime());
  }
}
