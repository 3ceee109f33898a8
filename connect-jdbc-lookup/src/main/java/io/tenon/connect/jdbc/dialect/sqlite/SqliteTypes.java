package io.tenon.connect.jdbc.dialect.sqlite;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.SqlType;
import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import io.tenon.connect.jdbc.dialect.base.ColumnMapping;
import io.tenon.connect.jdbc.dialect.base.ColumnMappings;
import io.tenon.connect.jdbc.dialect.base.ColumnMetadata;
import io.tenon.connect.jdbc.dialect.base.DialectParts;
import java.math.BigDecimal;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * SQLite stores any value in any column, so the column's declared type chooses the mapping. Times
 * are stored as ISO-8601 text.
 */
final class SqliteTypes implements DialectParts.Types {
  /** The number of significant decimal digits that a double preserves. */
  static final int DIGITS = 15;

  private static final int MAX_ADDED_SCALE = 8;
  private static final Pattern NUMBER = Pattern.compile("\\s*+[-+]?[\\d.]++([eE][-+]?\\d++)?\\s*+");

  @Override
  public String identity(String name, ColumnMetadata column, DatabaseMetaData server) {
    return name + " = ? COLLATE BINARY";
  }

  @Override
  public String deleteOne(String table, String condition) {
    return "DELETE FROM %1$s WHERE _rowid_ = (SELECT _rowid_ FROM %1$s WHERE %2$s LIMIT 1)"
        .formatted(table, condition);
  }

  @Override
  public ColumnMapping mappingOf(
      ColumnMetadata column, ColumnMappings common, DatabaseMetaData server) {
    String type = column.typeName();
    if (type.contains("int")) {
      return common.integer(Long.MIN_VALUE, Long.MAX_VALUE);
    } else if (type.matches(".*(char|clob|text).*")) {
      return common.text(0, column.exactText());
    } else if (type.matches(".*(real|floa|doub).*")) {
      return common.approximate(true).withGetter(ResultSet::getObject);
    }
    return switch (type.split("[ (]", 2)[0]) {
      case "blob" -> common.bytes();
      case "bool", "boolean" -> common.bool();
      case "json" ->
          common
              .json()
              .beforeStoring(SqliteTypes::validJson)
              .beforeStoring(SqliteTypes::refuseNumericText);
      case "uuid" -> common.uuid().boundAs(Object::toString);
      case "date" -> common.date().boundAs(Object::toString);
      case "time" -> common.time().boundAs(time -> ColumnMappings.clockText((Duration) time));
      case "datetime", "timestamp" -> common.timestamp().boundAs(SqliteTypes::dateAndTime);
      case "decimal" -> decimal(column, common);
      // The driver also reports this type for an expression in a query.
      case "numeric" ->
          column.computed() && column.size() == 0 ? untyped() : decimal(column, common);
      case "" -> untyped();
      default -> untyped().beforeStoring(SqliteTypes::refuseNumericText);
    };
  }

  /**
   * Only integers, text and blobs count as ordered. A value of any other type can be stored in more
   * than one form.
   */
  @Override
  public ColumnReader columnReader(String name, ColumnMetadata column, ColumnMapping mapping) {
    return mapping.columnReader(name, column.typeName().matches(".*(int|char|text|blob).*"));
  }

  @Override
  public String typeFor(NewColumn column, boolean inKey, DatabaseMetaData server) {
    return switch (column.array() ? SqlType.JSON : column.type()) {
      // An INTEGER key would be the rowid, for which SQLite replaces a null with the next number.
      case SMALLINT, INTEGER, BIGINT -> "BIGINT";
      case REAL, DOUBLE -> "REAL";
      case DECIMAL ->
          column.scale().isPresent() ? "DECIMAL(38, " + column.scale().getAsInt() + ")" : "NUMERIC";
      case TEXT, JSON, UUID, TIME_WITH_ZONE, INTERVAL -> "TEXT";
      case BYTES -> "BLOB";
      case BOOLEAN, DATE, TIME, TIMESTAMP -> column.type().name();
      case TIMESTAMP_WITH_ZONE -> "TIMESTAMP";
    };
  }

  @Override
  public String createTable(String name, String columns, String note) {
    return "CREATE TABLE " + name + " (/* " + note + " */ " + columns + ")";
  }

  /**
   * SQLite adds decimals as floats. The sum is exact only if it can be rounded to a scale well
   * within a float's digits. A date is stored as milliseconds, as in the tables of Confluent's
   * sink.
   */
  private static ColumnMapping decimal(ColumnMetadata column, ColumnMappings common) {
    ColumnMapping number =
        common.decimal((int) column.size(), column.scale()).boundAs(SqliteTypes::number);
    return new ColumnMapping(
        source ->
            number.values().from(ConnectType.logicalOf(source) == ConnectType.DATE ? null : source),
        number.keys(),
        number.readFunction(),
        number.getter(),
        false,
        column.size() > 0 && column.scale() <= MAX_ADDED_SCALE
            ? Column.Category.APPROXIMATE
            : Column.Category.OTHER);
  }

  /**
   * In a column of a type that it does not know, SQLite converts text that looks like a number to a
   * number.
   */
  private static Object refuseNumericText(Object value) {
    if (value instanceof String text
        && NUMBER.matcher(text).matches()
        && !text.matches("0|-?[1-9]\\d{0,17}")) {
      throw new BadRecordException("SQLite would turn the text into a number; use a TEXT column");
    }
    return value;
  }

  private static ColumnMapping untyped() {
    ValueType values =
        source -> {
          Coercion text = Scalars.TEXT.from(source);
          boolean plain = ConnectType.logicalOf(source) == null;
          return value ->
              plain
                      && (value instanceof Long
                          || value instanceof Integer
                          || value instanceof Double
                          || value instanceof byte[]
                          || value instanceof Boolean)
                  ? value
                  : text.apply(value);
        };
    return new ColumnMapping(
        UnionValues.unwrapping(values),
        UnionValues.unwrapping(values),
        ReadFunction.TEXT,
        ResultSet::getString,
        false,
        Column.Category.OTHER);
  }

  private static Object number(Object value) {
    BigDecimal number = ((BigDecimal) value).stripTrailingZeros();
    if (number.scale() <= 0 && number.toBigInteger().bitLength() < Long.SIZE) {
      return number.longValue();
    }
    double approximate = number.doubleValue();
    if (!Double.isFinite(approximate) || BigDecimal.valueOf(approximate).compareTo(number) != 0) {
      throw new BadRecordException(
          "the number has more digits than the "
              + DIGITS
              + " that SQLite keeps; use a TEXT column");
    }
    return approximate;
  }

  private static Object validJson(Object text) {
    Json.read((String) text);
    return text;
  }

  private static Object dateAndTime(Object time) {
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format((LocalDateTime) time).replace('T', ' ');
  }
}
