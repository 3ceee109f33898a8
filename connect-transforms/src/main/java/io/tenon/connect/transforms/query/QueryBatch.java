package io.tenon.connect.transforms.query;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.source.Handover;
import io.tenon.connect.core.source.StagedBatch;
import io.tenon.connect.core.stage.StageChain;
import io.tenon.connect.transforms.kafka.LastReadRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs the records of one poll through the stages, and sends the bad records to the dead-letter
 * topic.
 */
final class QueryBatch implements StagedBatch.Source {
  /** What the batches of a task share. */
  record TaskResources(
      StreamOptions options,
      RecordDecoder decoder,
      StageChain<SourceRecord> stages,
      DeadLetterTopic deadLetters,
      Handover handover,
      QueryMetrics metrics) {}

  private record Input(ConsumerRecord<byte[], byte[]> consumed, PartitionCursor cursor) {}

  private final TaskResources resources;
  private final OutputPartitioner partitioner;
  private final Map<TopicPartition, Long> positions;
  private final List<Input> inputs = new ArrayList<>();

  /** The records that were decoded. The stages identify a record by its index in this list. */
  private final List<Input> decoded = new ArrayList<>();

  /** The last record of each partition that has records in this batch. */
  private final Map<PartitionCursor, ConsumerRecord<byte[], byte[]>> lastRecords = new HashMap<>();

  QueryBatch(
      TaskResources resources,
      OutputPartitioner partitioner,
      OrderedReader.Polled polled,
      PartitionCursors cursors) {
    this.resources = resources;
    this.partitioner = partitioner;
    positions = polled.positions();
    PartitionCursor cursor = null;
    for (ConsumerRecord<byte[], byte[]> record : polled.records()) {
      if (cursor == null
          || cursor.partition.partition() != record.partition()
          || !cursor.partition.topic().equals(record.topic())) {
        cursor = cursors.of(new TopicPartition(record.topic(), record.partition()));
      }
      inputs.add(new Input(record, cursor));
      lastRecords.put(cursor, record);
    }
  }

  /** The topics that have records in this batch. */
  List<SourceTopic> topics() {
    return lastRecords.keySet().stream().map(cursor -> cursor.topic).distinct().toList();
  }

  void run() {
    List<SourceRecord> records = new ArrayList<>(inputs.size());
    BadRecordException undecodable = decode(records);
    resources.metrics.read.add(inputs.size());
    int filtered = StagedBatch.run(resources.stages, records, this);
    if (undecodable != null) {
      throw undecodable;
    }
    resources.metrics.filtered.add(filtered);
    lastRecords.forEach((cursor, record) -> cursor.lastRead = LastReadRecord.of(record));
  }

  @Override
  public SourceRecord finish(int index, SourceRecord result, boolean last) {
    Input source = decoded.get(index);
    String topic = partitioner.topic(result, source.cursor);
    return StagedBatch.withPosition(
        result,
        source.cursor.key,
        source.cursor.handOver(
            last ? after(source) : source.consumed.offset(), LastReadRecord.of(source.consumed)),
        topic,
        partitioner.partition(result, source.cursor, topic));
  }

  @Override
  public @Nullable BadRecordException reject(int index, BadRecordException cause) {
    return deadLetter(decoded.get(index), cause);
  }

  @Override
  public void handOver(List<SourceRecord> ready) {
    resources.deadLetters.flush();
    resources.metrics.written.add(ready.size());
    resources.handover.give(ready);
  }

  /**
   * The offset at which to resume after a record. For a partition's last record in the batch, it
   * also passes the transaction markers and aborted records that follow. Otherwise retention could
   * delete those in a quiet topic, and the next task would report lost records.
   */
  private long after(Input source) {
    return requireNonNull(lastRecords.get(source.cursor)).offset() == source.consumed.offset()
        ? requireNonNull(positions.get(source.cursor.partition))
        : source.consumed.offset() + 1;
  }

  /**
   * Decodes the records up to the first bad record that fails the task. Returns that failure, or
   * null.
   */
  private @Nullable BadRecordException decode(List<SourceRecord> into) {
    for (Input each : inputs) {
      try {
        into.add(resources.decoder.decode(each.consumed, each.cursor.partition));
        decoded.add(each);
      } catch (BadRecordException e) {
        BadRecordException failure = deadLetter(each, e);
        if (failure != null) {
          return failure;
        }
      }
    }
    return null;
  }

  /**
   * Sends a bad record to the dead-letter topic. If there is no such topic, returns the task's
   * failure instead.
   */
  private @Nullable BadRecordException deadLetter(Input bad, BadRecordException cause) {
    BadRecordException located =
        cause.at(RecordPosition.of(bad.cursor.partition, bad.consumed.offset()));
    resources.metrics.rejected.increment();
    if (resources.options.deadLetterTopic().isEmpty()) {
      return new BadRecordException(
          located.getMessage() + ". To go on past bad records, set " + StreamOptions.DEAD_LETTERS);
    }
    resources.deadLetters.send(bad.consumed, located);
    return null;
  }
}
