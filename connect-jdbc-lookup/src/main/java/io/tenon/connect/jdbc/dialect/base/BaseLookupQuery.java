package io.tenon.connect.jdbc.dialect.base;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A lookup's statements. If Java compares the keys as the database does, one SELECT asks for a list
 * of keys, and each row is matched to its key in Java. Otherwise each key gets its own SELECT in a
 * UNION ALL, which labels the rows with the key's index. The column's collation then decides which
 * rows match.
 */
final class BaseLookupQuery implements ReadableTable.Query {
  /**
   * The two limits stay within what SQLite allows in a union, and what Oracle allows in an IN list.
   */
  private static final int KEYS_IN_A_UNION = 250;

  private static final int KEYS_IN_A_LIST = 1000;
  private static final int ROWS_IN_A_FETCH = 100;

  private final BaseReadableTable readable;
  private final BaseTable table;
  private final ReadableTable.LookupSpec spec;
  private final List<Coercion> keyCoercions;
  private final boolean plainKey;

  /**
   * Selects the result columns, the key columns and the ordering columns, as {@code c0}, {@code c1}
   * and so on.
   */
  private final String select;

  BaseLookupQuery(BaseReadableTable readable, ReadableTable.LookupSpec spec) {
    this.readable = readable;
    this.table = readable.baseTable();
    this.spec = spec;
    keyCoercions = spec.key().stream().map(column -> readable.keyType(column).from(null)).toList();
    plainKey = spec.key().stream().allMatch(column -> table.mappings().get(column).plainEquality());
    List<Integer> columns =
        Stream.of(
                spec.selected(),
                spec.key(),
                spec.order().stream().map(ReadableTable.Order::column).toList())
            .flatMap(List::stream)
            .toList();
    select =
        IntStream.range(0, columns.size())
            .mapToObj(i -> readable.selected(columns.get(i)) + " AS c" + i)
            .collect(joining(", ", "SELECT ", ""));
  }

  /** With no keys, this only checks that the statement runs. */
  @Override
  public List<List<@Nullable Object[]>> find(Connection connection, List<Object[]> keys)
      throws SQLException {
    List<List<@Nullable Object[]>> found = new ArrayList<>(keys.size());
    try {
      if (keys.isEmpty()) {
        Queries.execute(connection, ordered(rows("", "1 = 0")));
      }
      int max = plainKey && keyCoercions.size() == 1 ? KEYS_IN_A_LIST : KEYS_IN_A_UNION;
      for (int first = 0; first < keys.size(); first += max) {
        found.addAll(
            findChunk(connection, keys.subList(first, Math.min(first + max, keys.size()))));
        if (found.stream().mapToInt(List::size).sum() > LookupTable.MAX_ROWS) {
          throw LookupTable.tooManyRows();
        }
      }
      return found;
    } catch (SQLException e) {
      // A query's own expressions can fail on stored data. Such a failure is not the record's
      // fault.
      if (readable.classifier().isCausedByKey(e)) {
        throw readable.classifier().invalidJoinKey(e);
      }
      throw readable.classifier().unreadable(table.table(), e);
    }
  }

  @Override
  public void scan(Connection connection, BiConsumer<Object[], @Nullable Object[]> keyAndRow)
      throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement(ordered(rows("", eachPart(" IS NOT NULL"))))) {
      statement.setFetchSize(ROWS_IN_A_FETCH);
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          Object[] key = key(result);
          if (key.length > 0) {
            keyAndRow.accept(key, read(result));
          }
        }
      }
    } catch (SQLException e) {
      throw readable.classifier().unreadable(table.table(), e);
    }
  }

  private List<List<@Nullable Object[]>> findChunk(Connection connection, List<Object[]> keys)
      throws SQLException {
    List<List<@Nullable Object[]>> found = new ArrayList<>();
    Map<Object, List<@Nullable Object[]>> byKey = new HashMap<>();
    keys.forEach(
        key -> found.add(byKey.computeIfAbsent(Keys.identity(key), first -> new ArrayList<>(1))));
    try (PreparedStatement statement = connection.prepareStatement(ordered(search(keys.size())))) {
      int parameter = 0;
      for (Object[] key : keys) {
        for (Object part : key) {
          statement.setObject(++parameter, part);
        }
      }
      int max = keys.size() == 1 ? spec.rowsPerKey() : LookupTable.MAX_ROWS + 1;
      statement.setMaxRows(max);
      statement.setFetchSize(Math.min(max, ROWS_IN_A_FETCH));
      try (ResultSet result = statement.executeQuery()) {
        for (int count = 1; result.next(); count++) {
          if (count > LookupTable.MAX_ROWS) {
            throw LookupTable.tooManyRows();
          }
          List<@Nullable Object[]> rows =
              plainKey ? byKey.get(Keys.identity(key(result))) : found.get(result.getInt("n"));
          if (rows != null && rows.size() < spec.rowsPerKey()) {
            rows.add(read(result));
          }
        }
      }
    }
    return found;
  }

  private String search(int keys) {
    if (!plainKey) {
      return IntStream.range(0, keys)
          .mapToObj(n -> rows(", " + n + " AS n", eachPart(" = ?")))
          .collect(joining(" UNION ALL "));
    }
    return rows(
        "",
        keyCoercions.size() == 1
            ? eachPart(" IN (" + String.join(", ", Collections.nCopies(keys, "?")) + ")")
            : String.join(" OR ", Collections.nCopies(keys, "(" + eachPart(" = ?") + ")")));
  }

  private String rows(String extra, String condition) {
    return select + extra + " FROM " + readable.source() + " t WHERE " + condition;
  }

  /**
   * Orders nulls with a CASE, because databases differ in where they put nulls and in the syntax
   * that chooses.
   */
  private String ordered(String rows) {
    StringJoiner order =
        new StringJoiner(", ", "SELECT * FROM (" + rows + ") u ORDER BY ", "").setEmptyValue(rows);
    int position = spec.selected().size() + keyCoercions.size();
    for (ReadableTable.Order by : spec.order()) {
      String column = "c" + position++;
      order
          .add(
              "CASE WHEN "
                  + column
                  + " IS NULL THEN "
                  + (by.nullsFirst() ? "0 ELSE 1" : "1 ELSE 0")
                  + " END")
          .add(column + (by.descending() ? " DESC" : ""));
    }
    return order.toString();
  }

  private String eachPart(String test) {
    return spec.key().stream()
        .map(column -> "t." + table.column(column) + test)
        .collect(joining(" AND "));
  }

  /** Empty if a part is read as null, as a zero date may be. */
  private Object[] key(ResultSet result) throws SQLException {
    Object[] key = new Object[keyCoercions.size()];
    for (int i = 0; i < key.length; i++) {
      Object part =
          value(result, spec.selected().size() + i, spec.key().get(i), keyCoercions.get(i));
      if (part == null) {
        return new Object[0];
      }
      key[i] = part;
    }
    return key;
  }

  private @Nullable Object[] read(ResultSet result) throws SQLException {
    @Nullable Object[] row = new Object[spec.selected().size()];
    for (int i = 0; i < row.length; i++) {
      int column = spec.selected().get(i);
      row[i] = value(result, i, column, table.mappings().get(column).readFunction().value());
    }
    return row;
  }

  private @Nullable Object value(ResultSet result, int position, int column, Coercion coercion)
      throws SQLException {
    try {
      Object stored = table.mappings().get(column).getter().get(result, position + 1);
      return stored == null ? null : coercion.apply(stored);
    } catch (BadRecordException | ArithmeticException e) {
      throw ReadFunction.unreadable(table.column(column), table.table().name(), e);
    }
  }
}
