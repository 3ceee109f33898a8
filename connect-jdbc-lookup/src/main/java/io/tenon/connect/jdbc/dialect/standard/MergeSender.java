package io.tenon.connect.jdbc.dialect.standard;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.dialect.SetClause;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import io.tenon.connect.jdbc.dialect.base.BaseTable;
import io.tenon.connect.jdbc.dialect.base.DialectParts;
import io.tenon.connect.jdbc.dialect.base.RowSender;
import io.tenon.connect.jdbc.dialect.base.RowStatement;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Upserts with standard MERGE. It runs a statement for each row, with many rows in each round trip.
 */
record MergeSender(ErrorClassifier classifier) implements DialectParts.Sender {
  @Override
  public void send(Connection connection, BaseTable table, StatementBatch batch)
      throws SQLException {
    List<Integer> key = batch.key().isEmpty() ? table.table().primaryKey() : batch.key();
    boolean keyGiven = !key.isEmpty() && key.stream().allMatch(batch.shape().written()::get);
    if (batch.kind() == StatementBatch.Kind.DELETE) {
      new RowSender(connection, table, batch, SetClause.Sum.PLAIN).delete();
    } else if (batch.kind() == StatementBatch.Kind.TRUNCATE) {
      new RowSender(connection, table, batch, SetClause.Sum.PLAIN).truncate();
    } else if (batch.kind() == StatementBatch.Kind.INSERT || !keyGiven) {
      new RowSender(connection, table, batch, SetClause.Sum.PLAIN).insert("");
    } else {
      int[] counts = run(connection, new RowStatement(table, merge(table, batch, key)), batch);
      if (batch.needsStoredRows() && IntStream.of(counts).anyMatch(count -> count == 0)) {
        throw SinkStatements.noStoredRow(batch);
      }
    }
  }

  /**
   * A single row is retried once, because another task may have inserted its key at the same
   * moment.
   */
  private int[] run(Connection connection, RowStatement merge, StatementBatch batch)
      throws SQLException {
    try {
      return merge.run(connection, batch.rows());
    } catch (SQLException e) {
      if (batch.rows().size() > 1 || classifier.classify(e) != ErrorClassifier.Kind.BAD_RECORD) {
        throw e;
      }
      return merge.run(connection, batch.rows());
    }
  }

  private static String merge(BaseTable table, StatementBatch batch, List<Integer> key) {
    BitSet written = batch.shape().written();
    IntFunction<String> incoming = column -> "s." + table.column(column);
    String columns = table.list(written.stream());
    String values =
        written.stream()
            .mapToObj(
                column ->
                    "CAST("
                        + RowStatement.value(column)
                        + " AS "
                        + StandardTypes.castType(table.metadata().get(column))
                        + ")")
            .collect(joining(", "));
    Map<Integer, String> set =
        new SetClause(batch, column -> "t." + table.column(column), incoming, SetClause.Sum.PLAIN)
            .values(true);
    if (set.isEmpty()) {
      // If there is nothing to set, a column is set to itself, so that the update count still shows
      // whether the row exists.
      batch.shape().unchanged().stream()
          .forEach(column -> set.put(column, "t." + table.column(column)));
    }
    String update =
        batch.kind() == StatementBatch.Kind.INSERT_IF_ABSENT || set.isEmpty()
            ? ""
            : " WHEN MATCHED THEN UPDATE SET " + SetClause.assignments(set, table::column);
    // MERGE needs at least one WHEN clause, even for an update that sets nothing.
    String insert =
        batch.needsStoredRows() || (batch.kind() == StatementBatch.Kind.UPDATE && !update.isEmpty())
            ? ""
            : " WHEN NOT MATCHED"
                + (batch.kind() == StatementBatch.Kind.UPDATE ? " AND 1 = 0" : "")
                + " THEN INSERT ("
                + columns
                + ") VALUES ("
                + written.stream().mapToObj(incoming).collect(joining(", "))
                + ")";
    return "MERGE INTO "
        + table.table().name()
        + " t USING (VALUES ("
        + values
        + ")) s ("
        + columns
        + ") ON ("
        + key.stream()
            .map(column -> "t." + table.column(column) + " = " + incoming.apply(column))
            .collect(joining(" AND "))
        + ")"
        + update
        + insert;
  }
}
