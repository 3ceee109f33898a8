package io.tenon.connect.clickhouse.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.types.ServerTypes;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.sink.config.AppendOptions;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The statements of {@code auto.create} and {@code auto.evolve}. */
public final class ClickHouseDdl {
  private static final String FORMAT_PREFIX = "tenon-connect format ";
  private static final String FORMAT = FORMAT_PREFIX + 3;
  private static final String VERSION = AppendOptions.VERSION_COLUMN;
  private static final String DELETED = "_deleted";
  private static final int MAX_PRECISION = 76;
  private static final int MAX_DEPTH = 8;

  /** The type for a number whose schema gives no scale. */
  private static final String ANY_NUMBER = "Decimal(76, 30)";

  private final ClickHouseSinkOptions options;

  public ClickHouseDdl(ClickHouseSinkOptions options) {
    this.options = options;
  }

  /**
   * The table is never partitioned, because an upsert cannot replace a row in another partition.
   */
  public String create(
      ClickHouseTableName name,
      List<NewColumn> columns,
      List<String> key,
      boolean upserts,
      ServerTypes server) {
    List<String> definitions = new ArrayList<>();
    columns.stream()
        .filter(
            column ->
                !upserts || Stream.of(VERSION, DELETED).noneMatch(column.name()::equalsIgnoreCase))
        .forEach(
            column ->
                definitions.add(
                    key.contains(column.name())
                        ? keyDefinition(column)
                        : definition(column, false, server)));
    if (upserts) {
      SqlType versions =
          columns.stream()
              .filter(column -> column.name().equals(VERSION))
              .map(NewColumn::type)
              .findAny()
              .orElse(SqlType.BIGINT);
      definitions.addAll(List.of(VERSION + " " + versionType(versions), DELETED + " UInt8"));
    }
    return create(
        name,
        String.join(", ", definitions),
        upserts ? "ReplacingMergeTree(" + VERSION + ", " + DELETED + ")" : "MergeTree",
        key,
        FORMAT,
        !options.cluster().isEmpty());
  }

  public String create(
      ClickHouseTableName name,
      String columns,
      String engine,
      List<String> key,
      String comment,
      boolean replicated) {
    return "CREATE TABLE IF NOT EXISTS "
        + name.sql()
        + options.onCluster()
        + " ("
        + columns
        + ") ENGINE = "
        + (replicated ? "Replicated" : "")
        + engine
        + " ORDER BY "
        + (key.isEmpty()
            ? "tuple()"
            : key.stream().map(ClickHouseSyntax::name).collect(joining(", ", "(", ")")))
        + " SETTINGS "
        + (replicated ? "" : "non_")
        + "replicated_deduplication_window = "
        + Deduplication.WINDOW
        + " COMMENT "
        + ClickHouseSyntax.literal(comment);
  }

  public String addColumns(ClickHouseTableName name, List<NewColumn> columns, ServerTypes server) {
    return columns.stream()
        .map(column -> "ADD COLUMN IF NOT EXISTS " + definition(column, true, server))
        .collect(joining(", ", "ALTER TABLE " + name.sql() + options.onCluster() + " ", ""));
  }

  private static String versionType(SqlType sample) {
    return switch (sample) {
      case TEXT, DATE, TIMESTAMP, TIMESTAMP_WITH_ZONE -> "DateTime64(9, 'UTC')";
      case DECIMAL -> "UInt256";
      default -> "UInt64";
    };
  }

  static boolean hasCreated(TableMetadata table) {
    return table.comment().startsWith(FORMAT_PREFIX);
  }

  /** The server cannot alter a column of the sorting key, so it starts with room to grow. */
  private static String keyDefinition(NewColumn column) {
    if (column.name().equals(Table.ROW_ID)) {
      return Table.ROW_ID + " UInt128";
    }
    SqlType type =
        column.type() == SqlType.SMALLINT || column.type() == SqlType.INTEGER
            ? SqlType.BIGINT
            : column.type();
    boolean nanos = fractionDigits(ConnectType.logicalOf(column.schema())) > 6;
    return nameOf(column) + " " + scalar(type, nanos ? column.schema() : null);
  }

  private static String nameOf(NewColumn column) {
    if (column.name().matches("|_row_exists|_block_number|_block_offset")) {
      throw new BadRecordException(
          "field "
              + Names.quote(column.name())
              + " cannot name a column in ClickHouse; rename it with ReplaceField");
    }
    return ClickHouseSyntax.name(column.name());
  }

  private String definition(NewColumn column, boolean added, ServerTypes server) {
    Schema schema = column.schema();
    String type = schema == null ? scalar(column.type(), null) : type(schema, 0);
    if (schema == null
        && column.type() == SqlType.JSON
        && column.object()
        && options.structsAsJson()) {
      type = "JSON";
    }
    return nameOf(column)
        + " "
        + (column.nullable() ? nullable(type) : type)
        + defaultClause(column, type, added, server)
        + (column.comment().isEmpty()
            ? ""
            : " COMMENT " + ClickHouseSyntax.literal(column.comment()));
  }

  /**
   * A default that the type cannot hold is left out of a new table, which has no rows to need it.
   */
  private String defaultClause(NewColumn column, String type, boolean added, ServerTypes server) {
    Object value = column.defaultValue();
    if (value == null) {
      return "";
    }
    try {
      return " DEFAULT "
          + DefaultLiterals.of(
              type,
              requireNonNull(column.schema()),
              value,
              ClickHouseTable.typesFor(column.name(), options, server));
    } catch (BadRecordException e) {
      if (added) {
        throw e.at("the default of field " + Names.quote(column.name()));
      }
      return "";
    }
  }

  private String type(Schema schema, int depth) {
    if (ConnectType.logicalOf(schema) != null
        || ConnectType.isGeometry(schema)
        || depth > MAX_DEPTH) {
      return scalar(ConnectType.of(schema).sqlType(), schema);
    }
    return switch (schema.type()) {
      case ARRAY -> "Array(" + member(schema.valueSchema(), depth) + ")";
      case MAP ->
          "Map("
              + (schema.keySchema().type().name().startsWith("INT")
                  ? type(schema.keySchema(), depth)
                  : "String")
              + ", "
              + member(schema.valueSchema(), depth)
              + ")";
      case STRUCT -> options.structsAsJson() ? "JSON" : "String";
      case INT8 -> "Int8";
      default -> scalar(ConnectType.of(schema).sqlType(), schema);
    };
  }

  private String member(Schema schema, int depth) {
    return schema.isOptional() ? nullable(type(schema, depth + 1)) : type(schema, depth + 1);
  }

  private static String scalar(SqlType type, @Nullable Schema schema) {
    return switch (type) {
      case BOOLEAN -> "Bool";
      case SMALLINT -> "Int16";
      case INTEGER -> "Int32";
      case BIGINT -> "Int64";
      case REAL -> "Float32";
      case DOUBLE -> "Float64";
      case DECIMAL ->
          decimal(schema == null || schema.parameters() == null ? Map.of() : schema.parameters());
      case DATE -> "Date32";
      case TIMESTAMP, TIMESTAMP_WITH_ZONE ->
          "DateTime64(" + fractionDigits(ConnectType.logicalOf(schema)) + ", 'UTC')";
      case UUID -> "UUID";
      case TEXT, BYTES, TIME, TIME_WITH_ZONE, INTERVAL, JSON -> "String";
    };
  }

  private static int fractionDigits(@Nullable ConnectType type) {
    if (type == ConnectType.NANO_TIMESTAMP || type == ConnectType.NANO_INSTANT) {
      return 9;
    }
    return type == ConnectType.TIMESTAMP || type == ConnectType.MILLI_TIMESTAMP ? 3 : 6;
  }

  private static String decimal(Map<String, String> parameters) {
    String scale = parameters.getOrDefault(Decimal.SCALE_FIELD, "");
    String precision = parameters.getOrDefault("connect.decimal.precision", "");
    if (!scale.matches("\\d{1,2}")) {
      return ANY_NUMBER;
    }
    int digits =
        precision.matches("\\d{1,2}")
            ? Math.min(Integer.parseInt(precision), MAX_PRECISION)
            : MAX_PRECISION;
    return Integer.parseInt(scale) > digits ? "String" : "Decimal(" + digits + ", " + scale + ")";
  }

  private static String nullable(String type) {
    return type.matches("(Array|Map)\\(.*|JSON") ? type : "Nullable(" + type + ")";
  }
}
