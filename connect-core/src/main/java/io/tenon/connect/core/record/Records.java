package io.tenon.connect.core.record;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Headers;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Copies a record with some parts replaced. The copy keeps the timestamp and the source position,
 * and by default the headers.
 */
public final class Records {
  private static final Pattern TOPIC_NAME = Pattern.compile("(?!\\.\\.?$)[\\w.-]{1,249}");

  private Records() {}

  /** The value is a Struct, a map, or null for a tombstone. */
  public static <R extends ConnectRecord<R>> R withValue(R record, @Nullable Object value) {
    return with(record, record.topic(), null, row(value));
  }

  /**
   * Copies a record with a new topic, key and value. If a source record gets a new key or topic,
   * the producer chooses its partition.
   *
   * @param key null to keep the record's key
   */
  public static <R extends ConnectRecord<R>> R with(
      R record, String topic, @Nullable SchemaAndValue key, SchemaAndValue value) {
    boolean moves =
        !(record instanceof SinkRecord) && (key != null || !Objects.equals(topic, record.topic()));
    return record.newRecord(
        topic,
        moves ? null : record.kafkaPartition(),
        key == null ? record.keySchema() : key.schema(),
        key == null ? record.key() : key.value(),
        value.schema(),
        value.value(),
        record.timestamp());
  }

  public static <R extends ConnectRecord<R>> R withHeaders(R record, Headers headers) {
    return record.newRecord(
        record.topic(),
        record.kafkaPartition(),
        record.keySchema(),
        record.key(),
        record.valueSchema(),
        record.value(),
        record.timestamp(),
        headers);
  }

  /** Pairs a Struct with its schema, and any other value with no schema. */
  public static SchemaAndValue row(@Nullable Object value) {
    return new SchemaAndValue(value instanceof Struct struct ? struct.schema() : null, value);
  }

  /**
   * Returns the topic name that an option computed from a record. A name that brokers would refuse
   * makes a bad record.
   */
  public static String topicName(@Nullable Object name, String option) {
    if (name instanceof String topic && isTopicName(topic)) {
      return topic;
    }
    throw new BadRecordException(
        option
            + " gives null, or no topic's name: that has 1 to 249 ASCII letters, digits, dots,"
            + " hyphens and underscores");
  }

  public static boolean isTopicName(String name) {
    return TOPIC_NAME.matcher(name).matches();
  }
}
