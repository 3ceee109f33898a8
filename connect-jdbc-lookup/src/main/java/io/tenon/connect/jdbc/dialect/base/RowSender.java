package io.tenon.connect.jdbc.dialect.base;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.store.LazyRows;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.dialect.SetClause;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * Writes a batch with plain INSERT, UPDATE and DELETE statements. An upsert updates first, and
 * inserts only if that matched no row. So no constraint is ever checked against a row that will not
 * be stored.
 */
public final class RowSender {
  private final Connection connection;
  private final BaseTable table;
  private final StatementBatch batch;
  private final SetClause setClause;

  public RowSender(
      Connection connection, BaseTable table, StatementBatch batch, SetClause.Sum sum) {
    this.connection = connection;
    this.table = table;
    this.batch = batch;
    setClause = new SetClause(batch, table::column, RowStatement::value, sum);
  }

  /** The suffix is appended after the VALUES clause. */
  public void insert(String suffix) throws SQLException {
    insertion(suffix).run(connection, batch.rows());
  }

  public void delete() throws SQLException {
    new RowStatement(
            table,
            "DELETE FROM "
                + table.table().name()
                + keyMatch()
                + setClause.versionCondition().map(condition -> " AND " + condition).orElse(""))
        .run(connection, batch.rows());
  }

  /** It is a DELETE, because TRUNCATE needs a further privilege and may end the transaction. */
  public void truncate() throws SQLException {
    deleteAll("DELETE");
  }

  /**
   * Runs a truncate's statement with this first word or words, and returns how many rows it
   * deleted.
   */
  public int deleteAll(String command) throws SQLException {
    String condition = setClause.versionCondition().map(text -> " WHERE " + text).orElse("");
    return new RowStatement(table, command + " FROM " + table.table().name() + condition)
        .run(connection, batch.rows())[0];
  }

  /** Writes a batch of upserts or updates. */
  public void write(ErrorClassifier classifier) throws SQLException {
    RowStatement update = update();
    if (batch.kind() == StatementBatch.Kind.UPDATE || batch.needsStoredRows()) {
      if (IntStream.of(update.run(connection, batch.rows())).anyMatch(count -> count == 0)
          && batch.needsStoredRows()) {
        throw SinkStatements.noStoredRow(batch);
      }
    } else if (batch.order() == StatementBatch.Order.ANY && batch.rows().size() > 1) {
      int[] counts = update.run(connection, batch.rows());
      insertion("").run(connection, batch.rows().select(i -> counts[i] == 0));
    } else {
      RowStatement insert = insertion("");
      for (int i = 0; i < batch.rows().size(); i++) {
        upsert(update, insert, batch.rows().slice(i, i + 1), classifier);
      }
    }
  }

  private void upsert(
      RowStatement update, RowStatement insert, LazyRows row, ErrorClassifier classifier)
      throws SQLException {
    if (update.run(connection, row)[0] == 0) {
      try {
        insert.run(connection, row);
      } catch (SQLException e) {
        // Another task may have inserted the row between the update and the insert.
        if (classifier.classify(e) != ErrorClassifier.Kind.BAD_RECORD
            || update.run(connection, row)[0] == 0) {
          throw e;
        }
      }
    }
  }

  /**
   * The version check is in the SET clause, so the update count includes a stored row with a newer
   * version.
   */
  private RowStatement update() {
    String set = SetClause.assignments(setClause.values(true), table::column);
    String same = table.column(batch.key().get(0));
    return new RowStatement(
        table,
        "UPDATE "
            + table.table().name()
            + " SET "
            + (set.isEmpty() ? same + " = " + same : set)
            + keyMatch());
  }

  private RowStatement insertion(String suffix) {
    BitSet written = batch.shape().written();
    String values =
        written.isEmpty()
            ? " DEFAULT VALUES"
            : " ("
                + table.list(written.stream())
                + ") VALUES ("
                + written.stream().mapToObj(RowStatement::value).collect(joining(", "))
                + ")"
                + suffix;
    return new RowStatement(table, "INSERT INTO " + table.table().name() + values);
  }

  private String keyMatch() {
    return batch.key().stream()
        .map(column -> table.column(column) + " = " + RowStatement.value(column))
        .collect(joining(" AND ", " WHERE ", ""));
  }
}
