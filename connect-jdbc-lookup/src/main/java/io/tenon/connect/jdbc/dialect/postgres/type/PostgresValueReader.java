package io.tenon.connect.jdbc.dialect.postgres.type;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Converts a column's text to its Connect value.
 *
 * @param element the reader of an array's elements, or null for any other type
 */
public record PostgresValueReader(
    ReadFunction readFunction, @Nullable PostgresValueReader element) {
  private static final Pattern LAST_YEARS = Pattern.compile("2942[4-7]\\d-");

  public static PostgresValueReader of(PostgresType type, Temporals temporals) {
    if (type.element() != null) {
      PostgresValueReader element = of(type.element(), temporals);
      return new PostgresValueReader(
          new ReadFunction(SchemaBuilder.array(element.schema()).optional().build(), text -> text),
          element);
    }
    ReadFunction readFunction =
        switch (type.family()) {
          case BOOL -> ReadFunction.BOOLEAN;
          case INT2 -> ReadFunction.INT16;
          case INT4 -> ReadFunction.INT32;
          case INT8 -> ReadFunction.INT64;
          case FLOAT4 -> ReadFunction.FLOAT32;
          case FLOAT8 -> ReadFunction.FLOAT64;
          case NUMERIC -> decimal(type.modifier());
          case BYTEA -> ReadFunction.BYTES;
          case TEXT, TEXT_FORM -> ReadFunction.TEXT;
          case UUID -> ReadFunction.UUID;
          case JSON, JSONB -> ReadFunction.JSON;
          case DATE -> ReadFunction.date(temporals);
          case TIME -> ReadFunction.time(temporals);
          case TIMESTAMP -> ReadFunction.timestamp(temporals);
          case TIMESTAMPTZ -> ReadFunction.instant(temporals);
        };
    return new PostgresValueReader(readFunction, null);
  }

  public Schema schema() {
    return readFunction.schema();
  }

  /**
   * Integers are read as longs, which the driver parses from the reply's bytes without making a
   * string.
   */
  public ColumnReader.Getter getter(TypeFamily family) {
    if (element != null) {
      return this::read;
    }
    return family.isInteger() ? ColumnReader::wholeNumber : ResultSet::getString;
  }

  public @Nullable Object read(ResultSet result, int column) throws SQLException {
    String text = result.getString(column);
    if (text == null || element == null) {
      return text == null ? null : readFunction.value().apply(text);
    }
    if (hasSeveralDimensions(text)) {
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

  /**
   * Names a value that the column's type allows and the schema does not. Returns null for any other
   * text, which can be unreadable only because the column has been altered.
   */
  public @Nullable String excess(String text) {
    if (element != null) {
      return hasSeveralDimensions(text) ? "an array of several dimensions" : element.excess(text);
    }
    ConnectType type = ConnectType.of(schema());
    if (type == ConnectType.DECIMAL && text.contains("NaN")) {
      return "NaN";
    }
    return type == ConnectType.MICRO_TIMESTAMP && LAST_YEARS.matcher(text).find()
        ? "a time after the year 294246"
        : null;
  }

  /** Explicit bounds may come before the elements. */
  private static boolean hasSeveralDimensions(String array) {
    return array.startsWith("{{", array.indexOf('{'));
  }

  private static ReadFunction decimal(int modifier) {
    if (modifier < 0) {
      return ReadFunction.TEXT;
    }
    int scale = Math.max(0, PostgresType.scale(modifier));
    return ReadFunction.decimal(
        PostgresType.precision(modifier) + scale - PostgresType.scale(modifier), scale);
  }
}
