package io.tenon.connect.jdbc.source.plan;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import io.tenon.connect.jdbc.source.config.ColumnSelection;
import io.tenon.connect.jdbc.source.config.CursorOptions;
import io.tenon.connect.jdbc.source.table.SourceTable;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;

/**
 * The order in which a table is read: by its cursor, and then by as much of its primary key as is
 * needed to make the order unique. A position is a row's values for these parts, or for the first
 * few of them.
 *
 * @param unique whether no two rows can have the same position
 */
public record ReadOrder(SourceTable table, List<Part> parts, boolean unique) {
  /**
   * The kind of a part. Its value in a position is, in this order, a LocalDateTime, an Instant, a
   * Long, or a key's value as a Long or as text.
   */
  public enum Kind {
    LOCAL_TIME,
    TIME,
    ID,
    KEY
  }

  /**
   * One part of a position.
   *
   * @param columns the part's columns. Only a time can have several, of which the first that is not
   *     null counts
   * @param reader reads the part's value in the form that a position holds
   * @param parameter the SQL placeholder for such a value
   */
  public record Part(Kind kind, List<Integer> columns, ColumnReader reader, String parameter) {
    public int column() {
      return columns.get(0);
    }

    public boolean isTime() {
      return kind == Kind.LOCAL_TIME || kind == Kind.TIME;
    }
  }

  /** The order for the table's rows. It has no parts if the table must be read in one query. */
  static ReadOrder of(SourceTable table, SourceEnvironment environment) {
    CursorOptions options = environment.options().cursor();
    List<Part> parts = new ArrayList<>();
    if (options.byTime()) {
      parts.add(requireNotNullable(time(table, environment), table, options, options.times()));
    }
    if (options.byId()) {
      parts.add(requireNotNullable(id(table, options.ids()), table, options, options.ids()));
    }
    return options.isBulk() && !environment.options().pages().suffix().isEmpty()
        ? none(table)
        : withKey(table, parts);
  }

  public static ReadOrder none(SourceTable table) {
    return new ReadOrder(table, List.of(), false);
  }

  public static ReadOrder byKey(SourceTable table) {
    return withKey(table, List.of());
  }

  /** Whether a value of the cursor is less than the first part of a position. */
  public static boolean isBelow(Object value, List<Object> position) {
    Object lead = position.isEmpty() ? "" : position.get(0);
    return (value instanceof Long number && lead instanceof Long other && number < other)
        || (value instanceof Instant time && lead instanceof Instant later && time.isBefore(later))
        || (value instanceof LocalDateTime local
            && lead instanceof LocalDateTime laterLocal
            && local.isBefore(laterLocal));
  }

  public Part lead() {
    return parts.get(0);
  }

  Polling.Cursor cursor() {
    return switch (lead().kind) {
      case TIME -> Polling.Cursor.TIME;
      case LOCAL_TIME -> Polling.Cursor.LOCAL_TIME;
      case ID, KEY -> Polling.Cursor.ID;
    };
  }

  public void bind(PreparedStatement statement, int parameter, Part part, Object value)
      throws SQLException {
    if (value instanceof Long number) {
      statement.setLong(parameter, number);
    } else {
      ReadableTable readable = table.readable();
      readable.bind(
          statement,
          parameter,
          part.column(),
          readable.keyType(part.column()).from(null).apply(value));
    }
  }

  private static ReadOrder withKey(SourceTable table, List<Part> cursor) {
    if (!table.enforcesKeys()) {
      return new ReadOrder(table, cursor, false);
    }
    Set<Integer> covered =
        cursor.stream()
            .filter(part -> part.reader.name().equals(table.reader(part.column()).name()))
            .map(Part::column)
            .collect(Collectors.toSet());
    if (table.readable().table().uniqueKeys().stream().anyMatch(covered::containsAll)) {
      return new ReadOrder(table, cursor, true);
    }
    List<Integer> rest =
        table.primaryKey().stream().filter(column -> !covered.contains(column)).toList();
    if (rest.isEmpty() || !rest.stream().allMatch(column -> table.reader(column).ordered())) {
      return new ReadOrder(table, cursor, false);
    }
    return new ReadOrder(
        table,
        Stream.concat(cursor.stream(), rest.stream().map(column -> key(table, column))).toList(),
        true);
  }

  private static Part time(SourceTable table, SourceEnvironment environment) {
    ColumnSelection selection = environment.options().cursor().times();
    List<Integer> columns = selection.in(table);
    if (columns.isEmpty()) {
      throw new OptionException(selection.option(), "none of its patterns matches " + table);
    }
    ColumnReader first = table.reader(columns.get(0));
    ConnectType type = ConnectType.logicalOf(first.readFunction().schema());
    for (int column : columns) {
      if ((type != ConnectType.MICRO_TIMESTAMP && type != ConnectType.ZONED_TIMESTAMP)
          || ConnectType.logicalOf(table.readable().schema(column)) != type) {
        throw new OptionException(
            selection.option(),
            table.describeColumn(column)
                + " is a "
                + table.resultColumn(column).type()
                + "; a cursor takes timestamps, all with a zone or all without");
      }
    }
    String times =
        columns.stream()
            .map(
                column ->
                    environment
                        .polling()
                        .storedTime(table.reader(column).name(), table.name(column)))
            .collect(joining(", "));
    String expression = columns.size() > 1 ? "COALESCE(" + times + ")" : times;
    Temporals temporals = environment.options().connection().temporals();
    boolean zoned = type == ConnectType.ZONED_TIMESTAMP;
    ReadFunction position =
        new ReadFunction(
            first.readFunction().schema(),
            (zoned ? temporals.instant() : temporals.timestamp()).from(null));
    return new Part(
        zoned ? Kind.TIME : Kind.LOCAL_TIME,
        columns,
        new ColumnReader(expression, expression, position, first.positionGetter(), true),
        environment.polling().time("?"));
  }

  private static Part id(SourceTable table, ColumnSelection selection) {
    List<Integer> columns =
        selection.isEmpty()
            ? IntStream.range(0, table.columnCount())
                .filter(column -> table.resultColumn(column).autoIncrement())
                .boxed()
                .toList()
            : selection.in(table);
    if (columns.size() != 1) {
      throw new OptionException(
          selection.option(),
          selection.isEmpty()
              ? table
                  + " has "
                  + (columns.isEmpty() ? "no column" : "several columns")
                  + " that the database numbers; name the cursor's"
              : "it must give one column for " + table + ", and gives " + columns.size());
    } else if (!SourceTable.isWhole(table.readable().schema(columns.get(0)))) {
      throw new OptionException(
          selection.option(),
          table.describeColumn(columns.get(0))
              + " is a "
              + table.resultColumn(columns.get(0)).type()
              + ", and must hold whole numbers");
    }
    String name = table.reader(columns.get(0)).name();
    return new Part(
        Kind.ID,
        columns,
        new ColumnReader(name, name, ReadFunction.INT64, ColumnReader::wholeNumber, true),
        "?");
  }

  private static Part key(SourceTable table, int column) {
    ColumnReader reader = table.reader(column);
    Schema schema = reader.readFunction().schema();
    Coercion text = Scalars.TEXT.from(schema);
    ReadFunction position =
        new ReadFunction(
            schema,
            stored -> {
              Object value = reader.readFunction().value().apply(stored);
              if (value instanceof byte[] bytes) {
                return Base64.getEncoder().encodeToString(bytes);
              }
              return schema.name() == null && Numbers.isWhole(value)
                  ? Long.valueOf(((Number) value).longValue())
                  : text.apply(value);
            });
    return new Part(
        Kind.KEY,
        List.of(column),
        new ColumnReader(reader.name(), reader.selected(), position, reader.positionGetter(), true),
        "?");
  }

  /**
   * Only tables are checked, because a view or a query does not show whether its columns may be
   * null.
   */
  private static Part requireNotNullable(
      Part part, SourceTable table, CursorOptions options, ColumnSelection selection) {
    if (options.refusesNullable()
        && table.id().isTable()
        && part.columns.stream()
            .allMatch(column -> table.isNullable(column) && !table.primaryKey().contains(column))) {
      throw new OptionException(
          selection.option(),
          table.describeColumn(part.column())
              + " may be null, and such a row is never read; make it NOT NULL, or set "
              + CursorOptions.NON_NULL
              + "=false");
    }
    return part;
  }
}
