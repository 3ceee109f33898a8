package io.tenon.connect.jdbc.postgres;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Epochs;
import io.tenon.connect.core.value.LogicalType;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Temporals;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A column's Connect schema, and how its text becomes a value of it. Connect's own time types stop
 * at milliseconds, so times take Debezium's, which keep the server's microseconds.
 */
record ColumnReader(Schema schema, Coercion fromText, @Nullable ColumnReader element) {

  static ColumnReader of(PostgresType type, Temporals temporals) {
    if (type.element() != null) {
      ColumnReader element = of(type.element(), temporals);
      return new ColumnReader(
          SchemaBuilder.array(element.schema).optional().build(), text -> text, element);
    }
    Coercion stored = type.values().from(null);
    return switch (type.family()) {
      case BOOL -> reader(SchemaBuilder.bool(), stored);
      case INT2 -> reader(SchemaBuilder.int16(), text -> ((Long) stored.apply(text)).shortValue());
      case INT4 -> reader(SchemaBuilder.int32(), text -> ((Long) stored.apply(text)).intValue());
      case INT8 -> reader(SchemaBuilder.int64(), stored);
      case FLOAT4 -> reader(SchemaBuilder.float32(), stored);
      case FLOAT8 -> reader(SchemaBuilder.float64(), stored);
      case NUMERIC -> decimal(type.modifier());
      case BYTEA -> reader(SchemaBuilder.bytes(), stored);
      case TEXT, TEXT_FORM -> reader(SchemaBuilder.string(), text -> text);
      case UUID -> reader(named(SchemaBuilder.string(), LogicalType.UUID), text -> text);
      case JSON, JSONB -> reader(named(SchemaBuilder.string(), LogicalType.JSON), text -> text);
      case DATE ->
          reader(
              org.apache.kafka.connect.data.Date.builder(),
              temporals.date().then(ColumnReader::connectDate).from(null));
      case TIME -> reader(named(SchemaBuilder.int64(), LogicalType.MICRO_TIME), stored);
      case TIMESTAMP ->
          reader(
              named(SchemaBuilder.int64(), LogicalType.MICRO_TIMESTAMP),
              temporals.timestamp().then(value -> Epochs.micros((LocalDateTime) value)).from(null));
      case TIMESTAMPTZ ->
          reader(
              named(SchemaBuilder.string(), LogicalType.ZONED_TIMESTAMP),
              temporals.instant().then(Scalars.TEXT.from(null)).from(null));
    };
  }

  @Nullable Object read(ResultSet result, int column) throws SQLException {
    String text = result.getString(column);
    if (text == null || element == null) {
      return text == null ? null : fromText.apply(text);
    }
    if (text.startsWith("{{")) {
      throw new BadRecordException("the array has several dimensions");
    }
    List<@Nullable Object> elements = new ArrayList<>();
    try (ResultSet items = result.getArray(column).getResultSet()) {
      while (items.next()) {
        elements.add(element.read(items, 2));
      }
    }
    return Collections.unmodifiableList(elements);
  }

  /** A Decimal has one scale. A numeric that has none is exact only as text. */
  private static ColumnReader decimal(int modifier) {
    if (modifier < 0) {
      return reader(SchemaBuilder.string(), text -> text);
    }
    int scale = Math.max(0, PostgresType.scale(modifier));
    int precision = PostgresType.precision(modifier) + scale - PostgresType.scale(modifier);
    return reader(
        Decimal.builder(scale).parameter("connect.decimal.precision", Integer.toString(precision)),
        text -> Numbers.toDecimal(text).setScale(scale, RoundingMode.UNNECESSARY));
  }

  private static Object connectDate(Object value) {
    LocalDate date = (LocalDate) value;
    if (date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN)) {
      throw new BadRecordException("the date is infinite");
    }
    return java.util.Date.from(date.atStartOfDay(ZoneOffset.UTC).toInstant());
  }

  private static SchemaBuilder named(SchemaBuilder schema, LogicalType type) {
    return schema.name(type.schemaName()).version(1);
  }

  private static ColumnReader reader(SchemaBuilder schema, Coercion fromText) {
    return new ColumnReader(schema.optional().build(), fromText, null);
  }
}
