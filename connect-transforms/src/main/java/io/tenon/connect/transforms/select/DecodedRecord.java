package io.tenon.connect.transforms.select;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.transforms.format.RawData;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * A record whose key and value have been parsed, if a format is configured for them.
 *
 * @param value the whole value, which may be a change event
 * @param operation null unless the value is a change event
 * @param context holds the row of a plain record, an insert or an update, and otherwise no row
 */
record DecodedRecord(
    SchemaAndValue key,
    SchemaAndValue value,
    @Nullable Operation operation,
    EvaluationContext context) {
  static DecodedRecord of(ConnectRecord<?> record, RawData raw) {
    SchemaAndValue key = raw.key(record);
    SchemaAndValue value = raw.value(record);
    Operation operation = Envelope.operationOf(value.value());
    boolean writesRow = operation != null && operation.writesRow();
    SchemaAndValue row = SchemaAndValue.NULL;
    if (writesRow) {
      row = Records.row(Envelope.after(value.value()));
    } else if (operation == null && value.value() != null) {
      row = value;
    }
    EvaluationContext context = new EvaluationContext(record, key, row).inChangeEvent(writesRow);
    return new DecodedRecord(key, value, operation, context);
  }

  /** Returns the row of a plain record, or the new row of a change event that has one. */
  Object row() {
    return operation == null ? value.value() : Envelope.after(value.value());
  }

  boolean isTombstone() {
    return value.value() == null;
  }

  @SuppressWarnings("ReferenceEquality") // Only the same object is known to be unchanged.
  boolean isWholeValue(Object row) {
    return row == value.value();
  }

  boolean hasRow() {
    return operation == null ? !isTombstone() : operation.writesRow();
  }

  /** Returns whether the record is a change event that names no row, such as a truncate. */
  boolean isRowlessEvent() {
    return operation != null && !operation.isRowChange();
  }
}
