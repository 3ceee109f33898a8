package io.tenon.connect.jdbc.lookup;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.join.JoinOptions;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.join.cache.CacheOptions;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Field;

/** A lookup's options, bound to its table. */
record LookupPlan(LookupTable.Signature signature, ReadableTable.Query query) {
  /** Throws {@link OptionException} for a table or a column that is not there. */
  static LookupPlan of(Connection connection, Dialect dialect, JdbcLookupOptions options)
      throws SQLException {
    ReadableTable readable = describe(connection, dialect, options);
    Table table = readable.table();
    List<Integer> key =
        options.join().on().stream()
            .map(condition -> column(table, condition.column(), JoinOptions.ON))
            .toList();
    if (options.cache().comparesKeysInMemory()) {
      key.forEach(column -> checkComparable(table.columns().get(column)));
    }
    List<Integer> selected = new ArrayList<>();
    List<Field> fields = new ArrayList<>();
    for (JoinOptions.SelectedColumn selection : selections(options.join(), table, key)) {
      int column = column(table, selection.column(), JoinOptions.SELECT);
      String name = Objects.requireNonNullElse(selection.alias(), table.columnNames().get(column));
      JoinOptions.addColumn(fields, name, readable.schema(column));
      selected.add(column);
    }
    List<ValueType> keyTypes = key.stream().map(readable::keyType).toList();
    return new LookupPlan(
        new LookupTable.Signature(table.name(), keyTypes, fields, false),
        readable.query(
            new ReadableTable.LookupSpec(
                key, selected, order(options, table), options.join().matches().rowsNeeded())));
  }

  private static ReadableTable describe(
      Connection connection, Dialect dialect, JdbcLookupOptions options) throws SQLException {
    TableName name = options.table();
    Temporals temporals = options.connection().temporals();
    ReadableTable readable;
    try {
      readable =
          name == null
              ? dialect.readableQuery(connection, options.query(), temporals)
              : dialect.readableTable(connection, name, temporals);
    } catch (SQLException e) {
      if (dialect.errorClassifier().isOutage(e)) {
        throw e;
      }
      String advice =
          options.query().contains("?")
              ? "; a query takes no parameters, since on names the columns to match, and the"
                  + " operator ? is written ??"
              : "";
      throw new OptionException(
          options.sourceOption(), dialect.errorClassifier().explain(e) + advice);
    }
    if (readable == null) {
      throw new OptionException(
          JdbcLookupOptions.TABLE, "there is no table " + name + " to look up");
    }
    return readable;
  }

  private static void checkComparable(Column key) {
    if (!key.plainEquality()) {
      throw new OptionException(
          CacheOptions.CACHE,
          "FULL compares keys in memory, and only the database can compare "
              + Names.quote(key.name())
              + ", because of its type or its collation; use PARTIAL");
    }
  }

  private static List<ReadableTable.Order> order(JdbcLookupOptions options, Table table) {
    if (options.order().isEmpty() && options.join().matches() != JoinOptions.Matches.FAIL) {
      return table.primaryKey().stream()
          .map(column -> new ReadableTable.Order(column, false, false))
          .toList();
    }
    return options.order().stream()
        .map(
            by ->
                new ReadableTable.Order(
                    column(table, by.column(), JdbcLookupOptions.ORDER),
                    by.descending(),
                    by.nullsFirst()))
        .toList();
  }

  private static List<JoinOptions.SelectedColumn> selections(
      JoinOptions join, Table table, List<Integer> key) {
    if (!join.select().isEmpty()) {
      return join.select();
    }
    return IntStream.range(0, table.columns().size())
        .filter(column -> !key.contains(column))
        .mapToObj(column -> new JoinOptions.SelectedColumn(table.columnNames().get(column), null))
        .toList();
  }

  private static int column(Table table, String name, String option) {
    return JoinOptions.column(name, table.columnNames(), option, table.name());
  }
}
