package io.tenon.connect.sql.format;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.format.KeyWindow;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.logical.WindowedKey;
import org.jspecify.annotations.Nullable;

/** Moves the window at the end of a key to and from the bounds in a row. */
final class WindowedKeys {
  private WindowedKeys() {}

  static byte[] append(WindowedKey window, byte[] key, @Nullable Object[] row) {
    return window
        .layout()
        .append(
            key,
            (Long) requireNonNull(row[RowField.WINDOWSTART]),
            window.isSession() ? (Long) requireNonNull(row[RowField.WINDOWEND]) : 0);
  }

  /** Puts the window's bounds in the row, and returns the record with the rest of its key. */
  static TopicRecord split(WindowedKey window, TopicRecord record, @Nullable Object[] row) {
    byte[] key = record.key();
    if (key == null) {
      return record;
    }
    KeyWindow layout = window.layout();
    byte[] own = layout.strip(key);
    row[RowField.WINDOWSTART] = layout.start(key);
    row[RowField.WINDOWEND] = layout.end(key);
    return record.with(own, record.value());
  }
}
