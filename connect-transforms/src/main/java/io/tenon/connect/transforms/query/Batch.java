package io.tenon.connect.transforms.query;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Position;
import io.tenon.connect.core.source.Handover;
import io.tenon.connect.core.source.StagedBatch;
import io.tenon.connect.core.stage.StageChain;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Takes one poll's records through the stages, and its bad ones to their topic. */
final class Batch implements StagedBatch.Source {
  /** What the batches of a task share. */
  record Parts(
      StreamOptions options,
      RecordDecoder decoder,
      StageChain<SourceRecord> stages,
      DeadLetterTopic deadLetters,
      Handover handover,
      QueryMetrics metrics) {}

  private record Taken(ConsumerRecord<byte[], byte[]> consumed, Cursor cursor) {}

  private final Parts parts;
  private final Placement placement;
  private final List<Taken> taken = new ArrayList<>();

  Batch(Parts parts, Placement placement) {
    this.parts = parts;
    this.placement = placement;
  }

  void run(ConsumerRecords<byte[], byte[]> polled, Cursors cursors) {
    List<SourceRecord> records = new ArrayList<>(polled.count());
    BadRecordException undecodable = null;
    for (Iterator<TopicPartition> partitions = polled.partitions().iterator();
        partitions.hasNext() && undecodable == null; ) {
      Cursor cursor = cursors.of(partitions.next());
      undecodable = decode(polled.records(cursor.partition), cursor, records);
    }
    parts.metrics.read.add(polled.count());
    int filtered = StagedBatch.run(parts.stages, records, this);
    if (undecodable != null) {
      throw undecodable;
    }
    parts.metrics.filtered.add(filtered);
  }

  @Override
  public SourceRecord finish(int index, SourceRecord result, boolean last) {
    Taken source = taken.get(index);
    String topic = placement.topic(result, source.cursor);
    return StagedBatch.placed(
        result,
        source.cursor.key,
        source.cursor.handOver(source.consumed.offset() + (last ? 1 : 0)),
        topic,
        placement.partition(result, source.cursor, topic));
  }

  @Override
  public @Nullable BadRecordException reject(int index, BadRecordException cause) {
    return deadLetter(taken.get(index), cause);
  }

  @Override
  public void handOver(List<SourceRecord> ready) {
    parts.deadLetters.settle();
    parts.metrics.written.add(ready.size());
    parts.handover.give(ready);
  }

  /** Stops at a record that fails the task, and returns its failure. */
  private @Nullable BadRecordException decode(
      List<ConsumerRecord<byte[], byte[]>> consumed, Cursor cursor, List<SourceRecord> into) {
    for (ConsumerRecord<byte[], byte[]> record : consumed) {
      try {
        into.add(parts.decoder.decode(record, cursor.partition));
        taken.add(new Taken(record, cursor));
      } catch (BadRecordException e) {
        BadRecordException failure = deadLetter(new Taken(record, cursor), e);
        if (failure != null) {
          return failure;
        }
      }
    }
    return null;
  }

  /** Returns the task's failure if there is no topic for bad records. */
  private @Nullable BadRecordException deadLetter(Taken bad, BadRecordException cause) {
    BadRecordException placed = cause.at(Position.of(bad.cursor.partition, bad.consumed.offset()));
    parts.metrics.rejected.increment();
    if (parts.options.deadLetterTopic().isEmpty()) {
      return new BadRecordException(
          placed.getMessage() + ". To go on past bad records, set " + StreamOptions.DEAD_LETTERS);
    }
    parts.deadLetters.send(bad.consumed, placed);
    return null;
  }
}
