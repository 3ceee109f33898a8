package io.tenon.connect.transforms.upsert;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.LogPosition;
import io.tenon.connect.core.value.Rows;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's envelope. Its record's key is the primary key, and a new primary key comes as a delete
 * and a create, so only other key fields need {@code before}.
 */
final class DebeziumEvents {
  private DebeziumEvents() {}

  static ChangeEvent read(
      Object value, Envelope.Kind kind, @Nullable Object key, List<String> keyFields) {
    String letter = String.valueOf(Rows.get(value, Envelope.OP)).toLowerCase(Locale.ROOT);
    ChangeEvent.Operation operation =
        Stream.of(ChangeEvent.Operation.values())
            .filter(known -> known.letter.equals(letter))
            .findAny()
            .orElseThrow();
    if (!operation.hasRows()) {
      return ChangeEvent.rowless(operation, letter.equals("t") ? "truncate" : "message");
    }
    boolean needsBefore =
        (operation == ChangeEvent.Operation.UPDATE || operation == ChangeEvent.Operation.DELETE)
            && !Rows.hasAll(key, keyFields);
    Object before = needsBefore ? fullBefore(value, key, keyFields) : null;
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

  /**
   * Unless the source logs whole rows, {@code before} is null or has placeholders beside the key.
   */
  private static Object fullBefore(Object value, @Nullable Object key, List<String> keyFields) {
    Object before = Rows.get(value, Envelope.BEFORE);
    List<String> own = Rows.names(key);
    if (before == null
        || keyFields.stream().anyMatch(name -> !own.contains(name) && mayBePlaceholder(value, name))
        || Rows.names(before).stream()
            .allMatch(
                name -> own.contains(name) || Envelope.isPlaceholder(Rows.get(before, name)))) {
      throw new BadRecordException(
          "the event lacks, or has only a zero or an empty text for, the former values of "
              + UpsertOptions.KEY_FIELDS
              + "; set REPLICA IDENTITY FULL on the source table");
    }
    return before;
  }

  /** A zero or an empty text cannot be told from one, unless the row still has it. */
  private static boolean mayBePlaceholder(Object event, String name) {
    Object former = Rows.find(Rows.get(event, Envelope.BEFORE), name).value();
    return Envelope.isPlaceholder(former)
        && !Objects.deepEquals(former, Rows.find(Rows.get(event, Envelope.AFTER), name).value());
  }
}
