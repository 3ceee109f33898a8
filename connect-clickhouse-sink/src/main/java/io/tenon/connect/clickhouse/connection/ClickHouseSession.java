package io.tenon.connect.clickhouse.connection;

import static java.util.Objects.requireNonNullElse;

import com.clickhouse.client.api.ClientConfigProperties;
import com.clickhouse.client.api.ClientMisconfigurationException;
import com.clickhouse.client.api.CompressionMethod;
import com.clickhouse.client.api.insert.InsertResponse;
import com.clickhouse.client.api.insert.InsertSettings;
import com.clickhouse.data.ClickHouseFormat;
import com.clickhouse.jdbc.ConnectionImpl;
import com.clickhouse.jdbc.StatementImpl;
import io.tenon.connect.core.concurrent.TaskThreads;
import io.tenon.connect.core.failure.Deadline;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import java.nio.ByteBuffer;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One thread's connection, which is opened when it is first needed. Each call has a timeout, and
 * fails with either an outage or a misconfiguration.
 */
public final class ClickHouseSession implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ClickHouseSession.class);

  private final ClickHouseConnectionOptions options;
  private final AtomicReference<@Nullable ConnectionImpl> open = new AtomicReference<>();

  private interface SessionCallback<T> {
    T on(ConnectionImpl connection) throws SQLException, ExecutionException, InterruptedException;
  }

  public ClickHouseSession(ClickHouseConnectionOptions options) {
    this.options = options;
  }

  /** Runs a query with bound parameters, and returns each row's values as text. */
  public List<List<String>> query(String sql, Object... parameters) {
    return call(
        options.timeout(),
        connection -> {
          try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
              statement.setObject(i + 1, parameters[i]);
            }
            try (ResultSet result = statement.executeQuery()) {
              return rows(result);
            }
          }
        });
  }

  /**
   * Like {@link #execute}, but returns empty if the server lacks a feature or the user lacks a
   * grant.
   */
  public Optional<List<List<String>>> executeIfAllowed(String sql, Map<String, String> settings) {
    try {
      return Optional.of(execute(sql, settings, null));
    } catch (MisconfigurationException e) {
      LOG.debug("The server refuses a statement that the sink can do without", e);
      return Optional.empty();
    }
  }

  /** Runs a query that returns a single value. */
  public String scalar(String sql) {
    return execute(sql).get(0).get(0);
  }

  /** Runs a statement as it is written, and returns its rows if it has any. */
  public List<List<String>> execute(String sql) {
    return execute(sql, Map.of(), null);
  }

  /**
   * A server runs one statement with a given query id at a time. It refuses a second, and that is
   * an outage.
   */
  public List<List<String>> execute(
      String sql, Map<String, String> settings, @Nullable String queryId) {
    return call(
        options.timeout(),
        connection -> {
          try (StatementImpl statement = (StatementImpl) connection.createStatement()) {
            statement.setEscapeProcessing(false);
            settings.forEach(statement.getLocalSettings()::serverSetting);
            if (queryId != null) {
              statement.getLocalSettings().setQueryId(queryId);
            }
            return statement.execute(sql) ? rows(statement.getResultSet()) : List.of();
          }
        });
  }

  /**
   * Sends rows with a typed header, compressed as one block with a checksum. The server must
   * receive the whole block before it can read any row, so a body that is cut short stores nothing.
   *
   * @param into the statement's text between {@code INSERT INTO} and {@code FORMAT}
   */
  public void insert(
      String database,
      String into,
      ByteBuffer body,
      Map<String, String> settings,
      @Nullable String queryId) {
    insert(options.insertTimeout(), database, into, body, settings, queryId);
  }

  /**
   * Like {@link #insert}, for a few rows of the sink's state. It has the timeout of an ordinary
   * statement.
   */
  public void insertState(
      String database,
      String into,
      ByteBuffer body,
      Map<String, String> settings,
      @Nullable String queryId) {
    insert(options.timeout(), database, into, body, settings, queryId);
  }

  private void insert(
      Duration timeout,
      String database,
      String into,
      ByteBuffer body,
      Map<String, String> settings,
      @Nullable String queryId) {
    InsertSettings request =
        new InsertSettings()
            .compressClientRequest(true)
            .useHttpCompression(false)
            .setDatabase(database);
    request.setOption(ClientConfigProperties.COMPRESSION_METHOD.getKey(), CompressionMethod.LZ4);
    request.setOption(
        ClientConfigProperties.COMPRESSION_LZ4_UNCOMPRESSED_BUF_SIZE.getKey(), body.limit() + 1);
    request.setOption(
        ClientConfigProperties.SOCKET_OPERATION_TIMEOUT.getKey(), (int) timeout.toMillis());
    settings.forEach(request::serverSetting);
    if (queryId != null) {
      request.setQueryId(queryId);
    }
    call(
        timeout,
        connection -> {
          try (InsertResponse response =
              connection
                  .getClient()
                  .insert(
                      into,
                      out -> out.write(body.array(), body.arrayOffset(), body.limit()),
                      ClickHouseFormat.RowBinaryWithNamesAndTypes,
                      request)
                  .get()) {
            return response.getWrittenRows();
          }
        });
  }

  /**
   * Closes the connection, and may be called from any thread. The next call opens a new connection.
   */
  public void abort() {
    ConnectionImpl connection = open.getAndSet(null);
    if (connection != null) {
      // Close on another thread, because closing a TLS socket waits for any write in progress.
      TaskThreads.start("tenon-abort", () -> close(connection));
    }
  }

  @Override
  public void close() {
    close(open.getAndSet(null));
  }

  private <T> T call(Duration timeout, SessionCallback<T> work) {
    Deadline deadline = new Deadline(timeout, this::abort);
    try (deadline) {
      return work.on(connection());
    } catch (SQLException | ExecutionException | RuntimeException e) {
      if (deadline.hasPassed()) {
        throw new OutageException(
            options.address() + " did not answer in " + timeout.toMillis() + " ms", e);
      }
      throw ClickHouseErrorClassifier.classify(options.address(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new OutageException("interrupted", e);
    }
  }

  /**
   * The driver connects only when it runs a statement, so a failure here is caused by its
   * properties.
   */
  private ConnectionImpl connection() throws SQLException {
    ConnectionImpl connection = open.get();
    if (connection == null) {
      Properties properties = new Properties();
      options.driver().forEach((name, value) -> properties.put(name, value.value()));
      // Every statement names its database. The system database exists even if the user's does not.
      properties.put("database", "system");
      try {
        connection = new ConnectionImpl("jdbc:clickhouse:" + options.address(), properties);
      } catch (SQLException e) {
        throw new ClientMisconfigurationException(
            "the client refuses its properties: "
                + requireNonNullElse(e.getCause(), e).getMessage(),
            e);
      }
      open.set(connection);
    }
    return connection;
  }

  private static List<List<String>> rows(ResultSet result) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      List<String> row = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        row.add(requireNonNullElse(result.getString(i), ""));
      }
      rows.add(row);
    }
    return rows;
  }

  private static void close(@Nullable ConnectionImpl connection) {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      LOG.debug("A connection did not close", e);
    }
  }
}
