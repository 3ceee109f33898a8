package io.tenon.connect.jdbc.source.deletes;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.CursorHazard;
import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import io.tenon.connect.jdbc.source.config.RecordOptions;
import io.tenon.connect.jdbc.source.plan.SourceEnvironment;
import io.tenon.connect.jdbc.source.table.KeyText;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The table in the source's database that stores the {@link KnownKeys} of one connector and topic.
 * Each row holds a chunk of keys, and rows are only inserted and deleted, never updated. So two
 * tasks that write at the same time cannot overwrite each other's keys, and the known keys are the
 * union of all rows.
 */
public final class KeyTable {
  private static final int FORMAT = 1;
  private static final String OF_TOPIC = " WHERE connector = ? AND topic = ?";
  private static final List<String> PRIVILEGES = List.of("SELECT", "INSERT", "DELETE");

  private static final String IN_MEMORY =
      "Or set "
          + RecordOptions.KEY_STORE
          + "=memory, and a row that is deleted around a restart gets no tombstone";

  private final SourceEnvironment environment;
  private final String table;
  private final String connector;
  private final String topic;

  /**
   * One row of the table.
   *
   * @param keyColumns the names of the key's columns
   * @param keys the keys, each encoded as {@link KeyText}
   */
  record Chunk(String id, String keyColumns, List<String> keys) {}

  public KeyTable(SourceEnvironment environment, String connector, String topic) {
    this.environment = environment;
    table = environment.options().records().keysTable();
    this.connector = connector;
    this.topic = topic;
  }

  /**
   * Validates that a task could create or use the table, and throws {@link OptionException} if not.
   * Creates nothing.
   */
  public void check(Connection connection) throws SQLException {
    JdbcConnectionOptions options = environment.options().connection();
    SinkStatements statements =
        environment
            .dialect()
            .sinkStatements(
                options.temporals(),
                RoundingMode.UNNECESSARY,
                options.timeout(),
                environment.clock());
    TableName name = TableName.parse(table);
    Optional<String> obstacle;
    try {
      Table found = statements.describe(connection, name);
      obstacle =
          found == null
              ? statements.obstacleToCreating(connection, name)
              : statements.missingPrivileges(connection, found, PRIVILEGES).stream()
                  .findFirst()
                  .map(privilege -> "the user has no " + privilege + " privilege on it");
    } catch (MisconfigurationException e) {
      obstacle = Optional.of(String.valueOf(e.getMessage()));
    }
    if (obstacle.isPresent()) {
      throw refusal(obstacle.get());
    }
  }

  /**
   * Throws {@link OptionException} at validation if a task would have to write its keys to a
   * replica.
   */
  public static void requirePrimary(OpenTransactions transactions) {
    if (transactions.hazards().stream()
        .anyMatch(hazard -> hazard.kind() == CursorHazard.Kind.REPLICA)) {
      throw new OptionException(
          RecordOptions.KEY_STORE,
          "the keys of "
              + RecordOptions.RECONCILE
              + " cannot be stored on a replica; connect to the primary. "
              + IN_MEMORY);
    }
  }

  /** Creates the table if it is missing. */
  List<String> chunkIds(Connection connection) throws SQLException {
    return creatingTableIfMissing(
        connection,
        same ->
            Queries.query(
                same,
                "SELECT chunk_id FROM " + table + OF_TOPIC,
                row -> row.getString(1),
                connector,
                topic));
  }

  /** Empty if another task has replaced the chunk meanwhile. */
  Optional<Chunk> read(Connection connection, String id) throws SQLException {
    return Queries.query(
            connection,
            "SELECT format_version, chunk_id, key_columns, key_values FROM "
                + table
                + OF_TOPIC
                + " AND chunk_id = ?",
            this::chunk,
            connector,
            topic,
            id)
        .stream()
        .findFirst();
  }

  /**
   * Inserts a row for each list of keys and deletes the rows with the given ids, in one
   * transaction. Each attempt generates new ids, so retrying after a commit in doubt can at worst
   * store keys twice.
   */
  List<Chunk> replace(
      Connection connection, Collection<String> ids, String keyColumns, List<List<String>> keys)
      throws SQLException {
    return creatingTableIfMissing(
        connection,
        same -> {
          same.setAutoCommit(false);
          environment.polling().begin(same);
          List<Chunk> added = new ArrayList<>();
          for (List<String> part : keys) {
            added.add(insert(same, new Chunk(UUID.randomUUID().toString(), keyColumns, part)));
          }
          for (String id : ids) {
            Queries.update(
                same,
                "DELETE FROM " + table + OF_TOPIC + " AND chunk_id = ?",
                connector,
                topic,
                id);
          }
          same.commit();
          return added;
        });
  }

  private Chunk insert(Connection connection, Chunk chunk) throws SQLException {
    Queries.update(
        connection,
        "INSERT INTO "
            + table
            + " (connector, topic, chunk_id, format_version, key_columns, key_values)"
            + " VALUES (?, ?, ?, ?, ?, ?)",
        connector,
        topic,
        chunk.id,
        FORMAT,
        chunk.keyColumns,
        String.join(" ", chunk.keys));
    return chunk;
  }

  private Chunk chunk(ResultSet row) throws SQLException {
    if (row.getInt(1) != FORMAT) {
      throw new MisconfigurationException(
          table
              + " holds keys of format "
              + row.getInt(1)
              + ", and this release reads only "
              + FORMAT);
    }
    return new Chunk(row.getString(2), row.getString(3), List.of(row.getString(4).split(" ", -1)));
  }

  /**
   * Runs the work, and after a failure creates the table and runs the work again. A failure to
   * create the table is not fatal in itself, since another task may have created it first.
   */
  private <T> T creatingTableIfMissing(
      Connection connection, ConnectionPool.ConnectionCallback<T> work) throws SQLException {
    try {
      return work.on(connection);
    } catch (SQLException missing) {
      rollBackAndExplain(connection, missing);
    }
    String creation = "";
    try {
      Queries.execute(connection, createStatement());
    } catch (SQLException refused) {
      creation = "; " + rollBackAndExplain(connection, refused);
    }
    try {
      return work.on(connection);
    } catch (SQLException refused) {
      throw refusal(rollBackAndExplain(connection, refused) + creation);
    }
  }

  /**
   * Rethrows an outage. For any other failure, rolls back the transaction and returns the failure's
   * explanation.
   */
  private String rollBackAndExplain(Connection connection, SQLException failure)
      throws SQLException {
    if (environment.isOutage(failure)) {
      throw failure;
    } else if (!connection.getAutoCommit()) {
      connection.rollback();
      connection.setAutoCommit(true);
    }
    return environment.dialect().errorClassifier().explain(failure);
  }

  private String createStatement() {
    String name = environment.dialect().nameType();
    String text = environment.polling().longTextType();
    return "CREATE TABLE "
        + table
        + (" (connector " + name + " NOT NULL, topic " + name + " NOT NULL,")
        + " chunk_id VARCHAR(36) NOT NULL, format_version INTEGER NOT NULL,"
        + (" key_columns " + text + " NOT NULL, key_values " + text + " NOT NULL,")
        + " PRIMARY KEY (connector, topic, chunk_id))"
        + environment.dialect().transactionalTable();
  }

  private OptionException refusal(String obstacle) {
    return new OptionException(
        RecordOptions.KEYS_TABLE,
        "cannot keep the keys of "
            + RecordOptions.RECONCILE
            + " in "
            + table
            + ": "
            + obstacle
            + ". Have an administrator run "
            + createStatement()
            + "; and grant the user "
            + String.join(", ", PRIVILEGES)
            + " on it. "
            + IN_MEMORY);
  }
}
