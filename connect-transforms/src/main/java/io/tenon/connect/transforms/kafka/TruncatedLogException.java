package io.tenon.connect.transforms.kafka;

import static java.util.stream.Collectors.joining;

import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * A partition has lost records that were already read, as after an unclean leader election. New
 * records reuse their offsets, and a reader that continued would skip those new records.
 */
public final class TruncatedLogException extends ConnectException {
  private static final long serialVersionUID = 1L;

  TruncatedLogException(LogTruncationException cause) {
    super(
        cause.partitions().stream()
            .map(partition -> describe(partition, cause.divergentOffsets().get(partition)))
            .sorted()
            .collect(joining(", and ")),
        cause);
  }

  private static String describe(TopicPartition partition, @Nullable OffsetAndMetadata first) {
    return "the brokers have lost records of "
        + partition
        + " that were already read"
        + (first == null ? "" : ", from offset " + first.offset() + " on");
  }
}
