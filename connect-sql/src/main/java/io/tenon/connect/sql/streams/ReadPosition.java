package io.tenon.connect.sql.streams;

/** How far one source partition has been polled and processed. Only the stream thread uses it. */
final class ReadPosition {
  static final long UNKNOWN = -1;

  /** The offsets after the last record that was processed, and after the last that was polled. */
  long processed = UNKNOWN;

  long polled = UNKNOWN;

  /** The consumer's position, which is past the markers of transactions too. */
  long fetched = UNKNOWN;

  /** Returns the offset before which every record has been processed. */
  long get() {
    return processed >= polled ? fetched : processed;
  }
}
