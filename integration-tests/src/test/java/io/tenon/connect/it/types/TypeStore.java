package io.tenon.connect.it.types;

import java.util.List;
import java.util.Map;

/** A database that holds the values, as their source or as a sink's target. */
interface TypeStore {
  void execute(String sql);

  /** Returns each row as text, with {@code |} between the values and {@code null} for a null. */
  List<String> rows(String sql);

  /** Returns the statement that creates a table with the key {@code id} and these definitions. */
  String create(String table, List<String> columns);

  /** Returns a query for {@code id} and the column's value as exact text. */
  String select(String table, String column, String type);

  /** Returns the type of a column that a sink has created. */
  String typeOf(String table, String column);

  /** Points the configuration of a JDBC sink at this database. */
  Map<String, String> sink(Map<String, String> config);
}
