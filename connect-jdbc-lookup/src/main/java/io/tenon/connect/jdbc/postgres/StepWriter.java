package io.tenon.connect.jdbc.postgres;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.table.Step;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends each step in the fastest way that keeps its meaning. */
final class StepWriter {
  /** Below this, staging costs more than it saves. */
  private static final int MIN_STAGED_ROWS = 64;

  private static final int ROWS_IN_FLIGHT = 1_000;

  private final StagingTables stages = new StagingTables();

  void beginTransaction() {
    stages.beginTransaction();
  }

  void write(Connection connection, PostgresTable table, Step step) throws SQLException {
    StepSql sql = new StepSql(table, step);
    List<Family> families =
        IntStream.of(sql.columns()).mapToObj(column -> table.types().get(column).family()).toList();
    long count;
    if (!isBulk(step, sql)) {
      count = sendAsParameters(connection, table, step, sql);
    } else if (step.kind() == Step.Kind.INSERT
        && table.takesCopy()
        && !families.contains(Family.TEXT_FORM)) {
      CopyStream.send(
          connection, table.table().name() + sql.columnList(), table, sql.columns(), step.rows());
      return;
    } else if (table.mayStage()) {
      String stage = stages.empty(connection, families);
      CopyStream.send(connection, stage, table, sql.columns(), step.rows());
      // Not prepared: the best plan depends on the sizes that the two tables have now.
      try (Statement statement = connection.createStatement()) {
        count = statement.executeUpdate(sql.fromStage(stage));
      }
    } else {
      count = sendAsParameters(connection, table, step, sql);
    }
    if (sql.needsStoredRows() && count < step.rows().size()) {
      throw noStoredRow(table, step);
    }
  }

  private static boolean isBulk(Step step, StepSql sql) {
    boolean oneStatementWillDo =
        switch (step.order()) {
          case ANY -> true;
          // An INSERT takes its rows in order. An UPDATE takes them as its join finds them.
          case KEPT -> !sql.updatesFirst();
          case ONE_BY_ONE -> false;
        };
    return oneStatementWillDo && step.rows().size() >= MIN_STAGED_ROWS && sql.columns().length > 0;
  }

  /** A statement for each row, many to a round trip. */
  private static long sendAsParameters(
      Connection connection, PostgresTable table, Step step, StepSql sql) throws SQLException {
    int[] columns = sql.columns();
    long count = 0;
    try (PreparedStatement statement = connection.prepareStatement(sql.fromParameters())) {
      int added = 0;
      for (@Nullable Object[] row : step.rows()) {
        for (int i = 0; i < columns.length; i++) {
          table.types().get(columns[i]).bind(statement, i + 1, row[columns[i]]);
        }
        statement.addBatch();
        if (++added % ROWS_IN_FLIGHT == 0 || added == step.rows().size()) {
          count += IntStream.of(statement.executeBatch()).sum();
        }
      }
    }
    return count;
  }

  private static BadRecordException noStoredRow(PostgresTable table, Step step) {
    return new BadRecordException(
        "the source left "
            + step.shape().unchanged().stream().mapToObj(table::column).collect(joining(", "))
            + " out as unchanged, and "
            + table.table().name()
            + " has no row of this key to keep the value from; set REPLICA IDENTITY FULL on the"
            + " source table");
  }
}
