package io.tenon.connect.localstack.database;

import io.tenon.connect.localstack.process.Unchecked;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A superuser's client for one database, with its session in UTC. It reconnects after the server
 * restarts.
 */
public final class Database implements AutoCloseable {
  private final int port;
  private final String name;
  private @Nullable Connection connection;

  private final IntFunction<String> urlOfPort;
  private final String ownParameters;
  private final String user;
  private final String setup;

  /**
   * The password is {@link DatabaseServer#PASSWORD}.
   *
   * @param ownParameters what this client adds to the URL
   * @param setup a statement for each new session
   */
  public Database(
      String name,
      int port,
      IntFunction<String> urlOfPort,
      String ownParameters,
      String user,
      String setup) {
    this.name = name;
    this.port = port;
    this.urlOfPort = urlOfPort;
    this.ownParameters = ownParameters;
    this.user = user;
    this.setup = setup;
  }

  /** The connection options for a Tenon plugin. */
  public Map<String, String> login() {
    return Map.of(
        "connection.url",
        url(),
        "connection.user",
        user,
        "connection.password",
        DatabaseServer.PASSWORD);
  }

  public String name() {
    return name;
  }

  public String url() {
    return url(port);
  }

  /** The URL of this database behind a proxy. */
  public String url(int proxyPort) {
    return urlOfPort.apply(proxyPort);
  }

  /** Opens a separate connection, which the caller closes. */
  public Connection connect() throws SQLException {
    Connection opened =
        DriverManager.getConnection(url() + ownParameters, user, DatabaseServer.PASSWORD);
    try (Statement statement = opened.createStatement()) {
      statement.execute(setup);
    }
    return opened;
  }

  public void execute(String sql) {
    Unchecked.run(
        () -> {
          try (Statement statement = connection().createStatement()) {
            statement.execute(sql);
          }
        });
  }

  /** Returns each row as text, with {@code |} between the values and {@code null} for a null. */
  public List<String> rows(String sql) {
    return Unchecked.call(
        () -> {
          try (Statement statement = connection().createStatement();
              ResultSet result = statement.executeQuery(sql)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
              StringJoiner row = new StringJoiner("|");
              for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                row.add(result.getString(i));
              }
              rows.add(row.toString());
            }
            return rows;
          }
        });
  }

  public long number(String sql) {
    return Long.parseLong(rows(sql).get(0));
  }

  boolean isUp() {
    try {
      return !connection().isClosed();
    } catch (SQLException e) {
      return false;
    }
  }

  private Connection connection() throws SQLException {
    if (connection == null || !connection.isValid(5)) {
      close();
      connection = connect();
    }
    return connection;
  }

  @Override
  public void close() {
    if (connection != null) {
      Unchecked.run(connection::close);
    }
  }
}
