package io.tenon.connect.jdbc.source.cursor;

import static io.tenon.connect.jdbc.source.cursor.SimulatedServer.START;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.time.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClockRegressionDetectorTest {
  private final ManualClock worker = new ManualClock(START);
  private final ClockRegressionDetector detector = new ClockRegressionDetector();
  private long serverAheadMs;

  /** The tolerance is 100 ms, plus a drift of one part in a thousand. */
  @ParameterizedTest
  @CsvSource({
    "1000, 0, false",
    "1000, 3600000, false",
    "1000, -101, false",
    "1000, -102, true",
    "3600000, -3700, false",
    "3600000, -3701, true"
  })
  void onlyAStepBackBeyondTheToleranceIsReported(long pauseMs, long stepMs, boolean reported) {
    assertThat(ask(0, 0)).isEmpty();
    worker.advance(Duration.ofMillis(pauseMs));
    serverAheadMs += stepMs;
    assertThat(ask(0, 0).isPresent()).isEqualTo(reported);
  }

  @Test
  void slowQueriesAreNotTakenForAStep() {
    ask(5000, 0);
    assertThat(ask(0, 5000)).isEmpty();
    assertThat(ask(5000, 0)).isEmpty();
  }

  /** The step may have come just after the previous reading, and the clock has run on since. */
  @Test
  void stepIsReportedOnceWithTheEarliestTimeThatTheClockCanHaveShown() {
    ask(0, 200);
    serverAheadMs = -60_000;
    worker.advance(Duration.ofSeconds(100));
    assertThat(ask(300, 0)).contains(START.minusSeconds(60));
    assertThat(ask(0, 0)).isEmpty();
  }

  private Optional<Instant> ask(long requestMs, long replyMs) {
    long asked = worker.nanoTime();
    worker.advance(Duration.ofMillis(requestMs));
    Instant serverTime = worker.instant().plusMillis(serverAheadMs);
    worker.advance(Duration.ofMillis(replyMs));
    return detector.observe(serverTime, asked, worker.nanoTime());
  }
}
