package io.tenon.connect.core.sink;

import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/** What a sink task hands each of its calls to. For use by the task's thread. */
interface SinkPipeline extends AutoCloseable {
  void assign(Collection<TopicPartition> partitions);

  void put(Collection<SinkRecord> poll);

  Map<TopicPartition, OffsetAndMetadata> preCommit(Map<TopicPartition, OffsetAndMetadata> consumed);

  void revoke(Collection<TopicPartition> partitions);

  @Override
  void close();
}
