package io.tenon.connect.core.changelog;

/** How the records that leave a chain of transforms and stages are applied. */
public enum Destination {
  /** A topic, or another product's sink. */
  UNKNOWN,

  /**
   * A sink that does not treat a record as the state of a row, such as a sink that only inserts or
   * that sums.
   */
  APPENDS,

  /** A sink that is configured to skip deletes. */
  SKIPS_DELETES,

  /** A sink that applies change events by key, and inserts plain records. */
  APPLIES_CHANGE_EVENTS,

  /** A sink that keeps one row for each key, from change events and plain records alike. */
  UPSERTS,

  /** Like {@link #UPSERTS}, but a column keeps its stored value if the record lacks that field. */
  PATCHES;

  /** Returns whether the sink applies or skips Debezium's truncate event. */
  public boolean takesTruncates() {
    return appliesChangelog() || this == SKIPS_DELETES;
  }

  /** Returns whether the sink upserts plain records. */
  boolean upserts() {
    return this == UPSERTS || this == PATCHES;
  }

  /**
   * Returns whether the sink applies change events by key, so that dropping an event would leave a
   * stale row.
   */
  public boolean appliesChangelog() {
    return this == APPLIES_CHANGE_EVENTS || upserts();
  }
}
