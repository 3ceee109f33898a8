package io.tenon.connect.core.sink.buffer;

/**
 * A record that is neither durable nor dead-lettered, so that no commit may pass it.
 *
 * @param version the one that {@link io.tenon.connect.core.offset.RecordVersions} gave it, or -1
 */
public record UncommittedRecord(long offset, long version) {
  public static UncommittedRecord earlier(UncommittedRecord a, UncommittedRecord b) {
    return a.offset <= b.offset ? a : b;
  }
}
