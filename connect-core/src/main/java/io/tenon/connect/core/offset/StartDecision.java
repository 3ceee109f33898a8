package io.tenon.connect.core.offset;

import io.tenon.connect.core.offset.CommitMetadata.Authority;
import io.tenon.connect.core.store.StoredPartition;
import io.tenon.connect.core.store.StoredPartition.History;
import io.tenon.connect.core.worker.WorkerConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Where a task starts a partition, decided from Kafka's committed offset and the database's state.
 */
enum StartDecision {
  /** The sink committed the offset itself, so the database's record of what is written is valid. */
  RESUME,
  /** Someone else set the offset. All records from there on are written, even for a second time. */
  AT_KAFKAS_OFFSET,
  /** The connector is new or has been reset, and {@code auto.offset.reset} decides. */
  BY_RESET_POLICY,
  /** The partition or its topic was created after the connector, so all its records are written. */
  AT_BEGINNING,
  /**
   * Kafka's offset is gone, and the cause is unknown. If the offset was deleted, the user wants a
   * replay. If it expired, a replay would duplicate every record.
   */
  OFFSET_LOST,
  /**
   * Kafka is ahead of a stored offset of format 1. Either the database was restored, or the
   * connector went on for a time without storing offsets.
   */
  OFFSETS_DISAGREE,
  /** Another connector of the same name has taken the partition's state in the database. */
  NAME_SHARED;

  boolean failsTask() {
    return this == OFFSET_LOST || this == OFFSETS_DISAGREE || this == NAME_SHARED;
  }

  /** {@code stored} is null if the sink keeps no state about partitions. */
  static StartDecision of(
      WorkerConsumer.Topic topic,
      @Nullable OffsetAndMetadata committed,
      @Nullable StoredPartition stored) {
    CommitMetadata metadata = CommitMetadata.of(committed);
    History history = stored == null ? History.NONE : stored.history();
    if (committed == null) {
      return withNoOffset(history);
    } else if (metadata != null && metadata.isOfDeletedTopic(topic)) {
      return AT_BEGINNING;
    } else if (metadata != null && metadata.isOf(topic)) {
      return withOwnOffset(metadata.authority(), stored != null, history);
    } else if (stored != null && metadata == null && history == History.UNCONFIRMED) {
      return stored.next() >= 0 && committed.offset() > stored.next() ? OFFSETS_DISAGREE : RESUME;
    }
    return AT_KAFKAS_OFFSET;
  }

  private static StartDecision withNoOffset(History history) {
    return switch (history) {
      case NONE -> BY_RESET_POLICY;
      case CONFIRMED -> OFFSET_LOST;
      case UNCONFIRMED -> RESUME;
      case UNREAD, OF_ANOTHER_TOPIC -> AT_BEGINNING;
    };
  }

  private static StartDecision withOwnOffset(
      Authority authority, boolean storesOffsets, History history) {
    return switch (authority) {
      case UNDECIDED -> OFFSET_LOST;
      case KAFKA -> storesOffsets ? AT_KAFKAS_OFFSET : RESUME;
      case DATABASE -> history == History.OF_ANOTHER_TOPIC ? NAME_SHARED : RESUME;
    };
  }
}
