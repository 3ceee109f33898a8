package io.tenon.connect.core.table;

/**
 * How a column's stored value and a new value are combined. All functions but {@link #LAST} ignore
 * a new null.
 */
public enum MergeFunction {
  LAST,
  LAST_NON_NULL,
  FIRST,
  SUM,
  /** A sum, to which each record adds one. */
  COUNT,
  MIN,
  MAX;

  /** Whether a repeated record would change the result. */
  public boolean adds() {
    return this == SUM || this == COUNT;
  }
}
