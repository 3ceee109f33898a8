package io.tenon.connect.sql.shuffle;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which sender's entries an operator takes next. */
interface InputOrder {
  /**
   * The entries of the queue's first block may be taken for as long as their time is within the
   * limit.
   */
  record Turn(SenderQueue queue, long timeLimit) {
    static Turn of(SenderQueue queue) {
      return new Turn(queue, Long.MAX_VALUE);
    }
  }

  /** Returns null if no entry may be taken now. */
  @Nullable Turn next(List<SenderQueue> queues);

  /** Returns whether it waits for an answer of the brokers. */
  default boolean isWaiting() {
    return false;
  }

  /** Lets the senders take turns, since no entry has to wait for another's. */
  final class RoundRobin implements InputOrder {
    private int last;

    @Override
    public @Nullable Turn next(List<SenderQueue> queues) {
      for (int i = 1; i <= queues.size(); i++) {
        SenderQueue queue = queues.get((last + i) % queues.size());
        if (!queue.isEmpty()) {
          last = (last + i) % queues.size();
          return Turn.of(queue);
        }
      }
      return null;
    }
  }
}
