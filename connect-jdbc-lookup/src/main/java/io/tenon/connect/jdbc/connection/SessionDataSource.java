package io.tenon.connect.jdbc.connection;

import io.tenon.connect.jdbc.dialect.Dialect;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections that their dialect has set up, with the isolation level READ COMMITTED.
 *
 * @param networkTimeout the longest wait for any reply. It also applies where no deadline does,
 *     such as during the setup and in the pool's own statements. It is the only thing that ends a
 *     blocked read in MariaDB's driver
 */
record SessionDataSource(JdbcConnectionOptions options, Dialect dialect, Duration networkTimeout)
    implements DataSource {
  /**
   * Distinguishes a failure to open a session from the pool's later failures on an open session.
   */
  static final class NotOpened extends SQLException {
    private static final long serialVersionUID = 1;

    final SQLException reason;

    private NotOpened(SQLException reason) {
      super(reason);
      this.reason = reason;
    }
  }

  @Override
  public Connection getConnection() throws NotOpened {
    try {
      return open();
    } catch (SQLException e) {
      throw new NotOpened(e);
    }
  }

  Connection open() throws SQLException {
    Connection connection = options.connect(dialect);
    try {
      setNetworkTimeout(connection);
      dialect.setUp(connection, options.temporals().zone(), options.timeout());
      if (connection.getTransactionIsolation() != Connection.TRANSACTION_READ_COMMITTED) {
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      }
      return connection;
    } catch (SQLException | RuntimeException e) {
      try (connection) {
        throw e;
      }
    }
  }

  private void setNetworkTimeout(Connection connection) throws SQLException {
    try {
      connection.setNetworkTimeout(
          Runnable::run, (int) Math.min(Integer.MAX_VALUE, networkTimeout.toMillis()));
    } catch (SQLFeatureNotSupportedException embedded) {
      // For such a driver, only the deadline of each unit of work applies.
    }
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return null;
  }

  @Override
  public void setLogWriter(PrintWriter writer) {}

  @Override
  public int getLoginTimeout() {
    return (int) JdbcConnectionOptions.CONNECT_TIMEOUT.toSeconds();
  }

  @Override
  public void setLoginTimeout(int seconds) {}

  @Override
  public java.util.logging.Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return false;
  }
}
