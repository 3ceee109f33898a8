package io.tenon.connect.jdbc.source.table;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.text.QuotedText;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.SqlType;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A table, a view or the custom query, as it was when it was described. Columns are identified by
 * their index.
 */
public final class SourceTable {
  /** The option that lists the columns to read as text. */
  public static final String TEXT_COLUMNS = "text.columns";

  private final TableId id;
  private final ReadableTable readable;
  private final Polling polling;
  private final List<ResultColumn> resultColumns;
  private final boolean enforcesKeys;
  private final boolean selectsByName;

  /** A column as a query's result shows it. */
  public record ResultColumn(
      String name, String type, int precision, int scale, boolean autoIncrement) {}

  public SourceTable(Connection connection, TableId id, ReadableTable readable, Polling polling)
      throws SQLException {
    this.id = id;
    this.readable = readable;
    this.polling = polling;
    selectsByName =
        id.isTable()
            || IntStream.range(0, readable.table().columns().size()).anyMatch(this::isCast);
    resultColumns = readResultColumns(connection);
    enforcesKeys = id.isQuery() || polling.enforcesKeys(connection, readable);
  }

  public static boolean isWhole(Schema schema) {
    ConnectType logical = ConnectType.logicalOf(schema);
    return logical == ConnectType.DECIMAL
        ? "0".equals(schema.parameters().get(Decimal.SCALE_FIELD))
        : logical == null && schema.type().name().startsWith("INT");
  }

  /**
   * False if the table was altered between reading its description from the catalog and reading its
   * result columns.
   */
  public boolean isConsistent() {
    return resultColumns.stream()
        .map(ResultColumn::name)
        .toList()
        .equals(readable.table().columnNames());
  }

  /**
   * Whether the table is unchanged. A view or a query is compared by its result columns, because
   * its definition stays the same when an underlying table is altered.
   */
  public boolean isCurrent(Connection connection) throws SQLException {
    return (!selectsByName || readable.table().version().equals(readable.version(connection)))
        && (id.isTable() || resultColumns.equals(readResultColumns(connection)));
  }

  public TableId id() {
    return id;
  }

  public ReadableTable readable() {
    return readable;
  }

  public int columnCount() {
    return resultColumns.size();
  }

  public ResultColumn resultColumn(int column) {
    return resultColumns.get(column);
  }

  public String name(int column) {
    return resultColumns.get(column).name;
  }

  public ColumnReader reader(int column) {
    ColumnReader reader = readable.columnReader(column);
    return primaryKey().contains(column) ? reader.inKey() : reader;
  }

  /** Whether the column's field may be null, which a {@code NOT NULL} does not always rule out. */
  public boolean isOptional(int column) {
    return isNullable(column)
        || !id.isTable()
        || (reader(column).exactGetter() != null && !primaryKey().contains(column));
  }

  /** A reader of the database's own text for the column's values. */
  public ColumnReader textReader(int column) {
    String name = reader(column).name();
    SqlType type = ConnectType.of(readable.schema(column)).sqlType();
    boolean isTimestamp = type == SqlType.TIMESTAMP || type == SqlType.TIMESTAMP_WITH_ZONE;
    return new ColumnReader(
        name,
        isTimestamp ? polling.timeAsText(name) : name,
        ReadFunction.TEXT,
        ResultSet::getString,
        false);
  }

  public boolean isNullable(int column) {
    return readable.table().columns().get(column).nullable();
  }

  public boolean enforcesKeys() {
    return enforcesKeys;
  }

  public List<Integer> primaryKey() {
    return readable.table().primaryKey();
  }

  /**
   * The index of the column that an option names, or -1. The name may be qualified by a table, as
   * it is in the user's query.
   */
  public int findColumn(String name, String option) {
    List<String> names = readable.table().columnNames();
    Function<String, OptionException> ambiguous = problem -> new OptionException(option, problem);
    int column = Names.indexOf(QuotedText.unquote(name), names, ambiguous);
    return column < 0
        ? Names.indexOf(
            QuotedText.unquote(name.substring(name.lastIndexOf('.') + 1)), names, ambiguous)
        : column;
  }

  public int requireColumn(String name, String option) {
    int column = findColumn(name, option);
    if (column < 0) {
      throw new OptionException(
          option,
          id
              + " has no column "
              + Names.quote(name)
              + Spelling.suggestion(name, readable.table().columnNames()));
    }
    return column;
  }

  /** Names a column for a message, as in {@code column "id" of public.orders}. */
  public String describeColumn(int column) {
    return "column " + Names.quote(name(column)) + " of " + id;
  }

  /**
   * Reads one value of a result, and returns null for SQL NULL. A stored value that cannot be
   * converted is a misconfiguration and not a bad record, because the source may not skip its row.
   */
  public @Nullable Object read(ResultSet row, int position, int column, ColumnReader reader)
      throws SQLException {
    try {
      Object stored = reader.getter().get(row, position);
      return stored == null ? null : reader.readFunction().value().apply(stored);
    } catch (BadRecordException | ArithmeticException e) {
      throw new MisconfigurationException(
          describeColumn(column)
              + " holds a value that its Connect type cannot: "
              + e.getMessage()
              + ". Add it to "
              + TEXT_COLUMNS,
          e);
    }
  }

  private boolean isCast(int column) {
    return readable.columnReader(column).name().startsWith("CAST(");
  }

  @Override
  public String toString() {
    return id.toString();
  }

  /**
   * A table's columns are selected by name, because {@code SELECT *} would leave out hidden
   * columns. So are those of a view, if the driver can read one of them only through a cast.
   */
  private List<ResultColumn> readResultColumns(Connection connection) throws SQLException {
    StringJoiner named = new StringJoiner(", ");
    for (int i = 0; i < readable.table().columns().size(); i++) {
      String name = reader(i).name();
      String label = readable.table().columns().get(i).name();
      boolean cast = isCast(i);
      named.add(cast ? name + " AS " + Queries.quote(connection.getMetaData(), label) : name);
    }
    String columns = selectsByName ? named.toString() : "*";
    List<ResultColumn> found = new ArrayList<>();
    try (PreparedStatement statement =
            polling.prepare(
                connection, "SELECT " + columns + " FROM " + readable.source() + " t WHERE 1 = 0");
        ResultSet result = statement.executeQuery()) {
      ResultSetMetaData shown = result.getMetaData();
      for (int i = 1; i <= shown.getColumnCount(); i++) {
        found.add(
            new ResultColumn(
                shown.getColumnLabel(i),
                shown.getColumnTypeName(i),
                shown.getPrecision(i),
                shown.getScale(i),
                shown.isAutoIncrement(i)));
      }
    }
    return found;
  }
}
