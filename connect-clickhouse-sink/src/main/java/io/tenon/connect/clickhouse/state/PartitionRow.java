package io.tenon.connect.clickhouse.state;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.store.InsertIntent;
import io.tenon.connect.core.store.PartitionStore.VersionBase;
import org.apache.kafka.common.TopicPartition;

/**
 * The state table's row about a consumed partition itself. It reuses the columns of an intent, with
 * an empty target table, so that a user who may not alter the state table can still store it.
 *
 * @param topicId empty if the brokers give their topics no IDs
 * @param confirmed whether a task has committed to Kafka since the partition was last restarted
 */
record PartitionRow(
    TopicPartition partition, long sequence, String topicId, VersionBase base, boolean confirmed) {
  static final String TARGET = "";

  private static final String FORMAT = "partition, format 1";

  static boolean isPartitionRow(InsertIntent intent) {
    return intent.stream().table().equals(TARGET);
  }

  static PartitionRow of(InsertIntent stored) {
    // A reset by release 0.1.0 leaves a row with no format, and no generation either.
    if (!stored.metadata().isEmpty() && !stored.metadata().equals(FORMAT)) {
      throw new MisconfigurationException(
          "the state table has a row of '"
              + stored.metadata()
              + "', and this version knows only '"
              + FORMAT
              + "'; upgrade the sink");
    }
    return new PartitionRow(
        new TopicPartition(stored.stream().topic(), stored.stream().partition()),
        stored.sequence(),
        stored.token(),
        new VersionBase(stored.first(), (int) Math.max(0, stored.last())),
        stored.done());
  }

  InsertIntent asIntent() {
    return new InsertIntent(
        new InsertIntent.Stream(partition.topic(), partition.partition(), TARGET),
        sequence,
        base.generation(),
        base.plainUpTo(),
        0,
        -1,
        topicId,
        FORMAT,
        confirmed);
  }

  boolean isOf(String id) {
    return topicId.equals(id) || topicId.isEmpty() || id.isEmpty();
  }
}
