package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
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
  /** Reads the facts about a table that {@link DatabaseMetaData} omits or reports unreliably. */
  public interface Catalog {
    List<ColumnMetadata> columns(Connection connection, RelationName table) throws SQLException;

    /** Text that changes whenever the table is altered. Null if the table is gone. */
    @Nullable String version(Connection connection, RelationName table) throws SQLException;

    /**
     * Throws {@link MisconfigurationException} if a batch cannot be written to the table
     * atomically.
     */
    Behaviour behaviour(Connection connection, RelationName table) throws SQLException;

    /**
     * Throws an error that is classified as an outage if the server is a replica, even one that
     * lets this user write.
     */
    default void requirePrimary(Connection connection) throws SQLException {}

    /**
     * Keeps other tasks from altering the table until {@link #unlockDefinition}. A dialect that
     * only renames columns needs no lock, because a rename cannot succeed twice.
     */
    default void lockDefinition(Connection connection, String table) throws SQLException {}

    default void unlockDefinition(Connection connection, String table) throws SQLException {}
  }

  /** The two flags of {@link Table}, apart from what the table's unique and foreign keys imply. */
  public record Behaviour(boolean rowsInteract, boolean checksRows) {}

  /**
   * Maps the database's column types to {@link ColumnMapping}s, and fields to the types of new
   * columns.
   */
  public interface Types {
    ColumnMapping mappingOf(ColumnMetadata column, ColumnMappings common, DatabaseMetaData server)
        throws SQLException;

    String typeFor(NewColumn column, boolean inKey, DatabaseMetaData server) throws SQLException;

    /** The type of one of a new table's key columns, for a database that limits a key's size. */
    default String typeInKey(NewColumn column, List<NewColumn> key, DatabaseMetaData server)
        throws SQLException {
      return typeFor(column, true, server);
    }

    /** The expression that gives a column's stored value at full precision. */
    default String selected(String name, ColumnMetadata column) {
      return name;
    }

    /** How a source reads a column. {@code name} is the column's expression in the statement. */
    ColumnReader columnReader(String name, ColumnMetadata column, ColumnMapping mapping);

    /** How the table's columns can be altered. The quote encloses an identifier. */
    default ColumnDefinitions definitions(BaseTable table, String quote) {
      return new BaseDefinitions(table, quote);
    }

    /**
     * The literal for a default that is not a plain number, a boolean or text. Returns null if the
     * dialect has none.
     */
    default @Nullable String literal(NewColumn column, Object value, ColumnMappings common) {
      return null;
    }

    /**
     * As {@link io.tenon.connect.jdbc.dialect.RowSql#identity}, for the column with this quoted
     * name.
     */
    default String identity(String name, ColumnMetadata column, DatabaseMetaData server)
        throws SQLException {
      return name + " = ?";
    }

    /** The statement that deletes one of the table's rows that meet the condition. */
    default String deleteOne(String table, String condition) {
      return "DELETE FROM " + table + " WHERE " + condition + " FETCH FIRST 1 ROW ONLY";
    }

    /** A string literal for a column's default. */
    default String literal(String text) {
      return "'" + text.replace("'", "''") + "'";
    }

    /**
     * The CREATE TABLE statement. It includes the note of the table's format if the database can
     * store a comment.
     */
    default String createTable(String name, String columns, String note) {
      return "CREATE TABLE " + name + " (" + columns + ")";
    }

    /** The end of a column's definition, or empty if it cannot hold a comment. */
    default String commentClause(String text) {
      return "";
    }
  }

  /** Writes one batch within the caller's transaction. */
  public interface Sender {
    void send(Connection connection, BaseTable table, StatementBatch batch) throws SQLException;
  }
}
