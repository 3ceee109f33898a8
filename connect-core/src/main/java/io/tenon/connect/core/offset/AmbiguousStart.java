package io.tenon.connect.core.offset;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.offset.CommitMetadata.Authority;
import io.tenon.connect.core.store.StoredPartition;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A partition for which Kafka and the database leave the start offset ambiguous. A guess could skip
 * or repeat records, so the task fails and asks the user to decide.
 */
record AmbiguousStart(
    StartDecision reason,
    TopicPartition partition,
    WorkerConsumer.Topic topic,
    @Nullable OffsetAndMetadata inKafka,
    @Nullable StoredPartition inStore,
    long beginning) {
  /**
   * Returns the exception that fails the task. First it commits an undecided offset for each
   * partition that has no offset in Kafka, because a {@code DELETE} of the offsets tells the
   * connector only about partitions that have an offset.
   */
  static MisconfigurationException toFailure(List<AmbiguousStart> starts, WorkerConsumer consumer) {
    Map<TopicPartition, OffsetAndMetadata> undecided = new HashMap<>();
    for (AmbiguousStart start : starts) {
      if (start.reason == StartDecision.NAME_SHARED) {
        return new MisconfigurationException(
            start.partition
                + ": the database has this connector's state for another topic of the same name,"
                + " so a connector of the same name reads another Kafka cluster; give one of the"
                + " two another name");
      } else if (start.inKafka == null) {
        undecided.put(start.partition, start.undecided());
      }
    }
    consumer.commit(undecided);
    return new MisconfigurationException(
        starts.stream()
                .sorted(Comparator.comparing(start -> start.partition.toString()))
                .map(AmbiguousStart::describe)
                .collect(joining("; "))
            + "; stop the connector, reset its offsets with a DELETE through Connect's REST API to"
            + " write the topic again, or PATCH them to where it is to go on, and resume it");
  }

  private OffsetAndMetadata undecided() {
    int count = topic.partitions();
    return new CommitMetadata(
            Authority.UNDECIDED, topic.clusterId(), topic.id(), count, count, 0, -1, null)
        .at(Math.max(beginning, written()));
  }

  private String describe() {
    OffsetAndMetadata committed = inKafka;
    return "the database has this connector's records of "
        + partition
        + (written() < 0 ? "" : " up to offset " + written())
        + (reason == StartDecision.OFFSET_LOST || committed == null
            ? ", but Kafka's offset was deleted or has expired"
            : ", but Kafka's offset is " + committed.offset());
  }

  private long written() {
    return inStore == null ? -1 : inStore.next();
  }
}
