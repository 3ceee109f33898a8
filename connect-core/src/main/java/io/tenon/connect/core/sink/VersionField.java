package io.tenon.connect.core.sink;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.FieldPath;
import io.tenon.connect.core.record.LogPosition;
import io.tenon.connect.core.value.Rows;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code version.field}. In a change event, a path that starts with {@code source} or {@code
 * after} is read from the envelope, and any other from the row. For one thread.
 */
final class VersionField {
  private static final String SOURCE = "source";
  private static final String AFTER = Envelope.AFTER + ".";

  private final String text;
  private final FieldPath path;
  private final FieldPath pathInRow;
  private final boolean inSource;
  private final boolean inEnvelope;

  VersionField(String text) {
    this.text = text;
    String lower = text.toLowerCase(Locale.ROOT);
    inSource = (lower + ".").startsWith(SOURCE + ".");
    inEnvelope = inSource || lower.startsWith(AFTER);
    path = FieldPath.parse(text);
    pathInRow = lower.startsWith(AFTER) ? FieldPath.parse(text.substring(AFTER.length())) : path;
  }

  /** The topic holds change events, so a tombstone only repeats the delete before it. */
  boolean skipsTombstones() {
    return inEnvelope;
  }

  boolean isOutsideRow() {
    return inSource || isOutsideValue(text);
  }

  /** Whether even a tombstone can have it. */
  static boolean isOutsideValue(String path) {
    return path.matches("(?i)key|(key|header)\\..*");
  }

  /** The row is the one that a change event holds, or else the value. */
  SchemaAndValue read(SinkRecord record, @Nullable Object row) {
    Object value = record.value();
    boolean enveloped = !inSource && Envelope.kindOf(value) != Envelope.Kind.PLAIN;
    SchemaAndValue version =
        enveloped
            ? pathInRow.read(record, requireNonNullElse(row, Map.of()))
            : path.read(record, requireNonNullElse(value, Map.of()));
    if (text.equalsIgnoreCase(SOURCE) && Rows.isRow(version.value())) {
      version = new SchemaAndValue(null, LogPosition.of(version.value()));
    }
    if (version.value() == null) {
      throw new BadRecordException(
          "the record has nothing at version.field="
              + text
              + (value == null
                  ? ". A tombstone's version can only be in its key or a header; for change events,"
                      + " start the path with source or after"
                  : ""));
    }
    return version;
  }
}
