package io.tenon.connect.core.sink.replay;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.version.ReplayLog;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A record of an original topic, and what it asks of the tables. {@link RecordMapper} fills it. */
final class MappedRecord {
  final ConsumerRecord<byte[], byte[]> bytes;

  /** What the transforms and the stages have made of the record. */
  final List<BufferedRecord> results = new ArrayList<>(1);

  final List<TableChange> changes = new ArrayList<>(1);
  boolean truncates;
  @Nullable BigDecimal inLog;

  /** Why the record, or one of its results, is bad. */
  @Nullable BadRecordException failure;

  private @Nullable String id;

  MappedRecord(ConsumerRecord<byte[], byte[]> bytes) {
    this.bytes = bytes;
  }

  String id() {
    if (id == null) {
      id = DeadLetter.idOf(bytes);
    }
    return id;
  }

  TopicPartition partition() {
    return DeadLetter.partitionOf(bytes);
  }

  Place place() {
    return new Place(bytes.partition(), bytes.offset(), bytes.timestamp(), inLog);
  }

  String position() {
    return DeadLetter.positionOf(bytes);
  }

  /** The record's key in Kafka, as a value that can be compared. */
  Optional<ByteBuffer> kafkaKey() {
    return Optional.ofNullable(bytes.key()).map(ByteBuffer::wrap);
  }

  ReplayLog.Replayed entryFor(Table table) {
    return new ReplayLog.Replayed(table, id(), position());
  }

  void fail(BadRecordException cause) {
    if (failure == null) {
      failure = cause;
    }
  }
}
