package io.tenon.connect.core.store;

import org.jspecify.annotations.Nullable;

/**
 * A write-ahead record of an insert: a range of offsets that is fixed and stored before its rows
 * are sent. All of the stream's records before the range are in the table.
 *
 * @param sequence one more than that of the stream's previous intent
 * @param timestamp no record up to {@code last} has a later timestamp
 * @param lastTimestamp the timestamp of the record at {@code last}
 * @param token the token of the one {@link FencedInsert} that may act on the range
 * @param metadata what the store needs in order to find out later whether the range was stored
 * @param done whether the range is known to be in the table
 */
public record InsertIntent(
    Stream stream,
    long sequence,
    long first,
    long last,
    long timestamp,
    long lastTimestamp,
    String token,
    String metadata,
    boolean done) {
  /** The records of one consumed partition that go to one table. */
  public record Stream(String topic, int partition, String table) {}

  /** An open intent that is to follow {@code previous}, which is null for a stream's first. */
  public record Claim(@Nullable InsertIntent previous, InsertIntent intent) {}

  public InsertIntent finished() {
    return new InsertIntent(
        stream, sequence, first, last, timestamp, lastTimestamp, token, metadata, true);
  }

  /** The intent that resets the stream, so that all its records count as new again. */
  public InsertIntent reset() {
    return new InsertIntent(stream, sequence + 1, 0, -1, 0, -1, "", "", true);
  }
}
