package io.tenon.connect.transforms.query;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Position;
import io.tenon.connect.core.source.Handover;
import io.tenon.connect.core.stage.Results;
import io.tenon.connect.core.stage.StageChain;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Takes one poll's records through the stages and hands the results over. All that a record becomes
 * goes in one hand-over, so that a transaction holds all of it or none.
 */
final class Batch implements Results<SourceRecord> {
  private static final int MAX_RESULTS_OF_A_RECORD = 1_000_000;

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
  private final List<SourceRecord> ofCurrent = new ArrayList<>();
  private List<SourceRecord> ready = new ArrayList<>();
  private int current = -1;
  private int lastRejected = -1;
  private int answered;

  /** A bad record with nowhere to go. What came before it is still handed over. */
  private @Nullable BadRecordException fatal;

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
    parts.stages.applyAll(records, this);
    moveTo(records.size());
    handOver();
    if (fatal != null || undecodable != null) {
      throw requireNonNullElse(fatal, undecodable);
    }
    parts.metrics.filtered.add(records.size() - answered);
  }

  @Override
  public void add(int index, SourceRecord result) {
    moveTo(index);
    if (fatal == null) {
      ofCurrent.add(result);
    }
    if (ofCurrent.size() > MAX_RESULTS_OF_A_RECORD) {
      ofCurrent.clear();
      fatal =
          new BadRecordException(
              Position.of(result)
                  + ": the stages make more than "
                  + MAX_RESULTS_OF_A_RECORD
                  + " records of it");
    }
  }

  @Override
  public void reject(int index, BadRecordException cause) {
    moveTo(index);
    if (fatal == null && index != lastRejected) {
      lastRejected = index;
      fatal = deadLetter(taken.get(index), cause);
    }
    if (fatal != null) {
      ofCurrent.clear();
    }
  }

  /**
   * Each hand-over may cost a transaction, so results wait for their batch's end, or until it is
   * full.
   */
  @Override
  public void flush() {}

  private void handOver() {
    parts.deadLetters.settle();
    parts.metrics.written.add(ready.size());
    parts.handover.give(ready);
    ready = new ArrayList<>();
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

  /** Only a record's last result carries the offset past it, so a crash repeats and never skips. */
  private void moveTo(int index) {
    if (index == current) {
      return;
    }
    for (int i = 0; i < ofCurrent.size(); i++) {
      Taken source = taken.get(current);
      SourceRecord result = ofCurrent.get(i);
      String topic = placement.topic(result, source.cursor);
      ready.add(
          new SourceRecord(
              source.cursor.key,
              source.cursor.handOver(
                  source.consumed.offset() + (i == ofCurrent.size() - 1 ? 1 : 0)),
              topic,
              placement.partition(result, source.cursor, topic),
              result.keySchema(),
              result.key(),
              result.valueSchema(),
              result.value(),
              result.timestamp(),
              result.headers()));
    }
    ofCurrent.clear();
    current = index;
    answered += index < taken.size() ? 1 : 0;
    if (ready.size() >= StageChain.BATCH) {
      handOver();
    }
  }
}
