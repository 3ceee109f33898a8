package io.tenon.connect.jdbc.standard;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.table.Step;
import io.tenon.connect.jdbc.dialect.Assignments;
import io.tenon.connect.jdbc.dialect.Failures;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import io.tenon.connect.jdbc.portable.Parts;
import io.tenon.connect.jdbc.portable.PlainTable;
import io.tenon.connect.jdbc.portable.RowSender;
import io.tenon.connect.jdbc.portable.RowStatement;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Upserts with the standard's MERGE, a statement for each row and many to a round trip. */
record MergeSender(Failures failures) implements Parts.Sender {
  @Override
  public void send(Connection connection, PlainTable table, Step step) throws SQLException {
    List<Integer> key = step.key().isEmpty() ? table.table().primaryKey() : step.key();
    boolean keyGiven = !key.isEmpty() && key.stream().allMatch(step.shape().written()::get);
    if (step.kind() == Step.Kind.DELETE) {
      new RowSender(connection, table, step, Assignments.Sum.PLAIN).delete();
    } else if (step.kind() == Step.Kind.INSERT || !keyGiven) {
      new RowSender(connection, table, step, Assignments.Sum.PLAIN).insert("");
    } else {
      int[] counts = run(connection, new RowStatement(table, merge(table, step, key)), step);
      if (step.needsStoredRows() && IntStream.of(counts).anyMatch(count -> count == 0)) {
        throw SinkStatements.noStoredRow(step);
      }
    }
  }

  /** A lone row gets a second try, since another task may have inserted its key just then. */
  private int[] run(Connection connection, RowStatement merge, Step step) throws SQLException {
    try {
      return merge.run(connection, step.rows());
    } catch (SQLException e) {
      if (step.rows().size() > 1 || failures.kindOf(e) != Failures.Kind.BAD_RECORD) {
        throw e;
      }
      return merge.run(connection, step.rows());
    }
  }

  private static String merge(PlainTable table, Step step, List<Integer> key) {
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
        new Assignments(step, column -> "t." + table.column(column), given, Assignments.Sum.PLAIN)
            .values(true);
    if (set.isEmpty()) {
      // With nothing to set, a column is set to itself, for the sake of the count.
      step.shape().unchanged().stream()
          .forEach(column -> set.put(column, "t." + table.column(column)));
    }
    String update =
        step.kind() == Step.Kind.INSERT_IF_ABSENT || set.isEmpty()
            ? ""
            : set.entrySet().stream()
                .map(entry -> table.column(entry.getKey()) + " = " + entry.getValue())
                .collect(joining(", ", " WHEN MATCHED THEN UPDATE SET ", ""));
    // MERGE needs one of its clauses, even in an update that sets nothing.
    String insert =
        step.needsStoredRows() || (step.kind() == Step.Kind.UPDATE && !update.isEmpty())
            ? ""
            : " WHEN NOT MATCHED"
                + (step.kind() == Step.Kind.UPDATE ? " AND 1 = 0" : "")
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
