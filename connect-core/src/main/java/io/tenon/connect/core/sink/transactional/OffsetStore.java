package io.tenon.connect.core.sink.transactional;

import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.store.OffsetsMovedException;
import io.tenon.connect.core.store.StoredOffset;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Where a task's offsets are stored, beside Kafka's consumer group. */
public interface OffsetStore {
  /** Kafka alone stores the offsets. */
  OffsetStore NONE = new OffsetStore() {};

  /** The offsets that one transaction moves. The default methods move none. */
  interface Update {
    Update NONE = new Update() {};

    /** Takes each record of the transaction. Returns whether it is already written. */
    default boolean add(BufferedRecord record) {
      return false;
    }

    /**
     * Makes the transaction fail if another task has written in this record's partition, though it
     * does not write the record.
     */
    default void fence(BufferedRecord waiting) {}

    default List<StoredOffset.Move> moves() {
      return List.of();
    }

    default void committed() {}
  }

  /**
   * Returns the offset to read from, for each of these partitions that has a stored one.
   *
   * @param rereads the partitions whose last written record is to be read again. Where the broker
   *     gives no topic ID, that record's timestamp shows whether the topic is still the same
   */
  default Map<TopicPartition, Long> assign(
      Collection<TopicPartition> partitions, Predicate<TopicPartition> rereads) {
    return Map.of();
  }

  default void revoke(Collection<TopicPartition> partitions) {}

  /**
   * Returns the offsets to commit to Kafka, given those before which every record is durable.
   *
   * @param busy the partitions that have records in the buffer
   */
  default Map<TopicPartition, OffsetAndMetadata> committable(
      Map<TopicPartition, OffsetAndMetadata> safe, Set<TopicPartition> busy) {
    return safe;
  }

  /** Whether the stored offsets show that the record is already written. For the writer thread. */
  default boolean covers(BufferedRecord record) {
    return false;
  }

  /**
   * Starts the update for a transaction, on the writer thread.
   *
   * @param held gives the offsets of a partition's held records, in rising order. Those that the
   *     transaction passes without writing them are stored as waiting
   */
  default Update begin(Function<TopicPartition, long[]> held) {
    return Update.NONE;
  }

  /** Reads the offsets again after an {@link OffsetsMovedException}, on the writer thread. */
  default void refresh() {}

  /** How often {@link #refresh} has been called. After each call, held records may be covered. */
  default int refreshes() {
    return 0;
  }
}
