package io.tenon.connect.jdbc.dialect.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.cdc.MySqlLabels;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.table.Capacity;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.SqlType;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import io.tenon.connect.jdbc.dialect.base.BaseTable;
import io.tenon.connect.jdbc.dialect.base.ColumnMapping;
import io.tenon.connect.jdbc.dialect.base.ColumnMappings;
import io.tenon.connect.jdbc.dialect.base.ColumnMetadata;
import io.tenon.connect.jdbc.dialect.base.DialectParts;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** The column types of MySQL and MariaDB. */
final class MySqlTypes implements DialectParts.Types {
  static final Map<String, Integer> INTEGER_BITS =
      Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "integer", 32, "bigint", 64);
  private static final int MAX_PRECISION = MySqlDefinitions.CEILING.precision();
  private static final int MAX_SCALE = MySqlDefinitions.CEILING.scale();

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
      return integer(bits, column.typeName().contains("unsigned"), common);
    }
    UnaryOperator<Duration> seconds = fraction(column.scale(), !isMariaDb(server));
    return switch (family) {
      case "decimal" -> common.decimal((int) column.size(), column.scale());
      case "float" -> common.approximate(false);
      case "double" -> common.approximate(true);
      case "bit" -> bit((int) column.size(), common);
      case "year" -> common.integer(1901, 2155);
      case "char", "varchar" ->
          common.text(column.size(), column.exactText() && family.equals("varchar"));
      case "tinytext", "text", "mediumtext", "longtext" -> common.text(0, column.exactText());
      case "set", "inet4", "inet6" -> common.text(0, false);
      case "enum" -> common.text(0, false).beforeStoring(labels(column.typeName()));
      case "json" -> common.json();
      case "uuid" -> common.uuid().boundAs(Object::toString);
      case "binary" -> common.bytes().withoutPlainEquality();
      case "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> common.bytes();
      case "date" -> common.date();
      case "time" ->
          common
              .time()
              .beforeStoring(time -> seconds.apply((Duration) time))
              .boundAs(time -> ColumnMappings.clockText((Duration) time))
              .withReadFunction(
                  new ReadFunction(common.time().readFunction().schema(), MySqlTypes::micros));
      case "datetime" ->
          common.timestamp().beforeStoring(time -> roundFraction((LocalDateTime) time, seconds));
      case "timestamp" ->
          common
              .instant()
              .boundAs(time -> LocalDateTime.ofInstant((Instant) time, ZoneOffset.UTC))
              .beforeStoring(time -> roundFraction((LocalDateTime) time, seconds))
              .withGetter(
                  (row, index) -> row.getString(index) == null ? null : row.getString(index) + "Z");
      // Spatial and vector types, which the server sends as their stored bytes.
      default ->
          common
              .unwritable(column)
              .withGetter(ResultSet::getBytes)
              .withReadFunction(ReadFunction.BYTES);
    };
  }

  /**
   * A FLOAT is widened to a double, because the server prints only six of its digits. An enum does
   * not count as ordered, because the server sorts its values in another order than it compares
   * them.
   */
  @Override
  public ColumnReader columnReader(String name, ColumnMetadata column, ColumnMapping mapping) {
    String family = family(column);
    return family.equals("float")
        ? new ColumnReader(name, name + " + 0e0", mapping.readFunction(), mapping.getter(), false)
        : mapping.columnReader(
            name,
            INTEGER_BITS.containsKey(family)
                || family.matches("(var)?(char|binary)|decimal|uuid|date(time)?|timestamp"));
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
    SqlType type = column.array() ? SqlType.JSON : column.type();
    ColumnMapping mapping =
        switch (type) {
          case DECIMAL -> common.decimal(0, 0);
          case DATE -> common.date();
          case TIME -> common.time().boundAs(time -> ColumnMappings.clockText((Duration) time));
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
      case DECIMAL -> ((BigDecimal) stored).toPlainString();
      case DATE, TIME, TIMESTAMP, TIMESTAMP_WITH_ZONE -> "'" + stored + "'";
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

  /** A TIME can also hold a duration, from -838 to 838 hours. */
  private static Object micros(Object stored) {
    String text = (String) stored;
    String[] parts = text.replace("-", "").split(":", 3);
    long micros =
        (Long.parseLong(parts[0]) * 60 + Long.parseLong(parts[1])) * 60_000_000
            + new BigDecimal(parts[2]).movePointRight(6).longValueExact();
    return text.startsWith("-") ? -micros : micros;
  }

  private static ColumnMapping integer(int bits, boolean unsigned, ColumnMappings common) {
    if (unsigned && bits == Long.SIZE) {
      return common
          .decimal(0, 0)
          .withReadFunction(ReadFunction.decimal(20, 0))
          .beforeStoring(MySqlTypes::unsignedLong);
    }
    long max = -1L >>> (Long.SIZE - bits + (unsigned ? 0 : 1));
    return common.integer(unsigned ? 0 : -max - 1, max);
  }

  private static Object unsignedLong(Object value) {
    BigDecimal number = ((BigDecimal) value).stripTrailingZeros();
    if (number.scale() > 0
        || number.signum() < 0
        || number.toBigInteger().bitLength() > Long.SIZE) {
      throw new BadRecordException("expected a whole number from 0 to 18446744073709551615");
    }
    return number.setScale(0, RoundingMode.UNNECESSARY);
  }

  private static ColumnMapping bit(int bits, ColumnMappings common) {
    ColumnMapping number =
        common
            .integer(0, -1L >>> Math.max(1, Long.SIZE - bits))
            .withGetter(
                (row, index) ->
                    row.getBytes(index) == null ? null : new BigInteger(1, row.getBytes(index)));
    if (bits == Long.SIZE) {
      return number.withReadFunction(ReadFunction.decimal(20, 0));
    }
    return bits == 1 ? common.bool().withGetter(number.getter()) : number;
  }

  /**
   * Checks an enum's label here, because the server would treat digits that are not a label as a
   * label's position. The type of a query's column lists no labels.
   */
  private static Coercion labels(String type) {
    List<String> labels = MySqlLabels.of(type);
    return value -> {
      int index = Names.indexOf((String) value, labels, BadRecordException::new);
      if (index < 0) {
        throw new BadRecordException(
            "the value is not among the enum's " + labels.size() + " labels");
      }
      return labels.get(index);
    };
  }

  /**
   * MySQL rounds a fraction of a second, and MariaDB truncates it. The same is done here, so that
   * keys that are equal in the table are equal in Java.
   */
  private static UnaryOperator<Duration> fraction(int digits, boolean rounds) {
    long unit = BigInteger.TEN.pow(9 - Math.min(6, digits)).longValue();
    return time -> Duration.ofNanos((time.toNanos() + (rounds ? unit / 2 : 0)) / unit * unit);
  }

  private static LocalDateTime roundFraction(LocalDateTime time, UnaryOperator<Duration> seconds) {
    return time.toLocalDate()
        .atStartOfDay()
        .plus(seconds.apply(Duration.ofNanos(time.toLocalTime().toNanoOfDay())));
  }
}
