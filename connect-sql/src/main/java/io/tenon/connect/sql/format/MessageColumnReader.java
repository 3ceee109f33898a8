package io.tenon.connect.sql.format;

import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/** Reads some of a row's columns from a message. */
final class MessageColumnReader {
  private final Converter converter;
  private final int[] columns;

  MessageColumnReader(Converter converter, int[] columns) {
    this.converter = converter;
    this.columns = columns;
  }

  /** Returns false, and fills no column, if the message says null. */
  boolean read(TopicRecord record, byte[] message, @Nullable Object[] row) {
    Struct struct = parse(record, message);
    if (struct != null) {
      copy(struct, row);
    }
    return struct != null;
  }

  @Nullable Struct parse(TopicRecord record, byte[] message) {
    return (Struct) converter.toConnectData(record.topic(), record.headers(), message).value();
  }

  void copy(Struct struct, @Nullable Object[] row) {
    List<Field> fields = struct.schema().fields();
    for (int i = 0; i < columns.length; i++) {
      row[columns[i]] = struct.get(fields.get(i));
    }
  }
}
