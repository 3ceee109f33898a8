package io.tenon.connect.core.offset;

import java.util.function.ObjLongConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * How a sink orders a truncate among the partitions of its topic.
 *
 * @param enabled false if the sink skips truncates, or cannot see the positions of changes
 * @param appends whether the sink's store only appends rows, and so cannot fence a zombie's upserts
 * @param onOrdered is given the partition and the offset of each truncate that may now be applied
 */
public record TruncateOrdering(
    boolean enabled, boolean appends, ObjLongConsumer<TopicPartition> onOrdered) {
  public static final TruncateOrdering NONE =
      new TruncateOrdering(false, false, (partition, offset) -> {});
}
