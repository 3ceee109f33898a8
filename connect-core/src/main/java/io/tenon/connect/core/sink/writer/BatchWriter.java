package io.tenon.connect.core.sink.writer;

import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** Takes batches from the buffer to one kind of store. */
public interface BatchWriter {
  /** Waits for a batch, and writes it. */
  void writeNext() throws InterruptedException;

  /**
   * The task has lost these partitions, so their stored state may change before it gets them back.
   * Any thread may call this.
   */
  default void forget(Set<TopicPartition> partitions) {}
}
