package io.tenon.connect.core.changelog;

/** What becomes of the records that leave a chain of transforms and stages. */
public enum Destination {
  /** A topic, or another product's sink. */
  UNKNOWN,

  /** A sink to which a record is no state of a row, such as one that sums. */
  APPENDS,

  /** A sink that was told to leave deletes out. */
  SKIPS_DELETES,

  /** A sink that applies change events by key, and inserts plain records. */
  APPLIES_CHANGE_EVENTS,

  /** A sink that keeps one row for each key, whatever form its records have. */
  UPSERTS,

  /** As {@link #UPSERTS}, where a field that a record lacks keeps its stored value. */
  PATCHES;

  /** Whether a plain record stands for the row of its key. */
  boolean upserts() {
    return this == UPSERTS || this == PATCHES;
  }

  /** Whether a change event that is left out would leave a stale row in a table. */
  public boolean appliesChangelog() {
    return this == APPLIES_CHANGE_EVENTS || upserts();
  }
}
