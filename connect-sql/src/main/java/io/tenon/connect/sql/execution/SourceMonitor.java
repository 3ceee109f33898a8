package io.tenon.connect.sql.execution;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;

/** Tells a task about all the partitions of its script's sources, whichever task reads them. */
public interface SourceMonitor {
  int partitionsOf(String topic);

  /** Returns where each partition ended when the script first started. */
  Map<TopicPartition, Long> firstEnds();

  /** Returns a recent snapshot, without waiting. */
  SourceSnapshot latest();

  /** Asks where the committed records of these topics end now. */
  CompletableFuture<Map<TopicPartition, Long>> requestEnds(Set<String> topics);

  /**
   * The sources at one moment. The ends were read last, so a partition that has been read to its
   * end had no unread record when the metadata was committed.
   *
   * @param metadata gives the numbers that were committed with each offset, or -1 for an absent one
   */
  record SourceSnapshot(
      long takenAt,
      Map<TopicPartition, ToLongFunction<String>> metadata,
      Map<TopicPartition, Long> ends) {}
}
