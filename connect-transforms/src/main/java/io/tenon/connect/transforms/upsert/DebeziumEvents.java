package io.tenon.connect.transforms.upsert;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.LogPosition;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.cdc.RowChange;
import java.util.List;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads Debezium's envelope. The record's key is the primary key, and a change of primary key
 * arrives as a delete and a create. The before image is therefore needed only if {@code key.fields}
 * names other columns.
 */
final class DebeziumEvents {
  private DebeziumEvents() {}

  static ChangeEvent read(ConnectRecord<?> record, @Nullable Object key, Object envelope) {
    Operation operation = Operation.of(envelope);
    if (!operation.isRowChange()) {
      return ChangeEvent.rowless(
          operation, operation == Operation.TRUNCATE ? "truncate" : "message");
    }
    Object after = operation.writesRow() ? Envelope.after(envelope) : null;
    BeforeImage image = BeforeImage.of(record, key, envelope);
    Object source = Envelope.source(envelope);
    return new ChangeEvent(
        operation,
        operation.code(),
        List.of(new RowChange(operation, Envelope.before(envelope), after, image)),
        List.of(),
        source,
        LogPosition.of(source),
        true);
  }
}
