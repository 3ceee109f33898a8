package io.tenon.connect.sql.logical;

import io.tenon.connect.core.format.KeyWindow;
import java.util.List;

/**
 * The window in the keys of a stream or a table.
 *
 * @param sizeMs the size of each window, or 0 for sessions
 */
public record WindowedKey(long sizeMs) {
  public boolean isSession() {
    return sizeMs == 0;
  }

  /** Returns how many bytes the window adds to a key. */
  public int length() {
    return layout().length();
  }

  public KeyWindow layout() {
    return new KeyWindow(isSession(), sizeMs);
  }

  /** Returns the indexes of the columns that tell two windows apart, as a key has them. */
  public List<Integer> bounds() {
    return isSession()
        ? List.of(RowField.WINDOWEND, RowField.WINDOWSTART)
        : List.of(RowField.WINDOWSTART);
  }
}
