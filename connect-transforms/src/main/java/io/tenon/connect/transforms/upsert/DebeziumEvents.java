package io.tenon.connect.transforms.upsert;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.LogPosition;
import io.tenon.connect.core.value.Rows;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Debezium's envelope. Its record's key is the primary key, and a new primary key comes as a delete
 * and a create, so only other key fields need {@code before}.
 */
final class DebeziumEvents {
  private DebeziumEvents() {}

  static ChangeEvent read(Object value, Envelope.Kind kind) {
    String letter = String.valueOf(Rows.get(value, Envelope.OP)).toLowerCase(Locale.ROOT);
    ChangeEvent.Operation operation =
        Stream.of(ChangeEvent.Operation.values())
            .filter(known -> known.letter.equals(letter))
            .findAny()
            .orElseThrow();
    if (!operation.hasRows()) {
      return ChangeEvent.rowless(operation, letter.equals("t") ? "truncate" : "message");
    }
    Object given = Rows.get(value, Envelope.BEFORE);
    Object before = Rows.isRow(given) ? given : null;
    Object row =
        kind == Envelope.Kind.WRITE ? Envelope.after(value) : requireNonNullElse(before, Map.of());
    Object source = Rows.get(value, Envelope.SOURCE);
    return new ChangeEvent(
        operation,
        letter,
        List.of(new ChangeEvent.RowChange(row, before)),
        List.of(),
        source,
        LogPosition.of(source));
  }
}
