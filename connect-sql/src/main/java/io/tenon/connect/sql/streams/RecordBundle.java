package io.tenon.connect.sql.streams;

import io.tenon.shaded.kafka.clients.consumer.ConsumerRecord;
import io.tenon.shaded.kafka.clients.consumer.ConsumerRecords;
import io.tenon.shaded.kafka.clients.consumer.OffsetAndMetadata;
import io.tenon.shaded.kafka.common.TopicPartition;
import io.tenon.shaded.kafka.common.header.Header;
import io.tenon.shaded.kafka.common.header.internals.RecordHeaders;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive records of one partition, which pass through Kafka Streams as one. Streams spends as
 * long on queuing and metering a record as a script spends on parsing and aggregating it.
 *
 * <p>A bundle travels as the header of a record that has the offset of its first record. Streams
 * commits the offset of the first record that it has not processed, so it commits between bundles,
 * and correctly. That record has the bundle's greatest timestamp, so the partition's time, which
 * Streams commits too, is what the single records would have made it.
 */
record RecordBundle(List<ConsumerRecord<byte[], byte[]>> records) implements Header {
  private static final int MAX_RECORDS = 500;

  /** A bundle must not delay a commit for long, and a shuffle's blocks are large. */
  private static final int MAX_BYTES = 128 << 10;

  /** Returns a poll's records as bundles. */
  static ConsumerRecords<byte[], byte[]> bundle(
      ConsumerRecords<byte[], byte[]> poll, Map<TopicPartition, OffsetAndMetadata> nextOffsets) {
    Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> bundles = new HashMap<>();
    poll.partitions().forEach(partition -> bundles.put(partition, bundle(poll.records(partition))));
    return new ConsumerRecords<>(bundles, nextOffsets);
  }

  /** A record with no timestamp counts as one of 1970, since Streams would drop it. */
  static long timestampOf(ConsumerRecord<?, ?> record) {
    return Math.max(0, record.timestamp());
  }

  @Override
  public String key() {
    return "records";
  }

  @Override
  public byte @Nullable [] value() {
    return null;
  }

  private static List<ConsumerRecord<byte[], byte[]>> bundle(
      List<ConsumerRecord<byte[], byte[]>> records) {
    List<ConsumerRecord<byte[], byte[]>> bundles = new ArrayList<>();
    int end = 0;
    while (end < records.size()) {
      int start = end;
      long time = 0;
      for (int bytes = 0;
          end < records.size() && end - start < MAX_RECORDS && bytes < MAX_BYTES;
          end++) {
        time = Math.max(time, records.get(end).timestamp());
        bytes += records.get(end).serializedValueSize();
      }
      ConsumerRecord<byte[], byte[]> first = records.get(start);
      RecordHeaders headers = new RecordHeaders();
      headers.add(new RecordBundle(records.subList(start, end)));
      bundles.add(
          new ConsumerRecord<>(
              first.topic(),
              first.partition(),
              first.offset(),
              time,
              first.timestampType(),
              0,
              0,
              null,
              null,
              headers,
              first.leaderEpoch()));
    }
    return bundles;
  }
}
