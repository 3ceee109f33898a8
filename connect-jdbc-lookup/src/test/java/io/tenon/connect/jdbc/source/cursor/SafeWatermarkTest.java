package io.tenon.connect.jdbc.source.cursor;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.source.cursor.SafeWatermark.Hold;
import io.tenon.connect.jdbc.source.cursor.SimulatedServer.Transaction;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SafeWatermarkTest {
  private final SimulatedServer server = new SimulatedServer();
  private final SafeWatermark watermark = new SafeWatermark();

  @Test
  void proposalIsSafeAtOnceIfNoTransactionIsOpen() {
    assertThat(poll(7)).isTrue();
    assertThat(watermark.safe()).isEqualTo(7L);
    assertThat(watermark.isWaiting()).isFalse();
    assertThat(poll(7)).as("the same value is no advance").isFalse();
  }

  @Test
  void proposalWaitsForEveryTransactionThatWasOpenAndForNoLaterOne() {
    Transaction first = server.begin();
    Transaction second = server.begin();
    assertThat(poll(7)).isFalse();
    server.begin();

    first.end();
    server.advance(500);
    assertThat(recheck()).isFalse();
    assertThat(watermark.safe()).isNull();
    assertThat(watermark.hold()).isEqualTo(new Hold(second.session, Duration.ofMillis(500)));

    second.end();
    assertThat(recheck()).isTrue();
    assertThat(watermark.safe()).isEqualTo(7L);
    assertThat(watermark.hold()).isNull();
  }

  @Test
  void watermarkAdvancesThoughSomeTransactionIsAlwaysOpen() {
    Transaction current = server.begin();
    poll(1);
    for (long highest = 2; highest < 10; highest++) {
      Transaction next = server.begin();
      current.end();
      current = next;
      poll(highest);
      assertThat(watermark.safe()).isEqualTo(highest - 1);
    }
  }

  @Test
  void transactionThatIsPreparedMeanwhileIsAwaitedUnderItsNewId() {
    Transaction late = server.begin();
    poll(7);
    late.prepare();
    assertThat(recheck()).isFalse();
    late.end();
    assertThat(recheck()).isTrue();
  }

  @Test
  void preparedTransactionThatEndsDoesNotPassItsWaitToALaterOne() {
    Transaction early = server.begin();
    early.prepare();
    poll(7);
    server.begin().prepare();
    early.end();
    assertThat(recheck()).isTrue();
  }

  @Test
  void onlyWritersOfTheTablesRelationsAreAwaited() {
    Transaction own = server.begin(1L, 3L);
    server.begin(2L);
    watermark.propose(7L, server.clock.instant());
    assertThat(watermark.observe(server.byId(), Set.of(1L))).isFalse();
    own.end();
    assertThat(watermark.observe(server.byId(), Set.of(1L))).isTrue();
  }

  @Test
  void proposalWaitsWhileAnOlderTransactionShowsOnlyByItsStartTime() {
    Transaction old = server.begin();
    server.advance(300);
    watermark.propose(7L, server.clock.instant());
    assertThat(watermark.observe(server.byStartTime(), Set.of())).isFalse();
    assertThat(watermark.hold()).isEqualTo(new Hold(old.session, Duration.ofMillis(300)));
    old.end();
    assertThat(watermark.observe(server.byStartTime(), Set.of())).isTrue();
  }

  @Test
  void longTransactionKeepsTheOldestProposalsAndTheNewest() {
    Transaction first = server.begin();
    for (long highest = 1; highest < 100; highest++) {
      poll(highest);
    }
    Transaction second = server.begin();
    poll(100);

    first.end();
    recheck();
    assertThat(watermark.safe()).as("64 proposals are kept").isEqualTo(63L);
    second.end();
    recheck();
    assertThat(watermark.safe()).isEqualTo(100L);
  }

  private boolean poll(long highest) {
    watermark.propose(highest, server.clock.instant());
    return recheck();
  }

  private boolean recheck() {
    return watermark.observe(server.byId(), Set.of());
  }
}
