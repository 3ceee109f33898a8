package io.tenon.connect.transforms.lookup;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.Records;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.storage.Converter;

/** Reads a table's records with its converters. For one thread. */
final class RowDecoder {
  private static final String KEY = "key";
  private static final String VALUE = "value";

  private final TableOptions options;
  private final Converter keys;
  private final Converter values;

  RowDecoder(TableOptions options) {
    this.options = options;
    keys = options.keys().reader();
    values = options.values().reader();
  }

  Side key(StoredRow row) {
    SchemaAndValue key = keys.toConnectData(options.topic(), row.headers(), row.key());
    return new Side(KEY, key.schema(), key.value());
  }

  /** Its data is null if the record deletes its row. Of a change event, it is the row inside. */
  Side value(StoredRow row) {
    SchemaAndValue value = values.toConnectData(options.topic(), row.headers(), row.value());
    SchemaAndValue content =
        switch (Envelope.kindOf(value.value())) {
          case PLAIN -> value;
          case WRITE -> Records.row(Envelope.after(value.value()));
          case DELETE -> SchemaAndValue.NULL;
          case OTHER ->
              throw new BadRecordException(
                  "the change event is a truncate or a message, and names no row");
        };
    return new Side(VALUE, content.schema(), content.value());
  }

  /** The key's columns, as far as its format's options tell them. */
  Side declaredKey() {
    return new Side(KEY, options.keys().declared(), null);
  }

  Side declaredValue() {
    Schema declared = options.values().declared();
    Field after =
        declared != null
                && declared.type() == Schema.Type.STRUCT
                && declared.field(Envelope.OP) != null
            ? declared.field(Envelope.AFTER)
            : null;
    return new Side(
        VALUE,
        after != null && after.schema().type() == Schema.Type.STRUCT ? after.schema() : declared,
        null);
  }
}
