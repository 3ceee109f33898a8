package io.tenon.connect.transforms.query;

import io.tenon.connect.core.record.ConsumedRecord;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record on its way through the stages. When any transform changes the key, the record loses its
 * partition, so that the new key decides it. Kafka's own transforms would keep the old partition.
 */
final class QueryRecord extends SourceRecord implements ConsumedRecord {
  private final TopicPartition origin;
  private final long originOffset;

  QueryRecord(
      TopicPartition origin,
      long originOffset,
      String topic,
      @Nullable Integer partition,
      SchemaAndValue key,
      SchemaAndValue value,
      @Nullable Long timestamp,
      Iterable<Header> headers) {
    super(
        Map.of(),
        Map.of(),
        topic,
        partition,
        key.schema(),
        key.value(),
        value.schema(),
        value.value(),
        timestamp,
        headers);
    this.origin = origin;
    this.originOffset = originOffset;
  }

  @Override
  public TopicPartition origin() {
    return origin;
  }

  @Override
  public long originOffset() {
    return originOffset;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // An equal key may have other bytes.
  public SourceRecord newRecord(
      String topic,
      @Nullable Integer partition,
      @Nullable Schema keySchema,
      @Nullable Object key,
      @Nullable Schema valueSchema,
      @Nullable Object value,
      @Nullable Long timestamp,
      Iterable<Header> headers) {
    boolean moves = key != key() && Objects.equals(partition, kafkaPartition());
    return new QueryRecord(
        origin,
        originOffset,
        topic,
        moves ? null : partition,
        new SchemaAndValue(keySchema, key),
        new SchemaAndValue(valueSchema, value),
        timestamp,
        headers);
  }
}
