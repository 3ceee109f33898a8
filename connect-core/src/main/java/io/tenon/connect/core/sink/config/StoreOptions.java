package io.tenon.connect.core.sink.config;

/**
 * The options and rules that depend on the kind of store: {@link RowOptions} for a database that
 * changes rows in place, and {@link AppendOptions} for one that only appends rows.
 */
public sealed interface StoreOptions permits RowOptions, AppendOptions {
  /** How a write combines with the stored row. */
  RowOptions rows();

  /** The column for {@code version.field} in a table that the sink creates. */
  String versionColumn();

  /** Whether a delete is written as a further row, which needs a version like any other row. */
  boolean deletesByAppending();

  /** Whether a value that is a string is parsed as JSON. */
  boolean parsesJsonText();
}
