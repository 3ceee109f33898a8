package io.tenon.connect.transforms.lookup.table;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.transforms.format.FormatReader;
import io.tenon.connect.transforms.lookup.config.TopicTableOptions;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;

/** Decodes a table's records with its converters. For use by one thread. */
public final class RowDecoder {
  private static final String KEY = "key";
  private static final String VALUE = "value";

  private final TopicTableOptions options;
  private final FormatReader keys;
  private final FormatReader values;

  public RowDecoder(TopicTableOptions options) {
    this.options = options;
    keys = options.keys().reader();
    values = options.values().reader();
  }

  public RecordColumns key(StoredRow row) {
    if (options.keys().name() == MessageFormat.NONE) {
      return new RecordColumns(KEY, null, Map.of());
    }
    SchemaAndValue key = keys.read(options.topic(), row.headers(), row.key());
    return new RecordColumns(KEY, key.schema(), key.value());
  }

  /** Decodes the value. A change event gives its new row, and a delete gives null data. */
  public RecordColumns value(StoredRow row) {
    SchemaAndValue value = values.read(options.topic(), row.headers(), row.value());
    Operation operation = Envelope.operationOf(value.value());
    SchemaAndValue content =
        operation == null
            ? value
            : switch (operation) {
              case CREATE, READ, UPDATE -> Records.row(Envelope.after(value.value()));
              case DELETE -> SchemaAndValue.NULL;
              case TRUNCATE, MESSAGE ->
                  throw new BadRecordException(
                      "the change event is a truncate or a message, and names no row");
            };
    return new RecordColumns(VALUE, content.schema(), content.value());
  }

  /** The key's columns, as far as the options of its format declare them. */
  RecordColumns declaredKey() {
    return new RecordColumns(KEY, options.keys().declared(), null);
  }

  RecordColumns declaredValue() {
    Schema declared = options.values().declared();
    Schema row = Envelope.declaredRowSchema(declared);
    return new RecordColumns(VALUE, row == null ? declared : row, null);
  }
}
