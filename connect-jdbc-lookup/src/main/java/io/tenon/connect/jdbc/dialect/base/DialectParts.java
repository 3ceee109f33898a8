package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a database must supply to be written and read through plain JDBC. */
public record DialectParts(
    Catalog catalog, Types types, Sender sender, ErrorClassifier classifier) {
  /** What {@link DatabaseMetaData} does not tell of a table, or not well. */
  public interface Catalog {
    List<ColumnMetadata> columns(Connection connection, RelationName table) throws SQLException;

    /** Text that changes whenever the table is altered. Null if the table is gone. */
    @Nullable String version(Connection connection, RelationName table) throws SQLException;

    /** Throws {@link MisconfigurationException} if a batch cannot be written to it all or none. */
    Behaviour behaviour(Connection connection, RelationName table) throws SQLException;

    /** Throws an outage's error if the server is a replica, though it lets this user write. */
    default void requirePrimary(Connection connection) throws SQLException {}
  }

  /** As in {@link Table}, beside what keys and foreign keys imply. */
  public record Behaviour(boolean rowsInteract, boolean checksRows) {}

  /** Column types, both ways. */
  public interface Types {
    ColumnMapping mappingOf(ColumnMetadata column, ColumnMappings common, DatabaseMetaData server)
        throws SQLException;

    String typeFor(NewColumn column, boolean inKey, DatabaseMetaData server) throws SQLException;

    /** The type of one of a new table's key columns, for a database that limits a key's size. */
    default String typeInKey(NewColumn column, List<NewColumn> key, DatabaseMetaData server)
        throws SQLException {
      return typeFor(column, true, server);
    }

    /** How a source reads the column that {@code name} stands for in a statement. */
    ColumnReader columnReader(String name, ColumnMetadata column, ColumnMapping mapping);

    /** For a column's default. */
    default String literal(String text) {
      return "'" + text.replace("'", "''") + "'";
    }

    /** The definition of a table, with the note of its format if the database can keep one. */
    default String createTable(String name, String columns, String note) {
      return "CREATE TABLE " + name + " (" + columns + ")";
    }
  }

  /** Takes one step, within the caller's transaction. */
  public interface Sender {
    void send(Connection connection, BaseTable table, StatementBatch batch) throws SQLException;
  }
}
