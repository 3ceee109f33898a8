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

/** Makes one record of another. Its headers, its timestamp and its place in the source stay. */
public final class Records {
  private static final Pattern TOPIC_NAME = Pattern.compile("(?!\\.\\.?$)[\\w.-]{1,249}");

  private Records() {}

  /** The value is a Struct, a map, or null for a tombstone. */
  public static <R extends ConnectRecord<R>> R withValue(R record, @Nullable Object value) {
    return with(record, record.topic(), null, row(value));
  }

  /**
   * A source's record with a new key or topic leaves its partition to the producer.
   *
   * @param key null to keep the record's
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

  /** A Struct with its schema, or anything else with none. */
  public static SchemaAndValue row(@Nullable Object value) {
    return new SchemaAndValue(value instanceof Struct struct ? struct.schema() : null, value);
  }

  /** Refuses a topic that an option has made of a record's values, if no broker would take it. */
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
