package io.tenon.connect.core.sink.evolution;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.PackedValues;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.config.SinkOptions;
import org.jspecify.annotations.Nullable;

/** Reads single fields of a change event's row, as they are and as they were before the event. */
record RowValues(BufferedRecord record, SinkOptions options) {
  boolean has(String field) {
    return record.row != null && record.row.names.contains(field);
  }

  /** The encoder keeps an update's former values only for a sink that upserts and deletes. */
  boolean knowsFormer(String field) {
    return has(field)
        && record.image() == BeforeImage.WHOLE
        && options.deletes()
        && options.insertMode() == SinkOptions.InsertMode.UPSERT;
  }

  @Nullable Object current(String field) {
    return valueAt(requireNonNull(record.row).names.indexOf(field));
  }

  @Nullable Object former(String field) {
    RecordSchema changed = record.changed();
    int index = changed == null ? -1 : changed.names.indexOf(field);
    return index < 0 ? current(field) : valueAt(requireNonNull(record.row).names.size() + index);
  }

  private @Nullable Object valueAt(int indexAfterKey) {
    PackedValues.Reader values = record.values();
    for (int i = 0; i < record.key.schemas.size() + indexAfterKey; i++) {
      values.next();
    }
    return values.next();
  }
}
