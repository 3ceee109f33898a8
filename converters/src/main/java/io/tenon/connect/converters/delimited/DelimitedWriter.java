package io.tenon.connect.converters.delimited;

import io.tenon.connect.converters.data.StructFields;
import io.tenon.connect.converters.data.Unions;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.WireValues;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Writes a row or a bare value as a line, with a plan for each schema. Not thread-safe. */
public final class DelimitedWriter {
  private static final Coercion SCHEMALESS = Scalars.TEXT.from(null);

  private final char delimiter;
  private final SchemaPlans<Function<Object, @Nullable String[]>> plans =
      new SchemaPlans<>(DelimitedWriter::plan);

  public DelimitedWriter(char delimiter) {
    this.delimiter = delimiter;
  }

  public byte[] write(@Nullable Schema schema, Object value) {
    if (schema != null) {
      return join(plans.get(schema).apply(value));
    } else if (value instanceof Map) {
      throw new MisconfigurationException(
          "a row with no schema has no order of columns; set the converter's option schema");
    }
    ConnectType type = ConnectType.ofValue(value);
    return type == ConnectType.BYTES || type == ConnectType.TIMESTAMP
        ? write(WireValues.schemaOf(value), value)
        : join(new String[] {(String) SCHEMALESS.apply(value)});
  }

  /**
   * Quotes by a rule of its own, because the bytes of a key choose its partition, and so must not
   * change with the version of a library.
   */
  private byte[] join(@Nullable String[] fields) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < fields.length; i++) {
      if (i > 0) {
        line.append(delimiter);
      }
      String field = fields[i];
      if (field != null) {
        line.append(needsQuotes(field) ? '"' + field.replace("\"", "\"\"") + '"' : field);
      }
    }
    return WireValues.utf8(line.toString());
  }

  private boolean needsQuotes(String field) {
    for (int i = 0; i < field.length(); i++) {
      char c = field.charAt(i);
      if (c == delimiter || c == '"' || c == '\n' || c == '\r') {
        return true;
      }
    }
    return field.isEmpty() || field.startsWith(DelimitedReader.BYTE_ORDER_MARK);
  }

  private static Function<Object, @Nullable String[]> plan(Schema schema) {
    List<Field> columns = DelimitedColumns.of(schema);
    List<Coercion> texts = columns.stream().map(column -> text(column.schema())).toList();
    if (!DelimitedColumns.isRow(schema)) {
      return value -> new String[] {(String) texts.get(0).apply(value)};
    } else if (columns.isEmpty()) {
      throw new BadRecordException("the row has no fields");
    }
    StructFields struct = new StructFields(schema);
    return value -> {
      Struct row = struct.check(value);
      @Nullable String[] fields = new String[columns.size()];
      for (int i = 0; i < fields.length; i++) {
        Object field = struct.get(row, i);
        try {
          fields[i] =
              field == null || Unions.isEmpty(field) ? null : (String) texts.get(i).apply(field);
        } catch (BadRecordException e) {
          throw DelimitedColumns.in(columns.get(i), e);
        }
      }
      return fields;
    };
  }

  /** Debezium's times become ISO-8601, because a reader takes a bare number for milliseconds. */
  private static Coercion text(Schema type) {
    return switch (ConnectType.javaTypeOf(type)) {
      case DATE -> value -> Integer.toString(WireValues.days(value));
      case TIME -> value -> Integer.toString(WireValues.millisOfDay(value));
      case TIMESTAMP -> value -> Long.toString(WireValues.millis(value));
      case BYTES -> value -> Base64.getEncoder().encodeToString(WireValues.bytes(value));
      default -> Scalars.TEXT.from(type);
    };
  }
}
