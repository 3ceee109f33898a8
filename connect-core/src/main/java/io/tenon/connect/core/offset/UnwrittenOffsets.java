package io.tenon.connect.core.offset;

import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The records that a task has read and not yet written.
 *
 * @param first gives each partition's first such offset
 * @param held gives each partition's first offset that waits for a record of another partition
 * @param cleared tells whether no task has an unwritten change that must precede a partition's
 *     truncate of this capture time
 */
public record UnwrittenOffsets(
    Supplier<Map<TopicPartition, Long>> first,
    Supplier<Map<TopicPartition, Long>> held,
    BiPredicate<TopicPartition, Long> cleared) {
  @Nullable Long firstOf(TopicPartition partition) {
    return first.get().get(partition);
  }

  @Nullable Long heldOf(TopicPartition partition) {
    return held.get().get(partition);
  }
}
