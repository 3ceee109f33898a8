package io.tenon.connect.jdbc.postgres;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.Failures;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Reads a table's rows by key. */
final class PostgresLookup implements ReadableTable {
  private static final Failures FAILURES = new PostgresFailures();

  private final PostgresTable table;
  private final List<ColumnReader> readers;

  PostgresLookup(PostgresTable table, Temporals temporals) {
    this.table = table;
    this.readers = table.types().stream().map(type -> ColumnReader.of(type, temporals)).toList();
  }

  @Override
  public Table table() {
    return table.table();
  }

  @Override
  public ValueType keyType(int column) {
    return table.types().get(column).keys();
  }

  @Override
  public Schema schema(int column) {
    return readers.get(column).schema();
  }

  @Override
  public Query query(List<Integer> key, List<Integer> selected) {
    String sql =
        "SELECT "
            + selected.stream().map(table::column).collect(joining(", "))
            + " FROM "
            + table.table().name()
            + " AS t WHERE "
            + key.stream()
                .map(column -> table.equality(column, "?::" + keyCast(column)))
                .collect(joining(" AND "))
            + " LIMIT 2";
    return (connection, values) -> {
      try (PreparedStatement statement = prepare(connection, sql, key, values);
          ResultSet result = statement.executeQuery()) {
        List<@Nullable Object[]> rows = new ArrayList<>(1);
        while (result.next()) {
          rows.add(read(result, selected));
        }
        return rows;
      } catch (SQLException e) {
        if (FAILURES.kindOf(e) == Failures.Kind.OUTAGE) {
          throw e;
        }
        // A view's own expressions raise the errors of bad data too, so only the key's cast counts.
        throw casts(connection, key, values) || !casts(connection, key, new Object[values.length])
            ? new MisconfigurationException(
                "cannot read " + table.table().name() + ": " + FAILURES.explain(e), e)
            : new BadRecordException(
                "the join key is no value of its column: " + FAILURES.explain(e));
      }
    };
  }

  private boolean casts(Connection connection, List<Integer> key, @Nullable Object[] values)
      throws SQLException {
    String sql =
        key.stream().map(column -> "?::" + keyCast(column)).collect(joining(", ", "SELECT ", ""));
    try (PreparedStatement statement = prepare(connection, sql, key, values)) {
      return statement.execute();
    } catch (SQLException e) {
      if (FAILURES.kindOf(e) == Failures.Kind.OUTAGE) {
        throw e;
      }
      return false;
    }
  }

  private PreparedStatement prepare(
      Connection connection, String sql, List<Integer> key, @Nullable Object[] values)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < values.length; i++) {
      table.types().get(key.get(i)).bind(statement, i + 1, values[i]);
    }
    return statement;
  }

  /** A number too large for a narrow column matches no row, and is no error. */
  private String keyCast(int column) {
    PostgresType type = table.types().get(column);
    return type.family() == Family.INT2 || type.family() == Family.INT4 ? "int8" : type.name();
  }

  private @Nullable Object[] read(ResultSet result, List<Integer> selected) throws SQLException {
    @Nullable Object[] row = new Object[selected.size()];
    for (int i = 0; i < row.length; i++) {
      try {
        row[i] = readers.get(selected.get(i)).read(result, i + 1);
      } catch (BadRecordException | ArithmeticException e) {
        // The fault is in the table, and the record that met it is a good one.
        throw new MisconfigurationException(
            "column "
                + table.column(selected.get(i))
                + " of "
                + table.table().name()
                + " holds a value that its Connect type cannot: "
                + e.getMessage()
                + ". If the column was altered, restart the connector; otherwise look up a view"
                + " that casts it to text",
            e);
      }
    }
    return row;
  }
}
