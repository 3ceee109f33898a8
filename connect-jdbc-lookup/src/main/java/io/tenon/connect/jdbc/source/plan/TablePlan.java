package io.tenon.connect.jdbc.source.plan;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.dialect.CursorOrigin;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import io.tenon.connect.jdbc.source.config.SourceOptions;
import io.tenon.connect.jdbc.source.table.SourceTable;
import io.tenon.connect.jdbc.source.table.TableId;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is computed once for a table, and is valid until the table is altered.
 *
 * @param origin where the cursor's values come from, or null in {@code bulk} mode
 * @param warnings the warnings to log when reading starts
 */
public record TablePlan(
    SourceTable table,
    ReadOrder order,
    RowConverter converter,
    @Nullable CursorOrigin origin,
    List<String> warnings) {
  private static final int TRIES = 3;

  /** Empty if the table is gone. Throws {@link OptionException}. */
  public static Optional<TablePlan> of(
      Connection connection, TableId id, SourceEnvironment environment) throws SQLException {
    try {
      for (int tries = 0; tries < TRIES; tries++) {
        ReadableTable readable = describe(connection, id, environment);
        if (readable == null) {
          return Optional.empty();
        }
        TablePlan plan = unlessAltered(connection, id, readable, environment);
        if (plan != null) {
          return Optional.of(plan);
        }
      }
      throw new OutageException("the columns of " + id + " keep changing", null);
    } catch (MisconfigurationException e) {
      throw new OptionException(
          environment.options().tables().option(), "cannot read " + id + ": " + e.getMessage());
    }
  }

  private static @Nullable ReadableTable describe(
      Connection connection, TableId id, SourceEnvironment environment) throws SQLException {
    SourceOptions options = environment.options();
    Temporals temporals = options.connection().temporals();
    return id.isQuery()
        ? environment.dialect().readableQuery(connection, options.tables().query(), temporals)
        : environment.dialect().readableTable(connection, id.tableName(), temporals);
  }

  /**
   * Returns null if the table changed meanwhile. Planning takes several queries, and an ALTER or a
   * DROP can come between any two of them.
   */
  private static @Nullable TablePlan unlessAltered(
      Connection connection, TableId id, ReadableTable readable, SourceEnvironment environment)
      throws SQLException {
    try {
      SourceTable table = new SourceTable(connection, id, readable, environment.polling());
      return table.isConsistent() ? of(connection, table, environment) : null;
    } catch (SQLException e) {
      if (environment.isOutage(e)
          || id.isQuery()
          || readable.table().version().equals(readable.version(connection))) {
        throw e;
      }
      return null;
    }
  }

  private static TablePlan of(
      Connection connection, SourceTable table, SourceEnvironment environment) throws SQLException {
    SourceOptions options = environment.options();
    ReadOrder order = ReadOrder.of(table, environment);
    RowConverter records = new RowConverter(table, options.records());
    CursorOrigin origin = null;
    List<String> warnings = new ArrayList<>();
    if (!options.cursor().isBulk()) {
      origin = environment.polling().origin(connection, cursorColumn(order));
      CursorCheck.requireNone(origin.hazards(), options.cursor());
      CursorCheck.requireZone(connection, order, environment);
      if (table.id().isTable() && !isIndexed(connection, order)) {
        warnings.add(
            "no index starts with the cursor of "
                + table
                + ", so each poll reads all of the table; create one on "
                + order.lead().reader().name().replaceAll("\\bt\\.", ""));
      }
    }
    if (!options.records().softDeleteColumn().isEmpty() && !records.marksDeletes()) {
      warnings.add(
          table
              + " has no column "
              + options.records().softDeleteColumn()
              + ", so none of its rows becomes a tombstone for it");
    }
    return new TablePlan(table, order, records, origin, warnings);
  }

  private static Polling.CursorColumn cursorColumn(ReadOrder order) {
    SourceTable table = order.table();
    int column = order.lead().column();
    return new Polling.CursorColumn(
        table.readable(),
        table.id().isQuery() ? null : table.id().tableName(),
        table.id().isTable(),
        column,
        order.cursor(),
        table.resultColumn(column).autoIncrement());
  }

  /** Must not be called in {@code bulk} mode. */
  public CursorOrigin cursorOrigin() {
    return Objects.requireNonNull(origin);
  }

  /** The names of the key's columns, with commas between them. */
  public String keyNames() {
    return converter.keyColumns().stream().map(table::name).collect(Collectors.joining(","));
  }

  public Polling.Cursor cursor() {
    return order.cursor();
  }

  /** If the cursor is an expression, any expression index is assumed to be on that expression. */
  private static boolean isIndexed(Connection connection, ReadOrder order) throws SQLException {
    SourceTable table = order.table();
    int column = order.lead().column();
    boolean plain = order.lead().reader().name().equals(table.reader(column).name());
    TableId id = table.id();
    List<String> names = table.readable().table().columnNames();
    return (plain && table.primaryKey().indexOf(column) == 0)
        || Queries.rows(
                connection
                    .getMetaData()
                    .getIndexInfo(id.catalog(), id.schema(), id.name(), false, true),
                row -> {
                  String first =
                      row.getInt("ORDINAL_POSITION") == 1
                          ? String.valueOf(row.getString("COLUMN_NAME"))
                          : null;
                  return plain
                      ? table.name(column).equals(first)
                      : first != null && !names.contains(first);
                })
            .contains(true);
  }
}
