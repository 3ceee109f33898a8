package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.table.DescribedTables;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads single columns of the tables that the sink writes, above all their versions. */
final class RowVersionReader {
  private static final Logger LOG = LoggerFactory.getLogger(RowVersionReader.class);
  private static final int KEYS_IN_A_QUERY = 1_000;

  private final ConnectionPool pool;
  private final JdbcConnectionOptions options;
  private final Dialect dialect;
  private final TableCatalog catalog;
  private final Clock clock;
  private final DescribedTables<Map<Integer, ColumnQuery>> queries = new DescribedTables<>();

  private record ColumnQuery(ReadableTable.Query query, Coercion coercion) {}

  RowVersionReader(
      ConnectionPool pool,
      JdbcConnectionOptions options,
      Dialect dialect,
      TableCatalog catalog,
      Clock clock) {
    this.pool = pool;
    this.options = options;
    this.dialect = dialect;
    this.catalog = catalog;
    this.clock = clock;
  }

  /** Scans the table. If the scan times out, this returns null instead of failing the task. */
  @Nullable BigInteger highest(Table table, int column) {
    long start = clock.nanoTime();
    try {
      return VersionStore.wholeNumber(pool.call(connection -> highest(connection, table, column)));
    } catch (OutageException e) {
      if (clock.nanoTime() - start < options.timeout().toNanos()) {
        throw e;
      }
      LOG.info("{} is too large to search for its highest version", table.name());
      return null;
    }
  }

  List<@Nullable Object> ofKeys(Table table, List<Integer> key, int column, List<Object[]> keys) {
    List<@Nullable Object> versions = new ArrayList<>();
    try {
      for (int first = 0; first < keys.size(); first += KEYS_IN_A_QUERY) {
        List<Object[]> some = keys.subList(first, Math.min(keys.size(), first + KEYS_IN_A_QUERY));
        pool.call(
            connection -> {
              ColumnQuery prepared = queryFor(connection, table, key, column);
              for (List<@Nullable Object[]> rows : prepared.query.find(connection, some)) {
                Object value = rows.isEmpty() ? null : rows.get(0)[0];
                versions.add(value == null ? null : prepared.coercion.apply(value));
              }
              return true;
            });
      }
    } catch (MisconfigurationException e) {
      catalog.checkUnchanged(table);
      throw e;
    }
    return versions;
  }

  /** As {@link TableCatalog#holds}. */
  boolean holds(Table table, List<Integer> key, @Nullable Object[] row, int column) {
    List<Object[]> keys = List.<Object[]>of(key.stream().map(i -> row[i]).toArray());
    return pool.call(
        connection -> {
          ColumnQuery prepared = queryFor(connection, table, key, column);
          List<@Nullable Object[]> found = prepared.query.find(connection, keys).get(0);
          if (found.isEmpty()) {
            return false;
          }
          Object value = found.get(0)[0];
          Object stored = value == null ? null : prepared.coercion.apply(value);
          return (stored instanceof BigDecimal number && row[column] instanceof BigDecimal other)
              ? number.compareTo(other) == 0
              : Objects.deepEquals(stored, row[column]);
        });
  }

  /** As {@link TableCatalog#hasNull}. */
  boolean hasNull(Table table, int column) {
    return pool.call(
        connection -> {
          ReadableTable readable = readable(connection, table);
          String name = readable.columnReader(column).name();
          return Queries.hasRow(
              connection, "SELECT 1 FROM " + readable.source() + " t WHERE " + name + " IS NULL");
        });
  }

  private String highest(Connection connection, Table table, int column) throws SQLException {
    ReadableTable readable = readable(connection, table);
    String query =
        "SELECT MAX(" + readable.columnReader(column).name() + ") FROM " + readable.source() + " t";
    return Queries.queryOne(connection, query, row -> String.valueOf(row.getString(1)));
  }

  private ColumnQuery queryFor(Connection connection, Table table, List<Integer> key, int column)
      throws SQLException {
    if (queries.find(table) == null) {
      queries.put(table, new HashMap<>());
    }
    ColumnQuery prepared = queries.get(table).get(column);
    if (prepared == null) {
      ReadableTable readable = readable(connection, table);
      prepared =
          new ColumnQuery(
              readable.query(new ReadableTable.LookupSpec(key, List.of(column), List.of(), 1)),
              table.columns().get(column).type().from(readable.schema(column)));
      queries.get(table).put(column, prepared);
    }
    return prepared;
  }

  private ReadableTable readable(Connection connection, Table table) throws SQLException {
    ReadableTable readable =
        dialect.readableTable(connection, TableName.parse(table.name()), options.temporals());
    if (readable == null || !readable.table().columnNames().equals(table.columnNames())) {
      throw new TableChangedException(table);
    }
    return readable;
  }
}
