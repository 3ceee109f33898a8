package io.tenon.connect.jdbc.dialect.postgres.write;

import io.tenon.connect.core.store.LazyRows;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.postgres.session.PostgresErrorClassifier;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.ServerErrorMessage;

/**
 * Inserts rows and skips duplicates where PostgreSQL refuses ON CONFLICT DO NOTHING: on a table
 * with a deferrable unique or exclusion constraint, or with a rule for inserts or updates. The rows
 * are inserted under a savepoint, and a failed insert is bisected until each duplicate is isolated.
 */
final class DuplicateSkipper {
  // An insert reaches the table itself, its partitions and children, and the tables of a view.
  private static final String REACHED =
      """
      WITH RECURSIVE reached(oid) AS (
        SELECT ?::regclass::oid
        UNION SELECT next.oid FROM reached, LATERAL (
          SELECT inhrelid FROM pg_inherits WHERE inhparent = reached.oid
          UNION ALL SELECT d.refobjid FROM pg_rewrite w
            JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = w.oid
            WHERE w.ev_class = reached.oid AND w.ev_type = '1'
              AND d.refclassid = 'pg_class'::regclass) next(oid))
      SELECT n.nspname, c.relname,
        (SELECT string_agg(format('%I.%I', n.nspname, k.conname), ', ') FROM pg_constraint k
          WHERE k.conrelid = c.oid AND k.contype IN ('p', 'u', 'x') AND k.condeferrable),
        EXISTS (SELECT FROM pg_rewrite w WHERE w.ev_class = c.oid AND w.ev_type IN ('2', '3'))
      FROM reached JOIN pg_class c ON c.oid = reached.oid
        JOIN pg_namespace n ON n.oid = c.relnamespace
      """;

  private static final Set<String> DUPLICATE_STATES = Set.of("23505", "23P01");

  private final Set<List<String>> tables;
  private final String deferrable;

  private record Reached(List<String> name, @Nullable String deferrable, boolean hasRules) {}

  /**
   * Sends a plain insert. It must not use a staging table, because a rollback to the savepoint
   * could drop that table.
   */
  interface Inserter {
    void insert(StatementBatch batch) throws SQLException;
  }

  private DuplicateSkipper(List<Reached> reached) {
    tables = reached.stream().map(Reached::name).collect(Collectors.toSet());
    deferrable =
        reached.stream()
            .map(Reached::deferrable)
            .filter(Objects::nonNull)
            .collect(Collectors.joining(", "));
  }

  /** Empty if the table accepts ON CONFLICT DO NOTHING. */
  static Optional<DuplicateSkipper> of(Connection connection, String table) throws SQLException {
    List<Reached> reached =
        Queries.query(
            connection,
            REACHED,
            row ->
                new Reached(
                    List.of(row.getString(1), row.getString(2)),
                    row.getString(3),
                    row.getBoolean(4)),
            table);
    return reached.stream().anyMatch(each -> each.deferrable != null || each.hasRules)
        ? Optional.of(new DuplicateSkipper(reached))
        : Optional.empty();
  }

  void write(Connection connection, StatementBatch batch, Inserter inserter) throws SQLException {
    if (!deferrable.isEmpty()) {
      // A constraint that is checked at the commit would fail too late for the row to be skipped.
      Queries.execute(connection, "SET CONSTRAINTS " + deferrable + " IMMEDIATE");
    }
    insert(connection, batch, batch.rows(), inserter);
  }

  private void insert(Connection connection, StatementBatch batch, LazyRows rows, Inserter inserter)
      throws SQLException {
    Savepoint before = connection.setSavepoint();
    boolean hasDuplicate = false;
    try {
      inserter.insert(
          new StatementBatch(
              batch.table(),
              StatementBatch.Kind.INSERT,
              batch.shape(),
              batch.key(),
              batch.mergeSpec(),
              rows,
              batch.order(),
              null));
    } catch (SQLException e) {
      if (!isDuplicate(e)) {
        throw e;
      }
      connection.rollback(before);
      hasDuplicate = true;
    }
    connection.releaseSavepoint(before);
    if (hasDuplicate && rows.size() > 1) {
      insert(connection, batch, rows.slice(0, rows.size() / 2), inserter);
      insert(connection, batch, rows.slice(rows.size() / 2, rows.size()), inserter);
    }
  }

  /**
   * A unique violation in another table, which a trigger or a rule writes to, is not a duplicate.
   * It makes a bad record.
   */
  private boolean isDuplicate(SQLException failure) {
    ServerErrorMessage server = PostgresErrorClassifier.server(failure);
    return server != null
        && DUPLICATE_STATES.contains(PostgresErrorClassifier.state(failure))
        && tables.contains(
            List.of(String.valueOf(server.getSchema()), String.valueOf(server.getTable())));
  }
}
