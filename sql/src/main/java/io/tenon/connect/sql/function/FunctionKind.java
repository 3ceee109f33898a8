package io.tenon.connect.sql.function;

/** How many results a function gives for one row. */
public enum FunctionKind {
  /** The function gives one value. */
  SCALAR,
  /** The function gives an array, and the select list is evaluated once for each element. */
  TABLE
}
