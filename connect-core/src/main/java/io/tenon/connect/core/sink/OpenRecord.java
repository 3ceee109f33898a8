package io.tenon.connect.core.sink;

/**
 * A record that is neither durable nor dead-lettered, so that no commit may pass it.
 *
 * @param version the one that {@link io.tenon.connect.core.offset.RecordVersions} gave it, or -1
 */
record OpenRecord(long offset, long version) {
  static OpenRecord earlier(OpenRecord a, OpenRecord b) {
    return a.offset <= b.offset ? a : b;
  }
}
