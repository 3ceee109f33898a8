package io.tenon.connect.transforms.select;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.transforms.format.RawData;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.SchemaAndValue;

/**
 * A record whose key and value have been parsed, if a format is configured for them.
 *
 * @param value the whole value, which may be a change event
 * @param context holds the row of a plain record, an insert or an update, and otherwise no row
 */
record DecodedRecord(
    SchemaAndValue key, SchemaAndValue value, Envelope.Kind kind, EvaluationContext context) {
  static DecodedRecord of(ConnectRecord<?> record, RawData raw) {
    SchemaAndValue key = raw.key(record);
    SchemaAndValue value = raw.value(record);
    Envelope.Kind kind =
        value.value() == null ? Envelope.Kind.DELETE : Envelope.kindOf(value.value());
    SchemaAndValue row =
        switch (kind) {
          case PLAIN -> value;
          case WRITE -> Records.row(Envelope.after(value.value()));
          case DELETE, OTHER -> SchemaAndValue.NULL;
        };
    EvaluationContext context =
        new EvaluationContext(record, key, row).inChangeEvent(kind == Envelope.Kind.WRITE);
    return new DecodedRecord(key, value, kind, context);
  }

  /** Returns the row of a plain record, an insert or an update. */
  Object row() {
    return kind == Envelope.Kind.WRITE ? Envelope.after(value.value()) : value.value();
  }

  boolean isTombstone() {
    return value.value() == null;
  }

  @SuppressWarnings("ReferenceEquality") // Only the same object is known to be unchanged.
  boolean isWholeValue(Object row) {
    return row == value.value();
  }

  boolean hasRow() {
    return kind == Envelope.Kind.PLAIN || kind == Envelope.Kind.WRITE;
  }
}
