package io.tenon.connect.core.sink.buffer;

import static io.tenon.connect.core.sink.Sinks.FIRST;
import static io.tenon.connect.core.sink.Sinks.buffered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.time.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class DeadLetterHandshakeTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private final RecordBuffer buffer =
      new RecordBuffer(10, () -> 1 << 20, RecordBoundaries.IGNORED, new ManualClock(Instant.EPOCH));
  private final List<Long> reported = new ArrayList<>();

  @Test
  void writerWaitsForTheFirstReportOnly() throws Exception {
    DeadLetterHandshake handshake = new DeadLetterHandshake(buffer, false);
    assertThat(handshake.awaitReports()).isFalse();
    commitBadRecord(0);
    BlockedCall<Boolean> writer = new BlockedCall<>(handshake::awaitReports);

    handshake.reportRejected(bad -> reported.add(bad.offset));

    assertThat(writer.result()).isTrue();
    commitBadRecord(1);
    assertThat(handshake.awaitReports()).isTrue();
    assertThat(reported).containsExactly(0L);
    assertThat(buffer.firstUncommitted().get(FIRST).offset()).isEqualTo(1);
  }

  @Test
  void reportThatFailsTheTaskLeavesTheOffsetAndTheWriterHeld() throws Exception {
    DeadLetterHandshake handshake = new DeadLetterHandshake(buffer, false);
    commitBadRecord(4);
    buffer.add(buffered(FIRST, 5));

    assertThatThrownBy(
            () ->
                handshake.reportRejected(
                    bad -> {
                      throw bad.rejection();
                    }))
        .hasMessageContaining("t-0@4");

    new BlockedCall<>(handshake::awaitReports);
    // The clock stands still, so the flush returns only because the writer is blocked.
    buffer.flush(HOUR);
    assertThat(buffer.firstUncommitted().get(FIRST).offset()).isEqualTo(4);
  }

  @Test
  void storedProgressAlsoWaitsForTheDelivery() throws Exception {
    DeadLetterHandshake handshake = new DeadLetterHandshake(buffer, true);
    commitBadRecord(0);
    handshake.reportRejected(bad -> reported.add(bad.offset));
    BlockedCall<Boolean> writer = new BlockedCall<>(handshake::awaitReports);

    handshake.setAllDelivered(true);

    assertThat(writer.result()).isTrue();
  }

  @Test
  void storedProgressWaitsForTheWorkersOwnDeadLetters() throws Exception {
    DeadLetterHandshake handshake = new DeadLetterHandshake(buffer, true);
    handshake.setAllDelivered(false);
    BlockedCall<Boolean> writer = new BlockedCall<>(handshake::awaitReports);

    handshake.setAllDelivered(true);

    assertThat(writer.result()).isFalse();
  }

  private void commitBadRecord(long offset) throws InterruptedException {
    buffer.add(buffered(FIRST, offset));
    buffer.nextBatch(Duration.ZERO).get(0).reject(new BadRecordException("it is bad"));
    buffer.removeCommitted(1);
  }
}
