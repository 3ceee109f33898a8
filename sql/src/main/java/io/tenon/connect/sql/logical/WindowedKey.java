package io.tenon.connect.sql.logical;

import java.util.List;

/**
 * The window in a key. Kafka Streams writes it after the key's own bytes: a start, or for a session
 * an end and then a start, each in eight bytes.
 *
 * @param sizeMs the size of each window, or 0 for sessions
 */
public record WindowedKey(long sizeMs) {
  public boolean isSession() {
    return sizeMs == 0;
  }

  /** Returns how many bytes the window adds to a key. */
  public int length() {
    return Long.BYTES * bounds().size();
  }

  /** Returns the indexes of the columns that tell two windows apart, as a key has them. */
  public List<Integer> bounds() {
    return isSession()
        ? List.of(RowField.WINDOWEND, RowField.WINDOWSTART)
        : List.of(RowField.WINDOWSTART);
  }
}
