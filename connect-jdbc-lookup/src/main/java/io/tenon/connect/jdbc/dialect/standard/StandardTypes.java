package io.tenon.connect.jdbc.dialect.standard;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.SqlType;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.base.ColumnMapping;
import io.tenon.connect.jdbc.dialect.base.ColumnMappings;
import io.tenon.connect.jdbc.dialect.base.ColumnMetadata;
import io.tenon.connect.jdbc.dialect.base.DialectParts;
import java.sql.DatabaseMetaData;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** The standard's types, as JDBC 4.2 binds them. */
final class StandardTypes implements DialectParts.Types {
  private static final int PRECISION = 38;
  private static final int ANY_SCALE = 12;

  /**
   * The type to cast a parameter to. The cast truncates no value that the column's mapping accepts.
   */
  static String castType(ColumnMetadata column) {
    return switch (column.jdbcType()) {
      case Types.DECIMAL, Types.NUMERIC ->
          isFloating(column)
              ? column.typeName()
              : "DECIMAL(" + column.size() + ", " + column.scale() + ")";
      case Types.CHAR, Types.VARCHAR, Types.NCHAR, Types.NVARCHAR, Types.BINARY, Types.VARBINARY ->
          column.typeName().equals("uuid")
              ? column.typeName()
              : column.typeName() + "(" + column.size() + ")";
      case Types.TIME -> "TIME(" + column.scale() + ")";
      case Types.TIMESTAMP -> "TIMESTAMP(" + column.scale() + ")";
      case Types.TIMESTAMP_WITH_TIMEZONE -> "TIMESTAMP(" + column.scale() + ") WITH TIME ZONE";
      default -> column.typeName();
    };
  }

  @Override
  public ColumnMapping mappingOf(
      ColumnMetadata column, ColumnMappings common, DatabaseMetaData server) {
    if (column.typeName().equals("uuid")) {
      return common.uuid();
    }
    return switch (column.jdbcType()) {
      case Types.BOOLEAN, Types.BIT -> common.bool();
      case Types.TINYINT, Types.SMALLINT -> common.integer(Short.MIN_VALUE, Short.MAX_VALUE);
      case Types.INTEGER -> common.integer(Integer.MIN_VALUE, Integer.MAX_VALUE);
      case Types.BIGINT -> common.integer(Long.MIN_VALUE, Long.MAX_VALUE);
      case Types.DECIMAL, Types.NUMERIC ->
          common.decimal(isFloating(column) ? 0 : (int) column.size(), column.scale());
      case Types.REAL -> common.approximate(false);
      case Types.FLOAT, Types.DOUBLE -> common.approximate(true);
      case Types.CHAR, Types.VARCHAR, Types.NCHAR, Types.NVARCHAR ->
          common.text(column.size(), false);
      case Types.LONGVARCHAR, Types.LONGNVARCHAR, Types.CLOB, Types.NCLOB -> common.text(0, false);
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
          common
              .bytes()
              .beforeStoring(bytes -> within((byte[]) bytes, column.size()))
              .withoutPlainEquality();
      case Types.DATE ->
          common.date().withGetter((row, index) -> row.getObject(index, LocalDate.class));
      case Types.TIME ->
          common
              .time()
              .boundAs(StandardTypes::timeOfDay)
              .withGetter((row, index) -> row.getObject(index, LocalTime.class))
              .withoutPlainEquality();
      case Types.TIMESTAMP ->
          common
              .timestamp()
              .withGetter((row, index) -> row.getObject(index, LocalDateTime.class))
              .withoutPlainEquality();
      case Types.TIMESTAMP_WITH_TIMEZONE ->
          common
              .instant()
              .boundAs(time -> ((Instant) time).atOffset(ZoneOffset.UTC))
              .withGetter(
                  (row, index) ->
                      Optional.ofNullable(row.getObject(index, OffsetDateTime.class))
                          .map(OffsetDateTime::toInstant)
                          .orElse(null))
              .withoutPlainEquality();
      default -> common.unwritable(column);
    };
  }

  @Override
  public ColumnReader columnReader(String name, ColumnMetadata column, ColumnMapping mapping) {
    if (Set.of(Types.JAVA_OBJECT, Types.STRUCT, Types.REF, Types.REF_CURSOR)
        .contains(column.jdbcType())) {
      throw new MisconfigurationException(
          "column "
              + Names.quote(column.name())
              + " has the type "
              + column.typeName()
              + ", which has no text form; read a view or a query that leaves it out");
    }
    return mapping.columnReader(
        name,
        mapping.plainEquality()
            || column.jdbcType() == Types.VARCHAR
            || column.jdbcType() == Types.NVARCHAR);
  }

  @Override
  public String typeFor(NewColumn column, boolean inKey, DatabaseMetaData server) {
    return switch (column.array() ? SqlType.JSON : column.type()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, REAL, DATE -> column.type().name();
      case DOUBLE -> "DOUBLE PRECISION";
      case DECIMAL ->
          "DECIMAL("
              + PRECISION
              + ", "
              + Math.min(PRECISION, column.scale().orElse(ANY_SCALE))
              + ")";
      case TEXT, JSON, UUID, TIME_WITH_ZONE, INTERVAL -> inKey ? "VARCHAR(255)" : "VARCHAR(4000)";
      case BYTES -> inKey ? "VARBINARY(255)" : "VARBINARY(4000)";
      case TIME -> "TIME(6)";
      case TIMESTAMP -> "TIMESTAMP(6)";
      case TIMESTAMP_WITH_ZONE -> "TIMESTAMP(6) WITH TIME ZONE";
    };
  }

  private static boolean isFloating(ColumnMetadata column) {
    return column.size() == 0 || column.typeName().contains("float");
  }

  private static Object within(byte[] bytes, long limit) {
    if (limit > 0 && bytes.length > limit) {
      throw new BadRecordException("the value is longer than " + limit + " bytes");
    }
    return bytes;
  }

  private static Object timeOfDay(Object time) {
    if (((Duration) time).toDays() > 0) {
      throw new BadRecordException("the column cannot hold 24:00");
    }
    return LocalTime.ofNanoOfDay(((Duration) time).toNanos());
  }
}
