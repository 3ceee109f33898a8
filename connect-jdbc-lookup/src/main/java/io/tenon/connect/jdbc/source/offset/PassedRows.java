package io.tenon.connect.jdbc.source.offset;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.source.plan.ReadOrder;
import io.tenon.connect.jdbc.source.plan.SourceEnvironment;
import io.tenon.connect.jdbc.source.plan.TablePlan;
import io.tenon.connect.jdbc.source.table.SourceTable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the rows that a cursor has passed, for a {@link ContinuityCheck}. */
public final class PassedRows {
  private final SourceEnvironment environment;
  private final ReadOrder order;
  private final SourceTable table;
  private final SampledColumns sampled;
  private final List<ColumnReader> readers;

  /** A row's position, and the checksums of its sampled columns. */
  public static final class Row {
    final List<Object> position;
    final int[] checksums;

    Row(List<Object> position, int[] checksums) {
      this.position = position;
      this.checksums = checksums;
    }
  }

  /**
   * The first and the last of the rows at or before a position.
   *
   * @param first the first row, or an empty list
   * @param last the last rows, newest first
   */
  public record Ends(List<Row> first, List<Row> last) {
    RowSample sample(SampledColumns columns) {
      List<int[]> rising = new ArrayList<>();
      last.forEach(row -> rising.add(0, row.checksums));
      return last.isEmpty()
          ? RowSample.EMPTY
          : RowSample.of(columns, first.isEmpty() ? rising.get(0) : first.get(0).checksums, rising);
    }
  }

  PassedRows(SourceEnvironment environment, TablePlan plan) {
    this.environment = environment;
    order = plan.order();
    table = plan.table();
    sampled = new SampledColumns(order, environment.options().records().columnTypes());
    readers =
        sampled.columns().stream()
            .map(column -> environment.options().records().columnTypes().reader(table, column))
            .toList();
  }

  SampledColumns sampled() {
    return sampled;
  }

  /**
   * Reads both ends in one transaction, so that no TRUNCATE or DROP can come between the two
   * queries.
   */
  Ends ends(Connection connection, List<Object> position) throws SQLException {
    environment.begin(connection);
    Ends ends =
        new Ends(
            rows(connection, position, "", 1),
            rows(connection, position, " DESC", RowSample.LAST_ROWS));
    connection.setAutoCommit(true);
    return ends;
  }

  /**
   * The time that a position's row has now. The row is found by the parts of the position that
   * follow the time.
   */
  Optional<Object> currentTimeOf(Connection connection, List<Object> position) throws SQLException {
    List<ReadOrder.Part> parts = order.parts();
    ReadOrder.Part lead = order.lead();
    String sql =
        parts.stream()
            .skip(1)
            .map(part -> part.reader().name() + " = " + part.parameter())
            .collect(
                joining(
                    " AND ", "SELECT MAX(" + lead.reader().name() + ")" + from() + " WHERE ", ""));
    try (PreparedStatement statement = environment.polling().prepare(connection, sql)) {
      for (int i = 1; i < parts.size(); i++) {
        order.bind(statement, i, parts.get(i), position.get(i));
      }
      return Queries.rows(
              statement.executeQuery(),
              row -> Optional.ofNullable(table.read(row, 1, lead.column(), lead.reader())))
          .get(0);
    }
  }

  private List<Row> rows(Connection connection, List<Object> position, String direction, int limit)
      throws SQLException {
    List<ReadOrder.Part> parts = order.parts();
    // The first condition is redundant, but it lets the database use an index.
    List<Integer> bound = new ArrayList<>(List.of(0));
    StringBuilder where = new StringBuilder(compared(0, " <= ")).append(" AND ");
    for (int i = 0; i < position.size() - 1; i++) {
      where.append('(').append(compared(i, " < ")).append(" OR ");
      where.append(compared(i, " = ")).append(" AND ");
      bound.addAll(List.of(i, i));
    }
    where.append(compared(position.size() - 1, " <= ")).append(")".repeat(position.size() - 1));
    bound.add(position.size() - 1);
    parts.forEach(
        part -> where.append(" AND ").append(part.reader().name()).append(" IS NOT NULL"));
    String sql =
        Stream.concat(readers.stream(), parts.stream().map(ReadOrder.Part::reader))
                .map(ColumnReader::selected)
                .collect(joining(", ", "SELECT ", from() + " WHERE " + where))
            + parts.stream()
                .map(part -> part.reader().name() + direction)
                .collect(joining(", ", " ORDER BY ", environment.polling().limit(limit)));
    try (PreparedStatement statement = environment.polling().prepare(connection, sql)) {
      for (int i = 0; i < bound.size(); i++) {
        order.bind(statement, i + 1, parts.get(bound.get(i)), position.get(bound.get(i)));
      }
      statement.setMaxRows(limit);
      // Rows may be very wide, and only their checksums are kept, so they are fetched two at a
      // time.
      statement.setFetchSize(Math.min(limit, 2));
      return Queries.rows(statement.executeQuery(), this::row);
    }
  }

  private Row row(ResultSet result) throws SQLException {
    int[] checksums = new int[readers.size()];
    for (int i = 0; i < checksums.length; i++) {
      checksums[i] =
          SampledColumns.checksum(read(result, i + 1, sampled.columns().get(i), readers.get(i)));
    }
    List<Object> position = new ArrayList<>();
    for (ReadOrder.Part part : order.parts()) {
      Object value =
          read(result, readers.size() + position.size() + 1, part.column(), part.reader());
      position.add(value == null ? "" : value);
    }
    return new Row(position, checksums);
  }

  /**
   * These rows are not sent, so a value that has no Connect form is read as null and does not fail
   * the task.
   */
  private @Nullable Object read(ResultSet result, int index, int column, ColumnReader reader)
      throws SQLException {
    try {
      return table.read(result, index, column, reader);
    } catch (MisconfigurationException unreadable) {
      return null;
    }
  }

  private String compared(int part, String operator) {
    return order.parts().get(part).reader().name() + operator + order.parts().get(part).parameter();
  }

  private String from() {
    return " FROM " + table.readable().source() + " t";
  }
}
