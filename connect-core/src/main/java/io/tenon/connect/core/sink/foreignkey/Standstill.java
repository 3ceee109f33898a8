package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.sink.watermark.SinkWatermark;
import io.tenon.connect.core.time.Clock;
import java.util.concurrent.TimeUnit;

/**
 * Decides which waiting records seem to be orphans, so that they hold back no other change. Having
 * read everything is not enough for that: while the tasks work through a backlog in the source's
 * order, a change often lacks a parent that another task is about to write.
 */
final class Standstill {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(3);

  private final Clock clock;
  private long oldest = Long.MIN_VALUE;
  private long caughtUp;

  /** Since when the connector's oldest waiting change has been the same. */
  private long since;

  Standstill(Clock clock) {
    this.clock = clock;
  }

  /** Call this after each round. */
  void markOrphans(WaitingQueues queues, SinkWatermark watermark, SourceOrder order) {
    long now = clock.nanoTime();
    if (order.oldest() != oldest || caughtUp == 0) {
      oldest = order.oldest();
      // A cycle is broken only once the sink has caught up with it, so the time counts from then.
      caughtUp =
          queues.stream().anyMatch(record -> record.sequence <= watermark.caughtUp())
              ? watermark.caughtUp()
              : 0;
      since = now;
    } else if (now - since >= PATIENCE_NANOS) {
      queues.stream()
          .filter(record -> record.sequence <= caughtUp)
          .filter(
              record ->
                  record.obstacle != null && record.obstacle != WaitingRecord.Obstacle.SOURCE_ORDER)
          .forEach(record -> record.seemsOrphaned = true);
      caughtUp = 0;
    }
  }
}
