package io.tenon.connect.clickhouse.types;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.table.Capacity;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.UnionValues;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * A Dynamic, which stores each value under its own type. That type goes before the value, in the
 * server's binary encoding of types. An object becomes a {@code Map(String, Dynamic)}, because JSON
 * would drop its nulls and read its strings as dates.
 */
final class DynamicType {
  private static final TaggedValue NULL = TaggedValue.ofNull(0x00);
  private static final byte ARRAY = 0x1e;
  private static final byte NULLABLE = 0x23;
  private static final byte MAP = 0x27;
  private static final byte STRING = 0x15;
  private static final byte DYNAMIC = 0x2b;
  private static final byte DEFAULT_MAX_TYPES = 32;
  private static final byte[] ANY_ARRAY = {ARRAY, DYNAMIC, DEFAULT_MAX_TYPES};
  private static final byte[] ANY_OBJECT = {MAP, STRING, DYNAMIC, DEFAULT_MAX_TYPES};
  private static final int MAX_PRECISION = 76;

  /** Writes values that are tagged already. */
  private static final ColumnType MEMBER = TaggedValue.columnType(source -> value -> value, NULL);

  private static final ColumnType MEMBERS = CollectionTypes.array(MEMBER);
  private static final ColumnType ENTRIES = CollectionTypes.map(TextTypes.STRING, MEMBER);

  private final ColumnTypes types;
  private final boolean hasTime64;
  private final SchemaPlans<Coercion> bySchema =
      new SchemaPlans<>(schema -> scalar(OwnTypes.of(schema), schema));
  private final SchemaPlans<Coercion> keys = new SchemaPlans<>(Scalars.TEXT::from);
  private final Coercion plainKeys = Scalars.TEXT.from(null);
  private final Map<ConnectType, Coercion> byValue = new EnumMap<>(ConnectType.class);
  private final Map<List<Integer>, Coercion> decimals = new HashMap<>();

  private DynamicType(ColumnTypes types, boolean hasTime64) {
    this.types = types;
    this.hasTime64 = hasTime64;
  }

  static ColumnType of(ColumnTypes types, boolean hasTime64) {
    return TaggedValue.columnType(
        source -> {
          DynamicType plans = new DynamicType(types, hasTime64);
          return value -> plans.tagged(value, source, 0);
        },
        NULL);
  }

  private TaggedValue tagged(@Nullable Object value, @Nullable Schema schema, int depth) {
    if (value == null) {
      return NULL;
    } else if (depth > Json.MAX_DEPTH) {
      throw new BadRecordException("the value is nested more than " + Json.MAX_DEPTH + " deep");
    }
    DebeziumJson debezium = DebeziumJson.of(schema);
    ConnectType type =
        schema == null || debezium != null ? OwnTypes.of(value, debezium) : OwnTypes.of(schema);
    return switch (type) {
      case ARRAY -> array((Collection<?>) value, Rows.memberSchema(schema), depth + 1);
      case MAP -> map((Map<?, ?>) value, schema, depth + 1);
      case STRUCT -> struct((Struct) value, depth + 1);
      default ->
          (TaggedValue)
              (schema == null || debezium != null
                      ? byValue.computeIfAbsent(type, first -> scalar(type, schema))
                      : bySchema.get(schema))
                  .apply(value);
    };
  }

  /** Elements of one scalar type make an array of that type, which is Nullable as in JSON. */
  private TaggedValue array(Collection<?> given, @Nullable Schema schema, int depth) {
    List<TaggedValue> elements = new ArrayList<>(given.size());
    TaggedValue first = null;
    boolean alike = true;
    for (Object each : given) {
      TaggedValue element = tagged(each, schema, depth);
      elements.add(element);
      if (element.type() != null) {
        first = first == null ? element : first;
        alike &= Arrays.equals(first.tag(), element.tag());
      }
    }
    if (first == null || !alike || first.tag()[0] == ARRAY || first.tag()[0] == MAP) {
      return new TaggedValue(ANY_ARRAY, MEMBERS, elements);
    }
    return new TaggedValue(
        ByteBuffer.allocate(first.tag().length + 2)
            .put(ARRAY)
            .put(NULLABLE)
            .put(first.tag())
            .array(),
        CollectionTypes.array(requireNonNull(first.type()).nullable()),
        elements.stream().<@Nullable Object>map(TaggedValue::value).toList());
  }

  private TaggedValue map(Map<?, ?> map, @Nullable Schema schema, int depth) {
    Coercion key =
        schema != null && schema.type() == Schema.Type.MAP
            ? keys.get(schema.keySchema())
            : plainKeys;
    List<@Nullable Object> entries = new ArrayList<>();
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      entries.add(CollectionTypes.member(TextTypes.STRING, key, entry.getKey(), "a key"));
      entries.add(tagged(entry.getValue(), Rows.memberSchema(schema), depth));
    }
    return new TaggedValue(ANY_OBJECT, ENTRIES, entries);
  }

  /** A union stays an object if only the name of its branch tells that branch from another. */
  private TaggedValue struct(Struct struct, int depth) {
    Schema schema = struct.schema();
    if (UnionValues.isUnion(schema)) {
      Field branch = UnionValues.branchOf(struct);
      if (branch == null) {
        return NULL;
      }
      TaggedValue value = tagged(struct.get(branch), branch.schema(), depth);
      return OwnTypes.branchesLike(branch, schema).size() == 1
          ? value
          : new TaggedValue(ANY_OBJECT, ENTRIES, List.of(branch.name(), value));
    }
    List<Object> entries = new ArrayList<>();
    for (Field field : schema.fields()) {
      entries.add(field.name());
      entries.add(tagged(Rows.get(struct, field), field.schema(), depth));
    }
    return new TaggedValue(ANY_OBJECT, ENTRIES, entries);
  }

  private Coercion scalar(ConnectType type, @Nullable Schema source) {
    Capacity capacity = source == null ? null : Capacity.of(source);
    int digits = capacity == null ? 6 : capacity.scale();
    return switch (type.sqlType()) {
      case BOOLEAN -> as("Bool", source, 0x2d);
      case SMALLINT ->
          type == ConnectType.INT8 ? as("Int8", source, 0x07) : as("Int16", source, 0x08);
      case INTEGER -> as("Int32", source, 0x09);
      case BIGINT ->
          TaggedValue.firstOf(List.of(as("Int64", source, 0x0a), as("UInt64", source, 0x04)));
      case REAL -> as("Float32", source, 0x0d);
      case DOUBLE -> as("Float64", source, 0x0e);
      case DECIMAL -> decimal(Numbers.DECIMAL.from(source));
      case UUID -> as("UUID", source, 0x1d);
      case DATE -> as("Date32", source, 0x10);
      case TIMESTAMP, TIMESTAMP_WITH_ZONE ->
          TaggedValue.firstOf(
              List.of(
                  timestamp(type == ConnectType.TIMESTAMP ? 3 : digits, source),
                  timestamp(9, source)));
      case TIME ->
          hasTime64
              ? as("Time64(" + digits + ")", source, 0x34, digits)
              : as("String", source, STRING);
      default -> as("String", source, STRING);
    };
  }

  private Coercion timestamp(int digits, @Nullable Schema source) {
    return as("DateTime64(" + digits + ", 'UTC')", source, 0x14, digits, 3, 'U', 'T', 'C');
  }

  /** A decimal keeps its own scale, in a Decimal128 if it fits and otherwise in a Decimal256. */
  private Coercion decimal(Coercion anyNumber) {
    Coercion special = as("Float64", null, 0x0e);
    return value -> {
      Object read = anyNumber.apply(value);
      if (!(read instanceof BigDecimal number)) {
        return special.apply(read);
      }
      int scale = Math.max(0, number.scale());
      int digits = Math.max(0, number.precision() - number.scale()) + scale;
      if (digits > MAX_PRECISION) {
        throw new BadRecordException("the number has more than " + MAX_PRECISION + " digits");
      }
      int precision = digits <= 38 ? 38 : MAX_PRECISION;
      int code = digits <= 38 ? 0x1b : 0x1c;
      return decimals
          .computeIfAbsent(
              List.of(precision, scale),
              first ->
                  as("Decimal(" + precision + ", " + scale + ")", null, code, precision, scale))
          .apply(number);
    };
  }

  private Coercion as(String name, @Nullable Schema source, int... encoding) {
    byte[] tag = new byte[encoding.length];
    for (int i = 0; i < tag.length; i++) {
      tag[i] = (byte) encoding[i];
    }
    ColumnType type = types.of(name).orElseThrow();
    Coercion coercion = type.values().from(source);
    return value -> new TaggedValue(tag, type, coercion.apply(value));
  }
}
