package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.table.CommitInDoubtException;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Step;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.table.TableStore;
import io.tenon.connect.jdbc.connection.ConnectionOptions;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Failures;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Runs a dialect's statements in transactions, and decides whose fault a failure is. */
public final class JdbcTableStore implements TableStore {
  private final ConnectionPool pool;
  private final SinkStatements statements;
  private final Failures failures;

  public JdbcTableStore(String name, ConnectionOptions options, Dialect dialect) {
    pool = new ConnectionPool(name, options, dialect, 1);
    statements = dialect.sinkStatements(options.temporals());
    failures = dialect.failures();
  }

  @Override
  public @Nullable Table describe(TableName name) {
    return pool.call(connection -> Optional.ofNullable(statements.describe(connection, name)))
        .orElse(null);
  }

  @Override
  public void checkUnchanged(Table table) {
    pool.call(connection -> checkUnchanged(connection, List.of(table)));
  }

  @Override
  public void create(TableName name, List<NewColumn> columns, List<String> key) {
    pool.call(
        connection -> {
          connection.setAutoCommit(false);
          statements.create(connection, name, columns, key);
          return commit(connection);
        });
  }

  @Override
  public void addColumns(Table table, List<NewColumn> columns) {
    pool.call(
        connection -> {
          checkUnchanged(connection, List.of(table));
          connection.setAutoCommit(false);
          statements.addColumns(connection, table, columns);
          return commit(connection);
        });
  }

  @Override
  public void write(List<Step> steps) {
    Map<String, Table> tables = new LinkedHashMap<>();
    steps.forEach(step -> tables.putIfAbsent(step.table().name(), step.table()));
    AtomicReference<SinkStatements.@Nullable Receipt> committing = new AtomicReference<>();
    try {
      pool.call(connection -> write(connection, steps, tables, committing));
    } catch (OutageException e) {
      SinkStatements.Receipt receipt = committing.get();
      throw receipt == null ? e : new CommitInDoubtException(e, () -> pool.call(receipt::outcome));
    }
  }

  @Override
  public void abort() {
    pool.abort();
  }

  @Override
  public void close() {
    pool.close();
  }

  private boolean checkUnchanged(Connection connection, Collection<Table> tables)
      throws SQLException {
    for (Table table : tables) {
      if (!statements.isUnchanged(connection, table)) {
        throw new TableChangedException(table);
      }
    }
    return true;
  }

  private boolean write(
      Connection connection,
      List<Step> steps,
      Map<String, Table> tables,
      AtomicReference<SinkStatements.@Nullable Receipt> committing)
      throws SQLException {
    connection.setAutoCommit(false);
    try {
      SinkStatements.Receipt receipt = statements.write(connection, steps);
      // Checked last, when our locks keep the tables as they are. Values that were made for
      // another type of column may well have gone in with no error.
      checkUnchanged(connection, tables.values());
      committing.set(receipt);
      return commit(connection);
    } catch (SQLException e) {
      if (failures.kindOf(e) == Failures.Kind.OUTAGE) {
        throw e;
      }
      rollBack(connection, tables.values());
      throw blame(connection, steps, e, String.join(", ", tables.keySet()));
    } catch (BadRecordException e) {
      rollBack(connection, tables.values());
      throw e;
    }
  }

  private static boolean commit(Connection connection) throws SQLException {
    connection.commit();
    return true;
  }

  /** Neither a record nor the configuration is blamed for a table that has changed under us. */
  private void rollBack(Connection connection, Collection<Table> tables) throws SQLException {
    connection.rollback();
    connection.setAutoCommit(true);
    checkUnchanged(connection, tables);
  }

  private ConnectException blame(
      Connection connection, List<Step> steps, SQLException failure, String tables)
      throws SQLException {
    boolean badRecord = failures.kindOf(failure) == Failures.Kind.BAD_RECORD;
    boolean alone = steps.size() == 1 && steps.get(0).rows().size() == 1;
    Optional<String> column =
        alone || !badRecord ? statements.blameValue(connection, steps, failure) : Optional.empty();
    String cause = failures.explain(failure);
    if (badRecord || column.isPresent()) {
      return new BadRecordException(column.orElse(tables) + " refused the record: " + cause);
    }
    return new MisconfigurationException("cannot write to " + tables + ": " + cause, failure);
  }
}
