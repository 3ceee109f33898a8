package io.tenon.connect.jdbc.dialect.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.table.Capacity;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.MySqlIntegers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.SqlType;
import io.tenon.connect.core.value.WireValues;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import io.tenon.connect.jdbc.dialect.base.BaseTable;
import io.tenon.connect.jdbc.dialect.base.ColumnMapping;
import io.tenon.connect.jdbc.dialect.base.ColumnMappings;
import io.tenon.connect.jdbc.dialect.base.ColumnMetadata;
import io.tenon.connect.jdbc.dialect.base.DialectParts;
import java.math.BigDecimal;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The column types of MySQL and MariaDB. */
final class MySqlTypes implements DialectParts.Types {
  static final Map<String, Integer> INTEGER_BITS =
      Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "integer", 32, "bigint", 64);
  private static final int MAX_PRECISION = MySqlDefinitions.CEILING.precision();
  private static final int MAX_SCALE = MySqlDefinitions.CEILING.scale();

  private final ZeroDates zeroDates;

  MySqlTypes(ZeroDates zeroDates) {
    this.zeroDates = zeroDates;
  }

  static boolean isMariaDb(DatabaseMetaData server) throws SQLException {
    return server.getDatabaseProductName().equals("MariaDB");
  }

  /**
   * Most collations ignore letter case or trailing spaces, and a FLOAT equals no decimal literal.
   */
  @Override
  public String identity(String name, ColumnMetadata column, DatabaseMetaData server)
      throws SQLException {
    String exact = "CAST(CONVERT(%s USING utf8mb4) AS BINARY)";
    String family = family(column);
    return switch (family.equals("json") && isMariaDb(server) ? "longtext" : family) {
      case "char" -> exact.formatted(name) + " = " + exact.formatted("RTRIM(?)");
      case "varchar", "tinytext", "text", "mediumtext", "longtext" ->
          exact.formatted(name) + " = " + exact.formatted("?");
      case "json" -> name + " = CAST(? AS JSON)";
      case "float" -> name + " = CAST(? AS FLOAT)";
      case "binary" -> name + " = CAST(? AS BINARY(" + column.size() + "))";
      default -> name + " = ?";
    };
  }

  @Override
  public String deleteOne(String table, String condition) {
    return "DELETE FROM " + table + " WHERE " + condition + " LIMIT 1";
  }

  @Override
  public ColumnMapping mappingOf(
      ColumnMetadata column, ColumnMappings common, DatabaseMetaData server) throws SQLException {
    String family = family(column);
    Integer bits = INTEGER_BITS.get(family);
    if (bits != null) {
      return MySqlNumbers.integer(bits, column.typeName().contains("unsigned"), common);
    }
    MySqlTimes times = new MySqlTimes(common, zeroDates, column.scale(), !isMariaDb(server));
    return switch (family) {
      case "decimal" -> common.decimal((int) column.size(), column.scale());
      case "float", "double" -> MySqlNumbers.approximate(column, family.equals("double"), common);
      case "bit" -> MySqlNumbers.bit((int) column.size(), common);
      case "year" -> MySqlNumbers.year(common);
      case "char", "varchar" ->
          common.text(column.size(), column.exactText() && family.equals("varchar"));
      case "tinytext", "text", "mediumtext", "longtext" -> common.text(0, column.exactText());
      case "inet4", "inet6" -> common.text(0, false);
      case "set" -> MySqlTexts.set(column.typeName(), common);
      case "enum" -> MySqlTexts.enumeration(column.typeName(), common);
      case "json" -> MySqlTexts.json(common);
      case "uuid" -> common.uuid().boundAs(Object::toString);
      case "binary" -> common.bytes().withoutPlainEquality();
      case "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> common.bytes();
      case "date" -> times.date();
      case "time" -> times.time();
      case "datetime" -> times.dateTime();
      case "timestamp" -> times.timestamp();
      case "vector" -> MySqlBinaries.vector();
      default ->
          MySqlBinaries.SPATIAL.contains(family)
              ? MySqlBinaries.spatial(family)
              : common
                  .unwritable(column)
                  .withGetter(ResultSet::getBytes)
                  .withReadFunction(ReadFunction.BYTES);
    };
  }

  /**
   * A FLOAT is widened to a double, because the server prints only six of its digits. The driver
   * cannot read a result that has a VECTOR.
   */
  @Override
  public String selected(String name, ColumnMetadata column) {
    return switch (family(column)) {
      case "float" -> name + " + 0e0";
      case "vector" -> "CAST(" + name + " AS BINARY)";
      default -> name;
    };
  }

  /**
   * An enum does not count as ordered, because the server sorts its values in another order than it
   * compares them.
   */
  @Override
  public ColumnReader columnReader(String name, ColumnMetadata column, ColumnMapping mapping) {
    String family = family(column);
    boolean dated = family.matches("date(time)?|timestamp");
    return new ColumnReader(
        family.equals("vector") ? selected(name, column) : name,
        selected(name, column),
        mapping.readFunction(),
        mapping.getter(),
        dated
            || INTEGER_BITS.containsKey(family)
            || family.matches("(var)?(char|binary)|decimal|uuid"),
        dated && zeroDates != ZeroDates.EXCEPTION ? ZeroDates.positionGetter(family) : null);
  }

  @Override
  public String typeFor(NewColumn column, boolean inKey, DatabaseMetaData server)
      throws SQLException {
    return typeInKey(column, inKey ? List.of(column) : List.of(), server);
  }

  /** Key columns are sensitive to letter case and trailing spaces, as Kafka's keys are. */
  @Override
  public String typeInKey(NewColumn column, List<NewColumn> key, DatabaseMetaData server)
      throws SQLException {
    boolean inKey = !key.isEmpty();
    String own = ownType(column, inKey, server);
    if (own != null) {
      return own;
    }
    int length = inKey ? MySqlKeyLength.of(key, server) : 0;
    return switch (column.array() ? SqlType.JSON : column.type()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, DOUBLE, DATE, JSON ->
          column.array() ? "JSON" : column.type().name();
      case REAL -> "FLOAT";
      case DECIMAL ->
          "DECIMAL("
              + precision(column.digits())
              + ", "
              + Math.min(MAX_SCALE, column.scale().orElse(MAX_SCALE))
              + ")";
      case TEXT, TIME_WITH_ZONE, INTERVAL ->
          inKey
              ? "VARCHAR("
                  + length
                  + ") COLLATE utf8mb4_"
                  + (isMariaDb(server) ? "nopad" : "0900")
                  + "_bin"
              : "LONGTEXT";
      case BYTES -> inKey ? "VARBINARY(" + length + ")" : "LONGBLOB";
      case TIME -> "TIME(6)";
      case TIMESTAMP, TIMESTAMP_WITH_ZONE -> "DATETIME(6)";
      case UUID -> "CHAR(36)";
    };
  }

  /**
   * Returns a type of MySQL's own for a field of one of Debezium's types, or null if the portable
   * type serves. A vector gets the most dimensions, because MySQL's column takes any shorter one.
   */
  private static @Nullable String ownType(NewColumn column, boolean inKey, DatabaseMetaData server)
      throws SQLException {
    Schema schema = column.schema();
    if (schema == null) {
      return null;
    } else if (MySqlIntegers.isUnsignedLong(schema)) {
      return "BIGINT UNSIGNED";
    }
    return switch (ConnectType.of(schema)) {
      case YEAR -> "YEAR";
      case BITS -> bitLength(schema) == 0 ? null : "BIT(" + bitLength(schema) + ")";
      case GEOMETRY, GEOGRAPHY -> inKey ? null : "GEOMETRY";
      case POINT -> inKey ? null : "POINT";
      case FLOAT_VECTOR, DOUBLE_VECTOR ->
          isMariaDb(server) || server.getDatabaseMajorVersion() < 9 ? null : "VECTOR(16383)";
      default -> null;
    };
  }

  /** Returns 0 unless the schema is that of a bit string that a BIT column holds. */
  private static int bitLength(@Nullable Schema schema) {
    if (schema == null || ConnectType.of(schema) != ConnectType.BITS) {
      return 0;
    }
    int length = WireValues.parameter(schema, "length", 0);
    return length > 0 && length <= Long.SIZE ? length : 0;
  }

  private static int precision(Capacity number) {
    return number.size() == 0 ? MAX_PRECISION : Math.min(MAX_PRECISION, number.size());
  }

  @Override
  public ColumnDefinitions definitions(BaseTable table, String quote) {
    return new MySqlDefinitions(table, quote);
  }

  /** The value is coerced as a record's would be, so that old rows and new ones agree. */
  @Override
  public String literal(NewColumn column, Object value, ColumnMappings common) {
    if (bitLength(column.schema()) > 0) {
      return MySqlNumbers.littleEndian(Scalars.toBytes(value)).toString();
    }
    SqlType type = column.array() ? SqlType.JSON : column.type();
    ColumnMapping mapping =
        switch (type) {
          case DECIMAL -> common.decimal(0, 0);
          case DATE -> common.date();
          case TIME ->
              common
                  .time()
                  .withValues(
                      common
                          .temporals()
                          .duration()
                          .then(time -> MySqlTimes.number((Duration) time)));
          case TIMESTAMP, TIMESTAMP_WITH_ZONE ->
              common
                  .timestamp()
                  .boundAs(
                      time ->
                          DateTimeFormatter.ISO_LOCAL_DATE_TIME
                              .format((LocalDateTime) time)
                              .replace('T', ' '));
          case BYTES -> common.bytes();
          case JSON -> common.json();
          default -> common.text(0, true);
        };
    Object stored = mapping.values().from(column.schema()).apply(value);
    return switch (type) {
      case DECIMAL, TIME -> ((BigDecimal) stored).toPlainString();
      case DATE, TIMESTAMP, TIMESTAMP_WITH_ZONE -> "'" + stored + "'";
      case BYTES -> "(X'" + HexFormat.of().formatHex((byte[]) stored) + "')";
      default -> literal(stored.toString());
    };
  }

  /** A hex literal means the same whether or not {@code NO_BACKSLASH_ESCAPES} is set. */
  @Override
  public String literal(String text) {
    return "(CONVERT(X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "' USING utf8mb4))";
  }

  @Override
  public String commentClause(String text) {
    return " COMMENT '" + text + "'";
  }

  @Override
  public String createTable(String name, String columns, String note) {
    return "CREATE TABLE "
        + name
        + " ("
        + columns
        + ") ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COMMENT = '"
        + note
        + "'";
  }

  static String family(ColumnMetadata column) {
    return column.typeName().split("[ (]", 2)[0];
  }
}
