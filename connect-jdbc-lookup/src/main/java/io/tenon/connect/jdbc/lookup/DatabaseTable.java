package io.tenon.connect.jdbc.lookup;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.join.JoinOptions;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Field;
import org.jspecify.annotations.Nullable;

/** Asks the database for each key, in auto-commit mode, so that no snapshot is ever stale. */
final class DatabaseTable implements LookupTable {
  private final ConnectionPool pool;
  private final Dialect dialect;
  private final JdbcLookupOptions options;
  private final AtomicReference<@Nullable Plan> plan = new AtomicReference<>();

  private record Plan(Signature signature, ReadableTable.Query query) {}

  DatabaseTable(ConnectionPool pool, Dialect dialect, JdbcLookupOptions options) {
    this.pool = pool;
    this.dialect = dialect;
    this.options = options;
  }

  @Override
  public Signature signature() {
    return plan().signature;
  }

  @Override
  public List<@Nullable Object[]> find(Object[] key) {
    ReadableTable.Query query = plan().query;
    return pool.call(connection -> query.run(connection, key));
  }

  /**
   * With no lock, so that in an outage each task waits by its own deadline. The first plan stays.
   */
  private Plan plan() {
    if (plan.get() == null) {
      plan.compareAndSet(null, pool.call(this::describe));
    }
    return requireNonNull(plan.get());
  }

  private Plan describe(Connection connection) throws SQLException {
    ReadableTable readable =
        dialect.readableTable(connection, options.table(), options.connection().temporals());
    if (readable == null) {
      throw new MisconfigurationException(
          "there is no table " + options.table() + " to look up; check the option table");
    }
    Table table = readable.table();
    List<Integer> key =
        options.join().on().stream()
            .map(condition -> column(table, condition.column(), "on"))
            .toList();
    List<Integer> selected = new ArrayList<>();
    List<Field> fields = new ArrayList<>();
    for (JoinOptions.Selection selection : selections(table, key)) {
      int column = column(table, selection.column(), "select");
      String name = Objects.requireNonNullElse(selection.alias(), table.columnNames().get(column));
      if (fields.stream().map(Field::name).anyMatch(name::equals)) {
        throw new MisconfigurationException(
            "select gives two columns the name " + Names.quote(name));
      }
      fields.add(new Field(name, fields.size(), readable.schema(column)));
      selected.add(column);
    }
    List<ValueType> keyTypes = key.stream().map(readable::keyType).toList();
    return new Plan(new Signature(table.name(), keyTypes, fields), readable.query(key, selected));
  }

  private List<JoinOptions.Selection> selections(Table table, List<Integer> key) {
    if (!options.join().select().isEmpty()) {
      return options.join().select();
    }
    return IntStream.range(0, table.columns().size())
        .filter(column -> !key.contains(column))
        .mapToObj(column -> new JoinOptions.Selection(table.columnNames().get(column), null))
        .toList();
  }

  private static int column(Table table, String name, String option) {
    int column = Names.indexOf(name, table.columnNames(), MisconfigurationException::new);
    if (column < 0) {
      throw new MisconfigurationException(
          "the option "
              + option
              + " names "
              + Names.quote(name)
              + ", but "
              + table.name()
              + " has only "
              + table.columnNames());
    }
    return column;
  }
}
