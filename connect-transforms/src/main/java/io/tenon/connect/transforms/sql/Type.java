package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.converters.data.Wire;
import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.core.value.LogicalType;
import io.tenon.connect.core.value.Mismatch;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.SqlType;
import io.tenon.connect.core.value.StructShape;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/**
 * The type of an expression. Its values are as Connect holds those of the schema.
 *
 * @param schema null for a value of no one type, a collection of such, or a decimal of any scale
 */
record Type(Kind kind, @Nullable Schema schema) {
  static final Type NULL = new Type(Kind.NULL, Schema.OPTIONAL_STRING_SCHEMA);
  static final Type ANY = new Type(Kind.ANY, null);
  static final Type ANY_DECIMAL = new Type(Kind.DECIMAL, null);
  static final Type ANY_ARRAY = new Type(Kind.ARRAY, null);
  static final Type ANY_MAP = new Type(Kind.MAP, null);
  static final Type BOOLEAN = of(Schema.OPTIONAL_BOOLEAN_SCHEMA);
  static final Type INT = of(Schema.OPTIONAL_INT32_SCHEMA);
  static final Type BIGINT = of(Schema.OPTIONAL_INT64_SCHEMA);
  static final Type DOUBLE = of(Schema.OPTIONAL_FLOAT64_SCHEMA);
  static final Type STRING = of(Schema.OPTIONAL_STRING_SCHEMA);
  static final Type BYTES = of(Schema.OPTIONAL_BYTES_SCHEMA);
  static final Type DATE = of(Date.builder().optional().build());
  static final Type TIME = of(Time.builder().optional().build());
  static final Type TIMESTAMP = of(Timestamp.builder().optional().build());

  /** For times whose precision is not known, since Connect's own types end at milliseconds. */
  static final Type EXACT_TIME = named(SchemaBuilder.int64(), LogicalType.NANO_TIME);

  static final Type EXACT_TIMESTAMP = named(SchemaBuilder.string(), LogicalType.ZONED_TIMESTAMP);

  /** What {@link #precision} and {@link #scale} give if the schema does not say. */
  static final int UNKNOWN = Integer.MIN_VALUE;

  static Type of(@Nullable Schema schema) {
    return schema == null ? ANY : new Type(kindOf(schema), schema);
  }

  /** The type of a value that came with no schema. */
  static Type ofValue(Object value) {
    if (value instanceof String) {
      return STRING;
    } else if (value instanceof Number) {
      return ofNumber(value);
    } else if (value instanceof Boolean) {
      return BOOLEAN;
    } else if (value instanceof Map) {
      return ANY_MAP;
    } else if (value instanceof List) {
      return ANY_ARRAY;
    } else if (value instanceof Struct struct) {
      return of(struct.schema());
    } else if (value instanceof java.util.Date) {
      return TIMESTAMP;
    } else if (value instanceof byte[] || value instanceof ByteBuffer) {
      return BYTES;
    }
    throw Mismatch.expected("a value of one of Connect's types", value);
  }

  static Type decimal(int precision, int scale) {
    SchemaBuilder decimal = Decimal.builder(scale).optional();
    if (precision != UNKNOWN) {
      decimal.parameter(TypeNotation.PRECISION, Integer.toString(precision));
    }
    return of(decimal.build());
  }

  static Type arrayOf(Type element) {
    return element.schema == null
        ? ANY_ARRAY
        : of(SchemaBuilder.array(element.schema).optional().build());
  }

  static Type mapOf(Type key, Type value) {
    return key.schema == null || value.schema == null
        ? ANY_MAP
        : of(SchemaBuilder.map(key.schema, value.schema).optional().build());
  }

  /** Of an array's elements, or a map's values. */
  Type member() {
    return of(Rows.memberSchema(schema));
  }

  /** Of a map's keys. */
  Type key() {
    return of(schema == null ? null : schema.keySchema());
  }

  /** Of a Struct. */
  List<Field> fields() {
    return requireNonNull(schema).fields();
  }

  /** The digits of an exact number, as a decimal. */
  int precision() {
    return switch (kind) {
      case INT -> 10;
      case BIGINT -> 19;
      default -> parameter(TypeNotation.PRECISION);
    };
  }

  int scale() {
    return kind.isWhole() ? 0 : parameter(Decimal.SCALE_FIELD);
  }

  /** The same type, in which a null is a null. A Struct must be copied to take it. */
  Type nullable() {
    return schema == null ? this : new Type(kind, StructShape.nullable(schema));
  }

  @Override
  public String toString() {
    return kind.name();
  }

  String withArticle() {
    return kind.withArticle();
  }

  private int parameter(String name) {
    return schema == null ? UNKNOWN : Wire.parameter(schema, name, UNKNOWN);
  }

  private static Type named(SchemaBuilder physical, LogicalType logical) {
    return of(physical.name(logical.schemaName()).version(1).optional().build());
  }

  private static Type ofNumber(Object value) {
    if (value instanceof Long) {
      return BIGINT;
    } else if (value instanceof Double || value instanceof Float) {
      return DOUBLE;
    }
    return Numbers.isWhole(value) ? INT : ANY_DECIMAL;
  }

  private static Kind kindOf(Schema schema) {
    return switch (SqlType.of(schema)) {
      case DECIMAL -> Kind.DECIMAL;
      case DATE -> Kind.DATE;
      case TIME -> Kind.TIME;
      case TIMESTAMP, TIMESTAMP_WITH_ZONE -> Kind.TIMESTAMP;
      default ->
          switch (schema.type()) {
            case INT8, INT16, INT32 -> Kind.INT;
            case INT64 -> Kind.BIGINT;
            case FLOAT32, FLOAT64 -> Kind.DOUBLE;
            default -> Kind.valueOf(schema.type().name());
          };
    };
  }
}
