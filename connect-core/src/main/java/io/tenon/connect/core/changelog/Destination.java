package io.tenon.connect.core.changelog;

/** What becomes of the records that leave a chain of transforms and stages. */
public enum Destination {
  /** A topic, another product's sink, or a sink that neither applies nor skips each delete. */
  UNKNOWN,

  /** A sink that was told to leave deletes out. */
  SKIPS_DELETES,

  /** A sink that applies change events by key, and inserts plain records. */
  APPLIES_EVENTS,

  /** A sink that keeps one row for each key, whatever form its records have. */
  UPSERTS;

  /** Whether a change event that is left out would leave a stale row in a table. */
  public boolean keepsRows() {
    return this == APPLIES_EVENTS || this == UPSERTS;
  }
}
