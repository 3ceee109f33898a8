package io.tenon.connect.clickhouse.table;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.core.table.Capacity;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.ColumnDefinitions;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The columns of a ClickHouse table, as {@code auto.evolve} alters them. */
public final class ClickHouseDefinitions implements ColumnDefinitions {
  private static final Capacity.Ceiling CEILING = new Capacity.Ceiling(76, 76, false, 9);
  private static final Pattern INTEGER = Pattern.compile("(U?)Int(8|16|32|64)");
  private static final Pattern NEVER_NULLABLE =
      Pattern.compile(
          "(Nullable|Array|Map|Tuple|Nested|\\w*AggregateFunction|JSON|Variant|Dynamic|Geometry"
              + "|Point|Ring|(Multi)?(LineString|Polygon))\\b.*",
          Pattern.DOTALL);
  private static final String NULLABLE = "Nullable(";
  private static final String DICTIONARY = "LowCardinality(";

  private final TableMetadata stored;
  private final String onCluster;

  public ClickHouseDefinitions(TableMetadata stored, ClickHouseSinkOptions options) {
    this.stored = stored;
    onCluster = options.onCluster();
  }

  @Override
  public @Nullable Capacity capacity(int column) {
    String type = column < stored.columns().size() ? withoutNullable(typeOf(column)) : "";
    List<String> arguments = ClickHouseSyntax.arguments(type);
    Matcher integer = INTEGER.matcher(type);
    if (integer.matches()) {
      return Capacity.integer(Integer.parseInt(integer.group(2)) + integer.group(1).length());
    }
    return switch (type.split("\\(", 2)[0]) {
      case "Decimal" ->
          Capacity.decimal(Integer.parseInt(arguments.get(0)), Integer.parseInt(arguments.get(1)));
      case "Float32" -> Capacity.floating(Float.SIZE);
      case "Time" -> Capacity.time(0);
      case "Time64" -> Capacity.time(Integer.parseInt(arguments.get(0)));
      case "UUID" -> Capacity.UUID;
      case "Date", "Date32" -> Capacity.DATE;
      case "DateTime" -> Capacity.timestamp(0);
      case "DateTime64" -> Capacity.timestamp(Integer.parseInt(arguments.get(0)));
      default -> null;
    };
  }

  @Override
  public Capacity.Ceiling ceiling() {
    return CEILING;
  }

  @Override
  public @Nullable String comment(int column) {
    return column < stored.columns().size() ? stored.columns().get(column).comment() : null;
  }

  @Override
  public boolean zeroesAbsentColumns() {
    return !ClickHouseDdl.hasCreated(stored);
  }

  @Override
  public @Nullable String statement(ColumnChange change) {
    String clause = clause(change);
    return clause == null ? null : alter(clause);
  }

  /** A statement that alters this table by the clauses. */
  public String alter(String clauses) {
    return "ALTER TABLE " + stored.name().sql() + onCluster + " " + clauses;
  }

  /**
   * Returns null for a column that the engine's clauses name, such as one of the sorting key, and
   * for a table that only passes its rows on.
   */
  public @Nullable String clause(ColumnChange change) {
    if (!stored.isMergeTree() || change.column() >= stored.columns().size()) {
      return null;
    }
    String name = stored.columns().get(change.column()).name();
    if (ClickHouseSyntax.names(stored.engineClauses()).contains(name)) {
      return null;
    }
    String column = ClickHouseSyntax.name(name);
    if (change instanceof ColumnChange.Rename rename) {
      return "RENAME COLUMN " + column + " TO " + ClickHouseSyntax.name(rename.to());
    } else if (change instanceof ColumnChange.Comment comment) {
      return "MODIFY COLUMN "
          + column
          + (comment.text().isEmpty()
              ? " REMOVE COMMENT"
              : " COMMENT " + ClickHouseSyntax.literal(comment.text()));
    }
    String type = typeOf(change.column());
    String altered =
        change instanceof ColumnChange.Widen widen ? widened(type, widen.to()) : nullable(type);
    return altered.equals(type) ? null : "MODIFY COLUMN " + column + " " + altered;
  }

  private String typeOf(int column) {
    return stored.columns().get(column).type();
  }

  private static String widened(String type, Capacity to) {
    String name =
        switch (to.family()) {
          case INTEGER -> "Int" + to.size();
          case DECIMAL -> "Decimal(" + to.size() + ", " + to.scale() + ")";
          case FLOAT -> "Float64";
          case TIMESTAMP -> "DateTime64(" + to.scale() + zoneOf(withoutNullable(type)) + ")";
          case TIME -> "Time64(" + to.scale() + ")";
          case TEXT -> "String";
          case UUID -> "UUID";
          case DATE -> "Date32";
        };
    return type.startsWith(NULLABLE) ? nullable(name) : name;
  }

  /** The last argument of a type that keeps the times of this one. */
  private static String zoneOf(String type) {
    return type.startsWith("DateTime")
        ? ClickHouseSyntax.arguments(type).stream()
            .filter(argument -> argument.startsWith("'"))
            .map(zone -> ", " + zone)
            .collect(joining())
        : ", 'UTC'";
  }

  private static String nullable(String type) {
    if (type.startsWith(DICTIONARY)) {
      return DICTIONARY + nullable(ClickHouseSyntax.arguments(type).get(0)) + ")";
    }
    return NEVER_NULLABLE.matcher(type).matches() ? type : NULLABLE + type + ")";
  }

  private static String withoutNullable(String type) {
    return type.startsWith(NULLABLE) ? ClickHouseSyntax.arguments(type).get(0) : type;
  }
}
