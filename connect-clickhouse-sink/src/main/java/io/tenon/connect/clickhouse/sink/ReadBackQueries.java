package io.tenon.connect.clickhouse.sink;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.clickhouse.types.RowBinary;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.Table;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds and runs the queries that read a target table's rows back. */
final class ReadBackQueries {
  private final ClickHouseSession session;
  private final ServerSettings settings;
  private final ClickHouseStore store;
  private final RowBinary buffer = new RowBinary();

  ReadBackQueries(ClickHouseSession session, ServerSettings settings, ClickHouseStore store) {
    this.session = session;
    this.settings = settings;
    this.store = store;
  }

  /**
   * The table is checked afterwards, because the bytes of an altered column have another layout.
   */
  List<List<String>> query(Table table, String sql) {
    List<List<String>> rows = read(table, sql);
    store.checkUnchanged(table);
    return rows;
  }

  List<List<String>> read(Table table, String sql) {
    try {
      return session.execute(sql, settings.forReadingBack(sql.length()), null);
    } catch (MisconfigurationException e) {
      store.checkUnchanged(table);
      throw new MisconfigurationException(
          "a change needs an earlier row of "
              + table.name()
              + ", which cannot be read; check that the user has SELECT on it: "
              + e.getMessage(),
          e);
    }
  }

  static void requireReadable(ClickHouseTable table, BitSet columns) {
    int nested = columns.nextSetBit(table.stored().columns().size());
    if (nested >= 0) {
      throw new MisconfigurationException(
          "the Nested structure "
              + name(table.table(), nested)
              + " of "
              + table.table().name()
              + " cannot be read back, which a change needs; create the table with"
              + " flatten_nested=0");
    }
  }

  /** A table function whose rows are these RowBinary bytes. */
  static String inline(ClickHouseTable table, List<Integer> columns, String hex) {
    String structure =
        columns.stream()
            .map(column -> "c" + column + " " + table.stored().columns().get(column).type())
            .collect(joining(", "));
    return "format(RowBinary, %s, unhex('%s'))".formatted(ClickHouseSyntax.literal(structure), hex);
  }

  byte[] encode(ClickHouseTable table, List<Integer> columns, @Nullable Object[] row) {
    buffer.clear();
    columns.forEach(column -> requireNonNull(table.types().get(column)).write(row[column], buffer));
    return buffer.toArray();
  }

  static String names(Table table, List<Integer> columns) {
    return columns.stream().map(column -> name(table, column)).collect(joining(", "));
  }

  static String name(Table table, int column) {
    return ClickHouseSyntax.name(table.columns().get(column).name());
  }
}
