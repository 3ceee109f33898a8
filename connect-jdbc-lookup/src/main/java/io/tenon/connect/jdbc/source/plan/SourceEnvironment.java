package io.tenon.connect.jdbc.source.plan;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.source.config.PageOptions;
import io.tenon.connect.jdbc.source.config.SourceOptions;
import io.tenon.connect.jdbc.source.table.TableId;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** The options, the dialect and the clock that all parts of one source task share. */
public record SourceEnvironment(
    SourceOptions options, Dialect dialect, Polling polling, Clock clock) {
  public SourceEnvironment(SourceOptions options, Dialect dialect, Clock clock) {
    this(
        options,
        dialect,
        dialect.polling(options.connection().temporals(), options.connection().timeout(), clock),
        clock);
  }

  public boolean isOutage(SQLException failure) {
    return dialect.errorClassifier().isOutage(failure);
  }

  /** Converts an instant to the form that a cursor of times holds. */
  public Object asCursor(Instant time, Polling.Cursor cursor) {
    return cursor == Polling.Cursor.LOCAL_TIME
        ? LocalDateTime.ofInstant(time, options.connection().temporals().zone())
        : time;
  }

  /** Opens a transaction, since PostgreSQL's driver streams rows only inside one. */
  public void begin(Connection connection) throws SQLException {
    PageOptions.Isolation isolation = options.pages().isolation();
    if (isolation != PageOptions.Isolation.DEFAULT) {
      connection.setTransactionIsolation(isolation.level);
    }
    connection.setAutoCommit(false);
    polling.begin(connection);
  }

  /**
   * Runs work on a table. Any SQL failure other than an outage becomes a misconfiguration that
   * names the table, since a failed query is never one record's fault.
   */
  public <T extends @Nullable Object> T withTableContext(
      TableId table, Connection connection, ConnectionPool.ConnectionCallback<T> work)
      throws SQLException {
    try {
      return work.on(connection);
    } catch (SQLException e) {
      if (isOutage(e)) {
        throw e;
      }
      throw new OptionException(
          options.tables().option(),
          "cannot read "
              + table
              + ": "
              + dialect.errorClassifier().explain(e)
              + (options.tables().query().contains("?")
                  ? ". On PostgreSQL, write the operator ? as ??"
                  : ""));
    }
  }
}
