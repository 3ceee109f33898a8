package io.tenon.connect.jdbc.dialect.postgres.read;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresTable;
import io.tenon.connect.jdbc.dialect.postgres.session.PostgresErrorClassifier;
import io.tenon.connect.jdbc.dialect.postgres.type.PostgresType;
import io.tenon.connect.jdbc.dialect.postgres.type.PostgresValueReader;
import io.tenon.connect.jdbc.dialect.postgres.type.TypeFamily;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a lookup's statements, and distinguishes errors that a key causes from errors of the table.
 */
final class PostgresLookupQuery implements ReadableTable.Query {
  private static final ErrorClassifier CLASSIFIER = PostgresErrorClassifier.INSTANCE;
  private static final int ROWS_IN_A_FETCH = 2000;
  private static final int ROWS_IN_THE_FIRST_FETCH = 8;

  private final PostgresTable table;
  private final LookupSql sql;
  private final String findOne;
  private final String findMany;
  private final List<Integer> selected;
  private final List<PostgresValueReader> readers;
  private final List<PostgresType> keyTypes;

  PostgresLookupQuery(
      PostgresTable table,
      LookupSql sql,
      List<PostgresValueReader> columns,
      ReadableTable.LookupSpec spec) {
    this.table = table;
    this.sql = sql;
    findOne = sql.findOne();
    findMany = sql.findMany();
    selected = spec.selected();
    readers = selected.stream().map(columns::get).toList();
    keyTypes = spec.key().stream().map(table.types()::get).toList();
  }

  @Override
  public List<List<@Nullable Object[]>> find(Connection connection, List<Object[]> keys)
      throws SQLException {
    boolean single = keys.size() == 1;
    List<List<@Nullable Object[]>> found = new ArrayList<>(keys.size());
    keys.forEach(key -> found.add(new ArrayList<>(1)));
    try (PreparedStatement statement = connection.prepareStatement(single ? findOne : findMany);
        ResultSet result =
            (single ? bindOne(statement, keys.get(0)) : bindMany(statement, keys)).executeQuery()) {
      for (int rows = 1; result.next(); rows++) {
        if (rows > LookupTable.MAX_ROWS) {
          throw LookupTable.tooManyRows();
        }
        found.get(single ? 0 : result.getInt(readers.size() + 1) - 1).add(read(result));
      }
      return found;
    } catch (SQLException e) {
      // A view's own expressions can raise data errors too. So a key is at fault only if casting
      // the keys alone fails.
      if (!CLASSIFIER.isOutage(e) && !canCast(connection, keys) && canCast(connection, List.of())) {
        throw CLASSIFIER.invalidJoinKey(e);
      }
      throw CLASSIFIER.unreadable(table.table(), e);
    }
  }

  @Override
  public void scan(Connection connection, BiConsumer<Object[], @Nullable Object[]> keyAndRow)
      throws SQLException {
    List<Coercion> keyParts = keyTypes.stream().map(type -> type.keys().from(null)).toList();
    // The driver streams rows only inside a transaction.
    connection.setAutoCommit(false);
    try (PreparedStatement statement = connection.prepareStatement(sql.scan())) {
      statement.setFetchSize(ROWS_IN_THE_FIRST_FETCH);
      try (ResultSet result = statement.executeQuery()) {
        long widest = 0;
        while (result.next()) {
          Object[] key = new Object[keyParts.size()];
          for (int i = 0; i < key.length; i++) {
            key[i] = keyParts.get(i).apply(result.getString(readers.size() + 1 + i));
          }
          @Nullable Object[] row = read(result);
          keyAndRow.accept(key, row);
          widest = Math.max(widest, RecordSize.of(Arrays.asList(row)));
          result.setFetchSize(Math.min(ROWS_IN_A_FETCH, LookupTable.rowsThatFit(widest)));
        }
      }
    } catch (BadRecordException e) {
      throw new MisconfigurationException(
          table.table().name()
              + " has a key that cannot be matched in memory: "
              + e.getMessage()
              + "; use lookup.cache=PARTIAL",
          e);
    } catch (SQLException e) {
      throw CLASSIFIER.unreadable(table.table(), e);
    }
  }

  private boolean canCast(Connection connection, List<Object[]> keys) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql.castKeys())) {
      return bindMany(statement, keys).execute();
    } catch (SQLException e) {
      CLASSIFIER.rethrowIfOutage(e);
      return false;
    }
  }

  private PreparedStatement bindOne(PreparedStatement statement, Object[] key) throws SQLException {
    for (int part = 0; part < key.length; part++) {
      keyTypes.get(part).bind(statement, part + 1, key[part]);
    }
    return statement;
  }

  private PreparedStatement bindMany(PreparedStatement statement, List<Object[]> keys)
      throws SQLException {
    for (int part = 0; part < keyTypes.size(); part++) {
      TypeFamily family = keyTypes.get(part).family();
      String[] texts = new String[keys.size()];
      for (int i = 0; i < texts.length; i++) {
        texts[i] = family.text(keys.get(i)[part]);
      }
      statement.setObject(part + 1, texts);
    }
    return statement;
  }

  private @Nullable Object[] read(ResultSet result) throws SQLException {
    @Nullable Object[] row = new Object[readers.size()];
    for (int i = 0; i < row.length; i++) {
      try {
        row[i] = readers.get(i).read(result, i + 1);
      } catch (BadRecordException | ArithmeticException e) {
        String column = table.column(selected.get(i));
        String excess = readers.get(i).excess(result.getString(i + 1));
        if (excess == null) {
          throw ReadFunction.unreadable(column, table.table().name(), e);
        }
        row[i] =
            new LookupTable.UnreadableValue(
                ("column " + column + " of " + table.table().name() + " holds " + excess)
                    + ", which its Connect type cannot; use a query that casts it to text");
      }
    }
    return row;
  }
}
