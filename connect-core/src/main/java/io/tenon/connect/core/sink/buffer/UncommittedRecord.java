package io.tenon.connect.core.sink.buffer;

/**
 * A record that is neither durable nor dead-lettered, so that no commit may pass it.
 *
 * @param version the record's version from {@link io.tenon.connect.core.offset.RecordVersions}, or
 *     -1
 */
public record UncommittedRecord(long offset, long version) {
  public static UncommittedRecord earlier(UncommittedRecord a, UncommittedRecord b) {
    return a.offset <= b.offset ? a : b;
  }
}
