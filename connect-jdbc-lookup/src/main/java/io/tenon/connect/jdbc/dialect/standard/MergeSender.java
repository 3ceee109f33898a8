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

/** Upserts with the standard's MERGE, a statement for each row and many to a round trip. */
record MergeSender(ErrorClassifier failures) implements DialectParts.Sender {
  @Override
  public void send(Connection connection, BaseTable table, StatementBatch step)
      throws SQLException {
    List<Integer> key = step.key().isEmpty() ? table.table().primaryKey() : step.key();
    boolean keyGiven = !key.isEmpty() && key.stream().allMatch(step.shape().written()::get);
    if (step.kind() == StatementBatch.Kind.DELETE) {
      new RowSender(connection, table, step, SetClause.Sum.PLAIN).delete();
    } else if (step.kind() == StatementBatch.Kind.INSERT || !keyGiven) {
      new RowSender(connection, table, step, SetClause.Sum.PLAIN).insert("");
    } else {
      int[] counts = run(connection, new RowStatement(table, merge(table, step, key)), step);
      if (step.needsStoredRows() && IntStream.of(counts).anyMatch(count -> count == 0)) {
        throw SinkStatements.noStoredRow(step);
      }
    }
  }

  /** A lone row gets a second try, since another task may have inserted its key just then. */
  private int[] run(Connection connection, RowStatement merge, StatementBatch step)
      throws SQLException {
    try {
      return merge.run(connection, step.rows());
    } catch (SQLException e) {
      if (step.rows().size() > 1 || failures.kindOf(e) != ErrorClassifier.Kind.BAD_RECORD) {
        throw e;
      }
      return merge.run(connection, step.rows());
    }
  }

  private static String merge(BaseTable table, StatementBatch step, List<Integer> key) {
    BitSet written = step.shape().written();
    IntFunction<String> given = column -> "s." + table.column(column);
    String columns = table.list(written.stream());
    String values =
        written.stream()
            .mapToObj(
                column ->
                    "CAST("
                        + RowStatement.value(column)
                        + " AS "
                        + StandardTypes.castType(table.facts().get(column))
                        + ")")
            .collect(joining(", "));
    Map<Integer, String> set =
        new SetClause(step, column -> "t." + table.column(column), given, SetClause.Sum.PLAIN)
            .values(true);
    if (set.isEmpty()) {
      // With nothing to set, a column is set to itself, for the sake of the count.
      step.shape().unchanged().stream()
          .forEach(column -> set.put(column, "t." + table.column(column)));
    }
    String update =
        step.kind() == StatementBatch.Kind.INSERT_IF_ABSENT || set.isEmpty()
            ? ""
            : set.entrySet().stream()
                .map(entry -> table.column(entry.getKey()) + " = " + entry.getValue())
                .collect(joining(", ", " WHEN MATCHED THEN UPDATE SET ", ""));
    // MERGE needs one of its clauses, even in an update that sets nothing.
    String insert =
        step.needsStoredRows() || (step.kind() == StatementBatch.Kind.UPDATE && !update.isEmpty())
            ? ""
            : " WHEN NOT MATCHED"
                + (step.kind() == StatementBatch.Kind.UPDATE ? " AND 1 = 0" : "")
                + " THEN INSERT ("
                + columns
                + ") VALUES ("
                + written.stream().mapToObj(given).collect(joining(", "))
                + ")";
    return "MERGE INTO "
        + table.table().name()
        + " t USING (VALUES ("
        + values
        + ")) s ("
        + columns
        + ") ON ("
        + key.stream()
            .map(column -> "t." + table.column(column) + " = " + given.apply(column))
            .collect(joining(" AND "))
        + ")"
        + update
        + insert;
  }
}
