package io.tenon.connect.jdbc.source.read;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.CursorHazard;
import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.source.plan.CursorCheck;
import io.tenon.connect.jdbc.source.plan.SourceEnvironment;
import io.tenon.connect.jdbc.source.plan.TablePlan;
import io.tenon.connect.jdbc.source.table.SourceTable;
import io.tenon.connect.jdbc.source.table.TableId;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** A task's single connection. Each call is retried during an outage, until the retry timeout. */
public final class SourceConnection implements AutoCloseable {
  private final SourceEnvironment environment;
  private final ConnectionPool pool;
  private final Retrier retrier;

  public SourceConnection(String name, SourceEnvironment environment, Runnable onRetry) {
    this.environment = environment;
    pool = new ConnectionPool(name, environment.options().connection(), environment.dialect(), 1);
    retrier = new Retrier(environment.options().retry(), environment.clock(), onRetry);
  }

  public <T> T call(ConnectionPool.ConnectionCallback<T> work) {
    return retrier.call(() -> pool.call(work));
  }

  /** Empty if the table is gone. */
  public Optional<TablePlan> plan(TableId id) {
    return call(
        connection ->
            environment.withTableContext(
                id, connection, same -> TablePlan.of(same, id, environment)));
  }

  /** Empty if the work fails because the table has been altered or dropped. */
  public <T> Optional<T> read(SourceTable table, ConnectionPool.ConnectionCallback<T> work) {
    return call(
        connection ->
            environment.withTableContext(
                table.id(),
                connection,
                same -> {
                  try {
                    return Optional.of(work.on(connection));
                  } catch (SQLException | MisconfigurationException e) {
                    if ((e instanceof SQLException failure && environment.isOutage(failure))
                        || isCurrent(connection, table)) {
                      throw e;
                    }
                    return Optional.<T>empty();
                  }
                }));
  }

  /**
   * Whether the table is still as it was described. If this holds after a query, it also held
   * during the query.
   */
  public boolean isCurrent(SourceTable table) {
    return call(connection -> isCurrent(connection, table));
  }

  /**
   * The server's open transactions. Throws {@link OptionException} if the server cannot show them
   * all. A replica counts as an outage instead, since a fail-over may soon make it the primary.
   */
  public OpenTransactions openTransactions(Polling.Cursor cursor) {
    return call(
        connection -> {
          OpenTransactions transactions =
              environment.polling().openTransactions(connection, cursor);
          try {
            CursorCheck.requireNone(transactions.hazards(), environment.options().cursor());
          } catch (OptionException refusal) {
            throw transactions.hazards().stream()
                    .allMatch(hazard -> hazard.kind() == CursorHazard.Kind.REPLICA)
                ? new OutageException(String.valueOf(refusal.getMessage()), null)
                : refusal;
          }
          return transactions;
        });
  }

  public void abort() {
    pool.abort();
  }

  @Override
  public void close() {
    pool.close();
  }

  private boolean isCurrent(Connection connection, SourceTable table) throws SQLException {
    if (!connection.getAutoCommit()) {
      connection.rollback();
      connection.setAutoCommit(true);
    }
    try {
      return table.isCurrent(connection);
    } catch (SQLException e) {
      if (environment.isOutage(e)) {
        throw e;
      }
      return false;
    }
  }
}
