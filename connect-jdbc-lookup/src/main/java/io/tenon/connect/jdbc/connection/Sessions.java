package io.tenon.connect.jdbc.connection;

import io.tenon.connect.jdbc.dialect.Dialect;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Gives the pool connections that their dialect has set up. */
record Sessions(ConnectionOptions options, Dialect dialect) implements DataSource {
  @Override
  public Connection getConnection() throws SQLException {
    Connection connection = options.connect(dialect);
    try {
      dialect.setUp(connection, options.temporals().zone(), options.timeout());
      return connection;
    } catch (SQLException | RuntimeException e) {
      try (connection) {
        throw e;
      }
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
    return (int) ConnectionOptions.CONNECT_TIMEOUT.toSeconds();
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
