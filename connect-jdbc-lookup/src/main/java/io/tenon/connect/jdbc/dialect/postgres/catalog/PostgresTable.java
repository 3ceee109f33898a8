package io.tenon.connect.jdbc.dialect.postgres.catalog;

import io.tenon.connect.core.table.Table;
import io.tenon.connect.jdbc.dialect.postgres.session.PostgresQuoting;
import io.tenon.connect.jdbc.dialect.postgres.type.PostgresType;
import java.util.BitSet;
import java.util.List;

/**
 * A table, with what only this dialect needs to know of it.
 *
 * @param types of each column
 * @param identityColumns the identity columns that no update may set
 * @param supportsCopy whether COPY into it does what INSERT would: not so with rules or row
 *     security
 * @param allowsStaging whether the user may create temporary tables, in a session of its own
 * @param hasChildren whether some rows are in tables that inherit from it, and so in no index of it
 */
public record PostgresTable(
    Table table,
    List<PostgresType> types,
    BitSet identityColumns,
    boolean supportsCopy,
    boolean allowsStaging,
    boolean hasChildren) {

  /** The quoted name of a column. */
  public String column(int column) {
    return PostgresQuoting.identifier(table.columns().get(column).name());
  }

  /** A condition that a column of the table, aliased {@code t}, equals an expression. */
  public String equality(int column, String expression) {
    // No operator takes a domain over an enum. The cast costs nothing, and an index still serves.
    PostgresType type = types.get(column);
    return "t." + column(column) + (type.isDomain() ? "::" + type.name() : "") + " = " + expression;
  }
}
