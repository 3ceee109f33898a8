package io.tenon.connect.core.cdc;

import io.tenon.connect.core.record.Records;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;

/**
 * Tells whether an unwrapped row came from Debezium. This matters because only Debezium's
 * schemaless rows hold decimals as base64 and times as numbers with no unit.
 *
 * <p>ToUpsert marks the rows of Maxwell and Canal as not Debezium's. The mark is a header, because
 * headers survive every later step. It never leaves the Tenon connector that set it.
 */
public final class RowOrigin {
  private static final String HEADER = "__tenon.not.debezium";
  private static final String DEBEZIUM_HEADER = "__debezium.context.connectorName";

  private RowOrigin() {}

  /**
   * Returns whether the record has a trace of Debezium that outlasts unwrapping. Debezium gives key
   * schemas names that end in {@code .Key}, and its newer releases add headers.
   */
  public static boolean hasDebeziumMetadata(ConnectRecord<?> record) {
    Schema key = record.keySchema();
    return (key != null && String.valueOf(key.name()).endsWith(".Key"))
        || record.headers().lastWithName(DEBEZIUM_HEADER) != null;
  }

  public static <R extends ConnectRecord<R>> R markNotDebezium(R record) {
    return Records.withHeaders(record, record.headers().duplicate().addBoolean(HEADER, true));
  }

  public static boolean isNotDebezium(ConnectRecord<?> record) {
    return !record.headers().isEmpty() && record.headers().lastWithName(HEADER) != null;
  }

  public static <R extends ConnectRecord<R>> R unmark(R record) {
    return isNotDebezium(record)
        ? Records.withHeaders(record, record.headers().duplicate().remove(HEADER))
        : record;
  }
}
