package io.tenon.connect.jdbc.dialect.postgres.catalog;

import io.tenon.connect.core.table.Table;
import io.tenon.connect.jdbc.dialect.postgres.session.PostgresQuoting;
import io.tenon.connect.jdbc.dialect.postgres.type.PostgresType;
import java.util.BitSet;
import java.util.List;

/**
 * A table, with the details that only this dialect needs.
 *
 * @param types the type of each column
 * @param comments the comment of each column, or an empty text
 * @param identityColumns the GENERATED ALWAYS identity columns, which no update may set
 * @param supportsCopy whether COPY into the table has the same effect as INSERT. That is false with
 *     rules or row security
 * @param allowsStaging whether staging tables can be used: the user may create temporary tables,
 *     and the session is not pooled
 * @param hasChildren whether other tables inherit from this one. Their rows are in none of this
 *     table's indexes
 * @param supportsOnConflict false for a view whose triggers write its rows
 */
public record PostgresTable(
    Table table,
    List<PostgresType> types,
    List<String> comments,
    BitSet identityColumns,
    boolean supportsCopy,
    boolean allowsStaging,
    boolean hasChildren,
    boolean supportsOnConflict) {

  /** The quoted name of a column. */
  public String column(int column) {
    return PostgresQuoting.identifier(table.columns().get(column).name());
  }

  /** A condition that a column of the table, aliased {@code t}, equals an expression. */
  public String equality(int column, String expression) {
    // No operator accepts a domain over an enum, so a domain is cast to its base type. The cast
    // costs nothing, and an index can still be used.
    PostgresType type = types.get(column);
    return "t." + column(column) + (type.isDomain() ? "::" + type.name() : "") + " = " + expression;
  }
}
