package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retry;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkTaskContext;

/**
 * Starts each newly assigned partition at the database's offset. During an outage the consumer is
 * held back until that is known, and goes on polling.
 */
final class Assignment {
  private static final String RESET_POLICY = "consumer.override.auto.offset.reset";

  private final OffsetLedger ledger;
  private final SinkTaskContext context;
  private final Retry retry;
  private final Set<TopicPartition> unplaced = new HashSet<>();
  private final Set<TopicPartition> unsought = new HashSet<>();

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

  /** The worker has polled, and seeks before it does. */
  void polled() {
    unsought.clear();
  }

  /**
   * Until the worker has sought a partition's place, it still reports Kafka's old offset for it.
   */
  Map<TopicPartition, OffsetAndMetadata> committable(
      Map<TopicPartition, OffsetAndMetadata> safe, Set<TopicPartition> busy) {
    Map<TopicPartition, OffsetAndMetadata> placed = new HashMap<>(safe);
    placed.keySet().removeAll(unsought);
    return ledger.committable(placed, busy);
  }

  /** Tries once, and returns whether every partition has its place. */
  boolean place() {
    try {
      if (!unplaced.isEmpty()) {
        // Under any other policy, a last record that retention has taken would send the consumer to
        // the end.
        boolean rereads =
            context
                .configs()
                .getOrDefault(RESET_POLICY, "earliest")
                .strip()
                .equalsIgnoreCase("earliest");
        context.offset(ledger.assign(unplaced, rereads));
        unsought.addAll(unplaced);
        unplaced.clear();
        retry.succeeded();
      }
    } catch (OutageException e) {
      retry.backOff(e);
    }
    return unplaced.isEmpty();
  }
}
