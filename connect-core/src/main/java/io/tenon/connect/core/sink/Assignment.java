package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retry;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkTaskContext;

/**
 * Starts each newly assigned partition at the database's offset. During an outage the consumer is
 * held back until that is known, and goes on polling.
 */
final class Assignment {
  private final OffsetLedger ledger;
  private final SinkTaskContext context;
  private final Retry retry;
  private final Set<TopicPartition> unplaced = new HashSet<>();

  Assignment(OffsetLedger ledger, SinkTaskContext context, Retry retry) {
    this.ledger = ledger;
    this.context = context;
    this.retry = retry;
  }

  void add(Collection<TopicPartition> partitions) {
    unplaced.addAll(partitions);
  }

  void remove(Collection<TopicPartition> partitions) {
    unplaced.removeAll(partitions);
    ledger.revoke(partitions);
  }

  /** Tries once, and returns whether every partition has its place. */
  boolean place() {
    try {
      if (!unplaced.isEmpty()) {
        context.offset(ledger.assign(unplaced));
        unplaced.clear();
        retry.succeeded();
      }
    } catch (OutageException e) {
      retry.backOff(e);
    }
    return unplaced.isEmpty();
  }
}
