package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.progress.Activity;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.ForeignKeyCatalog;
import io.tenon.connect.core.table.ForeignKeyConstraint;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the rows at the ends of foreign keys with the dialect's lookups. */
final class JdbcForeignKeyCatalog implements ForeignKeyCatalog {
  private static final Logger LOG = LoggerFactory.getLogger(JdbcForeignKeyCatalog.class);

  private final ConnectionPool pool;
  private final SinkStatements statements;
  private final Dialect dialect;
  private final Temporals temporals;

  /** By the text of the query. */
  private final Map<String, KeyLookup> lookups = new HashMap<>();

  /** The key's columns come first in the query, and a constant last. */
  private record KeyLookup(ReadableTable table, ReadableTable.Query query) {}

  private interface QueryText {
    String on(Connection connection) throws SQLException;
  }

  JdbcForeignKeyCatalog(
      ConnectionPool pool, SinkStatements statements, Dialect dialect, Temporals temporals) {
    this.pool = pool;
    this.statements = statements;
    this.dialect = dialect;
    this.temporals = temporals;
  }

  @Override
  public List<ForeignKeyConstraint> around(Table table) {
    lookups.clear();
    return pool.call(connection -> statements.foreignKeysAround(connection, table));
  }

  @Override
  public BitSet withoutParent(ForeignKeyConstraint foreignKey, List<Object[]> values) {
    Activity.noteTable(foreignKey.parent());
    return select(
        values, false, connection -> keysOf(connection, foreignKey, foreignKey.parentColumns()));
  }

  @Override
  public BitSet withChildren(
      ForeignKeyConstraint foreignKey, List<String> keyColumns, List<Object[]> keys) {
    Activity.noteTable(foreignKey.child());
    return select(
        keys,
        true,
        connection ->
            keysOf(connection, foreignKey, keyColumns)
                + " WHERE EXISTS (SELECT 1 FROM "
                + foreignKey.child()
                + " c WHERE "
                + equal(connection, foreignKey.childColumns(), foreignKey.parentColumns())
                + (foreignKey.child().equals(foreignKey.parent())
                    ? " AND NOT (" + equal(connection, keyColumns, keyColumns) + ")"
                    : "")
                + ")");
  }

  @Override
  public boolean hasChildren(ForeignKeyConstraint foreignKey) {
    Activity.noteTable(foreignKey.child());
    try {
      return pool.call(
          connection -> {
            StringJoiner query =
                new StringJoiner(" AND ", "SELECT 1 FROM " + foreignKey.child() + " WHERE ", "");
            for (String column : foreignKey.childColumns()) {
              query.add(Queries.quote(connection.getMetaData(), column) + " IS NOT NULL");
            }
            return Queries.hasRow(connection, query.toString());
          });
    } catch (MisconfigurationException e) {
      LOG.debug("{} cannot be read", foreignKey.child(), e);
      return false;
    }
  }

  /** Returns the indexes of the keys that the query finds, or of those that it does not find. */
  private BitSet select(List<Object[]> keys, boolean found, QueryText query) {
    BitSet selected = new BitSet();
    try {
      for (int first = 0; first < keys.size(); first += LookupTable.MAX_ROWS) {
        List<Object[]> some =
            keys.subList(first, Math.min(keys.size(), first + LookupTable.MAX_ROWS));
        List<List<@Nullable Object[]>> rows =
            pool.call(connection -> find(connection, query.on(connection), some));
        for (int i = 0; i < rows.size(); i++) {
          selected.set(first + i, rows.get(i).isEmpty() != found);
        }
      }
    } catch (MisconfigurationException | BadRecordException e) {
      LOG.debug("The rows of a foreign key cannot be read, so its changes are tried instead", e);
      lookups.clear();
    }
    return selected;
  }

  private List<List<@Nullable Object[]>> find(
      Connection connection, String query, List<Object[]> keys) throws SQLException {
    KeyLookup lookup = lookups.get(query);
    int width = keys.get(0).length;
    if (lookup == null) {
      ReadableTable table = dialect.readableQuery(connection, query, temporals);
      List<Integer> key = IntStream.range(0, width).boxed().toList();
      lookup =
          new KeyLookup(
              table, table.query(new ReadableTable.LookupSpec(key, List.of(width), List.of(), 1)));
      lookups.put(query, lookup);
    }
    // A child's column may be another kind of number than its parent's.
    for (int part = 0; part < width; part++) {
      if (lookup.table.table().columns().get(part).category() == Column.Category.EXACT) {
        Coercion coercion = lookup.table.keyType(part).from(null);
        for (Object[] key : keys) {
          key[part] = coercion.apply(key[part]);
        }
      }
    }
    return lookup.query.find(connection, keys);
  }

  private static String keysOf(
      Connection connection, ForeignKeyConstraint foreignKey, List<String> columns)
      throws SQLException {
    StringBuilder select = new StringBuilder("SELECT ");
    for (String column : columns) {
      select.append("p.").append(Queries.quote(connection.getMetaData(), column)).append(", ");
    }
    return select + "1 AS tenon_found FROM " + foreignKey.parent() + " p";
  }

  private static String equal(Connection connection, List<String> ofChild, List<String> ofParent)
      throws SQLException {
    List<String> conditions = new ArrayList<>();
    for (int i = 0; i < ofChild.size(); i++) {
      conditions.add(
          "c."
              + Queries.quote(connection.getMetaData(), ofChild.get(i))
              + " = p."
              + Queries.quote(connection.getMetaData(), ofParent.get(i)));
    }
    return String.join(" AND ", conditions);
  }
}
