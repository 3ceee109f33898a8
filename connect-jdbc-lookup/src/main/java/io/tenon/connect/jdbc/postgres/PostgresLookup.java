package io.tenon.connect.jdbc.postgres;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Reads a table's rows by key. */
final class PostgresLookup implements ReadableTable {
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
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        for (int i = 0; i < values.length; i++) {
          table.types().get(key.get(i)).bind(statement, i + 1, values[i]);
        }
        try (ResultSet result = statement.executeQuery()) {
          List<@Nullable Object[]> rows = new ArrayList<>(1);
          while (result.next()) {
            rows.add(read(result, selected));
          }
          return rows;
        }
      }
    };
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
