package io.tenon.connect.jdbc.dialect.postgres.write;

import io.tenon.connect.core.progress.Activity;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.DescribedTables;
import io.tenon.connect.core.table.ForeignKeyConstraint;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.dialect.Ddl;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresCatalog;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresDdl;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresDefinitions;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresForeignKeys;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresTable;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresViews;
import io.tenon.connect.jdbc.dialect.postgres.session.CommitStatus;
import io.tenon.connect.jdbc.dialect.postgres.session.OrphanedSessions;
import io.tenon.connect.jdbc.dialect.postgres.session.PostgresErrorClassifier;
import io.tenon.connect.jdbc.dialect.postgres.session.SessionSettings;
import io.tenon.connect.jdbc.dialect.postgres.type.PostgresType;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One sink task's statements, and the tables that it has described. */
public final class PostgresSinkStatements implements SinkStatements {
  private static final String MISSING_PRIVILEGES =
      """
      SELECT p FROM unnest(?::text[]) p, CAST(? AS text) t
      WHERE NOT CASE p WHEN 'DELETE' THEN has_table_privilege(t, p) ELSE has_any_column_privilege(t, p) END
      """;

  private static final String WRITE_RULES =
      """
      SELECT quote_ident(rulename) FROM pg_rewrite
      WHERE ev_class = ?::regclass AND ev_type IN ('2', '3') AND ev_enabled <> 'D'
      """;

  private final Temporals temporals;
  private final RoundingMode rounding;
  private final Duration timeout;
  private final DescribedTables<PostgresTable> tables = new DescribedTables<>();
  private final BatchSender sender = new BatchSender();
  private final CommitStatus commitStatus = new CommitStatus();
  private final OrphanedSessions orphanedSessions;

  public PostgresSinkStatements(
      Temporals temporals, RoundingMode rounding, Duration timeout, Clock clock) {
    this.timeout = timeout;
    this.temporals = temporals;
    this.rounding = rounding;
    this.orphanedSessions = new OrphanedSessions(timeout, clock);
  }

  @Override
  public @Nullable Table describe(Connection connection, TableName name) throws SQLException {
    PostgresCatalog catalog = new PostgresCatalog(connection, temporals, rounding);
    PostgresTable found = catalog.describe(name);
    if (found == null) {
      return null;
    }
    PostgresTable table = new PostgresViews(connection, catalog).withKeys(found);
    tables.put(table.table(), table);
    return table.table();
  }

  @Override
  public List<ForeignKeyConstraint> foreignKeysAround(Connection connection, Table table)
      throws SQLException {
    return PostgresForeignKeys.around(connection, table);
  }

  @Override
  public boolean isUnchanged(Connection connection, Table table) throws SQLException {
    return table.version().equals(PostgresCatalog.version(connection, table.name()));
  }

  @Override
  public void create(
      Connection connection, TableName name, List<NewColumn> columns, List<String> key)
      throws SQLException {
    new PostgresDdl(connection, temporals).create(name, columns, key);
  }

  @Override
  public void addColumns(Connection connection, Table table, List<NewColumn> columns)
      throws SQLException {
    // Otherwise the comments could replace those of a task that has just added the same columns.
    if (!lockToAddColumns(connection, table) || isUnchanged(connection, table)) {
      new PostgresDdl(connection, temporals).addColumns(table, columns);
    }
  }

  @Override
  public boolean addColumnsIfEmpty(Connection connection, Table table, List<NewColumn> columns)
      throws SQLException {
    if (!lockToAddColumns(connection, table)) {
      return false;
    }
    if (isUnchanged(connection, table)
        && !Queries.hasRow(connection, "SELECT 1 FROM " + table.name())) {
      new PostgresDdl(connection, temporals).addColumns(table, columns);
    }
    return true;
  }

  /**
   * Returns false if the table cannot be locked, as a foreign one cannot. A user who may not lock
   * it is better told by {@code ALTER TABLE} what is missing.
   */
  private boolean lockToAddColumns(Connection connection, Table table) throws SQLException {
    // The checks must see what is committed while the lock is awaited.
    Queries.execute(connection, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    SessionSettings.beginTransaction(connection, temporals.zone(), timeout);
    boolean lockable =
        !Queries.query(
                connection,
                "SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND relkind IN ('r', 'p') AND"
                    + " has_table_privilege(oid, 'UPDATE')",
                row -> true,
                table.name())
            .isEmpty();
    if (lockable) {
      Queries.execute(connection, "LOCK TABLE " + table.name());
    }
    return lockable;
  }

  @Override
  public ColumnDefinitions definitions(Table table) {
    return new PostgresDefinitions(tables.get(table));
  }

  @Override
  public void alterIfUnchanged(Connection connection, Table table, String statement)
      throws SQLException {
    SessionSettings.beginTransaction(connection, temporals.zone(), timeout);
    Queries.execute(connection, "LOCK TABLE " + table.name());
    if (isUnchanged(connection, table)) {
      Ddl.execute(connection, statement);
    }
  }

  @Override
  public void begin(Connection connection) throws SQLException {
    orphanedSessions.terminateIfDue(connection);
    SessionSettings.beginTransaction(connection, temporals.zone(), timeout);
  }

  @Override
  public CommitCheck write(Connection connection, List<StatementBatch> batches, BatchRunner runner)
      throws SQLException {
    sender.beginTransaction();
    if (batches.stream().anyMatch(batch -> !batch.table().relatedTables().isEmpty())) {
      // The rows of a cycle may satisfy their keys only together.
      Queries.execute(connection, "SET CONSTRAINTS ALL DEFERRED");
    }
    for (StatementBatch batch : batches) {
      Activity.noteTable(batch.table().name());
      PostgresTable table = tables.get(batch.table());
      runner.write(
          connection,
          batch,
          new PostgresRowSql(table),
          plain -> sender.write(connection, table, plain));
    }
    return commitStatus.commitCheck(connection);
  }

  /**
   * Each type parses its own text, and some types (ltree, tsvector, hstore) refuse a value with the
   * SQLState of an error in the statement. So each column's values are cast on their own. A column
   * is at fault if that cast fails with the same SQLState, and a cast of null succeeds.
   */
  @Override
  public Optional<String> findRejectedColumn(
      Connection connection, List<StatementBatch> batches, SQLException failure)
      throws SQLException {
    for (StatementBatch batch : batches) {
      PostgresTable table = tables.get(batch.table());
      for (int column : batch.shape().written().stream().toArray()) {
        PostgresType type = table.types().get(column);
        String[] texts =
            batch.rows().stream()
                .map(row -> row[column])
                .filter(String.class::isInstance)
                .toArray(String[]::new);
        if (texts.length > 0
            && PostgresErrorClassifier.state(failure).equals(castState(connection, type, texts))
            && castState(connection, type, new String[1]).isEmpty()) {
          return Optional.of("column " + table.column(column) + " of " + table.table().name());
        }
      }
    }
    return Optional.empty();
  }

  @Override
  public List<String> missingPrivileges(Connection connection, Table table, List<String> privileges)
      throws SQLException {
    return Queries.query(
        connection,
        MISSING_PRIVILEGES,
        row -> row.getString(1),
        privileges.toArray(String[]::new),
        table.name());
  }

  @Override
  public Optional<String> obstacleToCreating(Connection connection, TableName name)
      throws SQLException {
    return new PostgresDdl(connection, temporals).obstacleToCreating(name);
  }

  @Override
  public Optional<String> obstacleToUpserting(Connection connection, Table table)
      throws SQLException {
    return Queries.query(connection, WRITE_RULES, row -> row.getString(1), table.name()).stream()
        .findFirst()
        .map(
            rule ->
                "PostgreSQL takes no upsert into "
                    + table.name()
                    + ", which has the rule "
                    + rule
                    + "; replace the rule with a trigger");
  }

  /** The SQLState with which casting the texts fails, or an empty string if the cast succeeds. */
  private static String castState(Connection connection, PostgresType type, String[] texts)
      throws SQLException {
    try {
      Queries.query(
          connection,
          "SELECT count(v::" + type.name() + ") FROM unnest(?::text[]) v",
          row -> true,
          (Object) texts);
      return "";
    } catch (SQLException e) {
      PostgresErrorClassifier.INSTANCE.rethrowIfOutage(e);
      return PostgresErrorClassifier.state(e);
    }
  }
}
