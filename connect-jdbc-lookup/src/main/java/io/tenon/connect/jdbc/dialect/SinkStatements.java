package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.cdc.UnavailableValue;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.store.CommitInDoubtException;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.ForeignKeyConstraint;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL of one sink task. The caller owns the connection and its transaction. */
public interface SinkStatements {
  /**
   * Finds out whether a transaction committed. It runs on another connection, after the
   * transaction's own was lost.
   */
  interface CommitCheck {
    CommitInDoubtException.Outcome outcome(Connection connection) throws SQLException;
  }

  @Nullable Table describe(Connection connection, TableName name) throws SQLException;

  /** As {@link io.tenon.connect.core.table.ForeignKeyCatalog#around}. */
  List<ForeignKeyConstraint> foreignKeysAround(Connection connection, Table table)
      throws SQLException;

  boolean isUnchanged(Connection connection, Table table) throws SQLException;

  void create(Connection connection, TableName name, List<NewColumn> columns, List<String> key)
      throws SQLException;

  void addColumns(Connection connection, Table table, List<NewColumn> columns) throws SQLException;

  /** As {@link io.tenon.connect.core.store.TableCatalog#addColumnsIfEmpty}. */
  default boolean addColumnsIfEmpty(Connection connection, Table table, List<NewColumn> columns)
      throws SQLException {
    return false;
  }

  ColumnDefinitions definitions(Table table);

  /**
   * Runs a statement that alters the table, unless the table has been altered since it was
   * described. No other task can alter it between the check and the statement.
   */
  void alterIfUnchanged(Connection connection, Table table, String statement) throws SQLException;

  /**
   * Must be called first in each transaction that writes rows or offsets. Any thread may call it.
   */
  default void begin(Connection connection) throws SQLException {}

  /** Sends one batch with the plain statement of its kind. */
  interface PlainSender {
    void send(StatementBatch batch) throws SQLException;
  }

  /** Writes one batch, with whatever its {@link StatementBatch.Step} needs. */
  interface BatchRunner {
    void write(Connection connection, StatementBatch batch, RowSql sql, PlainSender plain)
        throws SQLException;
  }

  CommitCheck write(Connection connection, List<StatementBatch> batches, BatchRunner runner)
      throws SQLException;

  /**
   * Looks for a value that causes the failure on its own, and returns a description of that value's
   * column. Call it after {@link #write} has failed and been rolled back.
   */
  Optional<String> findRejectedColumn(
      Connection connection, List<StatementBatch> batches, SQLException failure)
      throws SQLException;

  /** Returns those of the given SQL privileges that the user lacks on the table. */
  List<String> missingPrivileges(Connection connection, Table table, List<String> privileges)
      throws SQLException;

  /** The reason why {@link #create} would fail, if that can be known in advance. */
  Optional<String> obstacleToCreating(Connection connection, TableName name) throws SQLException;

  /**
   * The error for a batch that needs stored rows to take unchanged values from, and matched fewer
   * rows than it has.
   */
  static BadRecordException noStoredRow(StatementBatch batch) {
    return UnavailableValue.noEarlierRow(
        batch.table().name(),
        batch.shape().unchanged().stream().mapToObj(batch.table().columnNames()::get));
  }

  /**
   * The reason, if any, why the database would refuse every upsert into a table that has a suitable
   * key.
   */
  default Optional<String> obstacleToUpserting(Connection connection, Table table)
      throws SQLException {
    return Optional.empty();
  }
}
