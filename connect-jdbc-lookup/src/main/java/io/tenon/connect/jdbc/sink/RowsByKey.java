package io.tenon.connect.jdbc.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.RowSql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads and moves single rows of a batch's table. Each key is given as a row of the table. */
record RowsByKey(Connection connection, StatementBatch batch, RowSql sql) {
  boolean exists(@Nullable Object[] key) throws SQLException {
    return !select("1", key, row -> true).isEmpty();
  }

  /** The values of the row that a source could leave out as unchanged, by their columns' names. */
  Map<String, byte[]> largeValues(@Nullable Object[] key) throws SQLException {
    List<Column> all = batch.table().columns();
    List<Integer> columns =
        IntStream.range(0, all.size())
            .filter(
                i ->
                    sql.largeForm(i) != RowSql.LargeForm.NONE
                        && !all.get(i).computed()
                        && !batch.key().contains(i))
            .boxed()
            .toList();
    Map<String, byte[]> values = new LinkedHashMap<>();
    if (!columns.isEmpty()) {
      select(
          columns.stream().map(sql::asLargeValue).collect(joining(", ")),
          key,
          row -> read(row, columns, values));
    }
    return values;
  }

  /** The column's value among {@link #largeValues}, ready to be bound, or null. */
  @Nullable Object valueIn(Map<String, byte[]> values, int column) {
    byte[] value = values.get(batch.table().columns().get(column).name());
    return value == null
        ? null
        : switch (sql.largeForm(column)) {
          case TEXT -> new String(value, UTF_8);
          case BYTES -> value;
          case NONE -> null;
        };
  }

  /** Gives the row another key, unless it has a newer version than the delete of its old key. */
  void move(@Nullable Object[] delete, @Nullable Object[] newKey) throws SQLException {
    int version = batch.mergeSpec().version();
    boolean versioned = version >= 0 && batch.shape().written().get(version);
    String update =
        "UPDATE "
            + batch.table().name()
            + batch.key().stream()
                .map(i -> sql.column(i) + " = " + sql.parameter(i))
                .collect(joining(", ", " SET ", ""))
            + where()
            + (versioned
                ? " AND (%1$s IS NULL OR %1$s <= %2$s)"
                    .formatted(sql.column(version), sql.parameter(version))
                : "");
    try (PreparedStatement statement = connection.prepareStatement(update)) {
      int next = bindKey(statement, bindKey(statement, 1, newKey), delete);
      if (versioned) {
        sql.bind(statement, next, version, delete[version]);
      }
      statement.executeUpdate();
    }
  }

  private boolean read(ResultSet row, List<Integer> columns, Map<String, byte[]> values)
      throws SQLException {
    for (int i = 0; i < columns.size(); i++) {
      boolean binary = sql.largeForm(columns.get(i)) == RowSql.LargeForm.BYTES;
      Object value = binary ? row.getBytes(i + 1) : row.getString(i + 1);
      if (value != null) {
        values.put(
            batch.table().columns().get(columns.get(i)).name(),
            value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value);
      }
    }
    return true;
  }

  private <T> List<T> select(String list, @Nullable Object[] key, Queries.RowMapper<T> mapper)
      throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement("SELECT " + list + " FROM " + batch.table().name() + where())) {
      bindKey(statement, 1, key);
      return Queries.rows(statement.executeQuery(), mapper);
    }
  }

  private String where() {
    return batch.key().stream().map(sql::equality).collect(joining(" AND ", " WHERE ", ""));
  }

  /** Returns the next parameter. */
  private int bindKey(PreparedStatement statement, int first, @Nullable Object[] row)
      throws SQLException {
    int parameter = first;
    for (int column : batch.key()) {
      sql.bind(statement, parameter++, column, row[column]);
    }
    return parameter;
  }
}
