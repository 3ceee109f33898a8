package io.tenon.connect.converters.avro.schema;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.converters.data.Unions;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.WireValues;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.avro.JsonProperties;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Converts default values between Connect's classes and the maps, lists and scalars of Avro's JSON.
 */
public final class AvroDefaults {
  private AvroDefaults() {}

  static Object toAvro(Schema schema, @Nullable Object value, AvroOptions options) {
    if (value == null) {
      return JsonProperties.NULL_VALUE;
    }
    return switch (ConnectType.javaTypeOf(schema)) {
      case INT8, INT16 -> ((Number) value).intValue();
      case FLOAT32 -> (double) (Float) value;
      case BYTES -> new String(WireValues.bytes(value), ISO_8859_1);
      case DECIMAL ->
          new String(
              ((BigDecimal) WireValues.exactDecimal(schema).apply(value))
                  .unscaledValue()
                  .toByteArray(),
              ISO_8859_1);
      case DATE -> WireValues.days(value);
      case TIME -> WireValues.millisOfDay(value);
      case TIMESTAMP -> WireValues.millis(value);
      case ARRAY ->
          ((List<?>) value)
              .stream().map(each -> toAvro(schema.valueSchema(), each, options)).toList();
      case MAP -> mapToAvro(schema, (Map<?, ?>) value, options);
      case STRUCT -> structToAvro((Struct) value, options);
      default -> value;
    };
  }

  /**
   * Throws an unchecked exception if the value does not match the schema. Registries accept such
   * defaults.
   */
  public static @Nullable Object toConnect(Schema schema, @Nullable Object value) {
    if (value == null || JsonProperties.NULL_VALUE.equals(value)) {
      return NullHandling.KEEP.valueForNull(schema);
    }
    return switch (ConnectType.javaTypeOf(schema)) {
      case BOOLEAN -> (Boolean) value;
      case INT8 -> Numbers.toDecimal(value).byteValueExact();
      case INT16 -> Numbers.toDecimal(value).shortValueExact();
      case INT32 -> Numbers.toDecimal(value).intValueExact();
      case INT64 -> Numbers.toDecimal(value).longValueExact();
      case FLOAT32 -> Float.valueOf(value.toString());
      case FLOAT64 -> Double.valueOf(value.toString());
      case STRING -> (String) value;
      case BYTES -> bytes(value);
      case DECIMAL -> WireValues.decimal(bytes(value), WireValues.scaleOf(schema));
      case DATE -> WireValues.date(((Number) value).intValue());
      case TIME -> WireValues.time(((Number) value).longValue());
      case TIMESTAMP -> WireValues.timestamp(((Number) value).longValue());
      case ARRAY ->
          ((List<?>) value).stream().map(each -> toConnect(schema.valueSchema(), each)).toList();
      case MAP -> mapToConnect(schema, value);
      case STRUCT -> structToConnect(schema, value);
      default -> throw new IllegalStateException("unexpected Java type of " + schema);
    };
  }

  /**
   * Returns the property {@code connect.default}. Some versions of Confluent's converter wrote it
   * in base64 for a decimal.
   */
  static @Nullable Object connectDefaultOf(org.apache.avro.Schema avro, Schema schema) {
    Object mark = avro.getObjectProp(SchemaProperties.DEFAULT);
    return ConnectType.javaTypeOf(schema) == ConnectType.DECIMAL
            && mark instanceof String text
            && text.length() % 4 == 0
            && text.matches("[A-Za-z0-9+/]+==?")
        ? Base64.getDecoder().decode(text)
        : mark;
  }

  private static Object mapToAvro(Schema schema, Map<?, ?> map, AvroOptions options) {
    Map<Object, Object> entries = new LinkedHashMap<>();
    map.forEach(
        (key, value) ->
            entries.put(
                toAvro(schema.keySchema(), key, options),
                toAvro(schema.valueSchema(), value, options)));
    return ConnectToAvroSchema.isAvroMap(schema, options)
        ? entries
        : entries.entrySet().stream()
            .map(
                entry ->
                    new TreeMap<>(
                        Map.of(
                            SchemaProperties.KEY,
                            entry.getKey(),
                            SchemaProperties.VALUE,
                            entry.getValue())))
            .toList();
  }

  private static Object structToAvro(Struct struct, AvroOptions options) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (Field field : struct.schema().fields()) {
      fields.put(
          AvroNames.ofField(field.name(), options.scrubsNames()),
          toAvro(field.schema(), struct.get(field), options));
    }
    return Unions.isUnion(struct.schema()) ? fields.values().iterator().next() : fields;
  }

  private static Object mapToConnect(Schema schema, Object value) {
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    BiConsumer<@Nullable Object, @Nullable Object> put =
        (key, each) ->
            map.put(toConnect(schema.keySchema(), key), toConnect(schema.valueSchema(), each));
    if (value instanceof Map<?, ?> entries) {
      entries.forEach(put);
      return map;
    }
    for (Object entry : (List<?>) value) {
      if (entry instanceof List<?> pair) {
        put.accept(pair.get(0), pair.get(1));
      } else {
        put.accept(Rows.get(entry, SchemaProperties.KEY), Rows.get(entry, SchemaProperties.VALUE));
      }
    }
    return map;
  }

  private static Object structToConnect(Schema schema, Object value) {
    Struct struct = new Struct(schema);
    if (Unions.isUnion(schema)) {
      return unionToConnect(struct, value);
    }
    for (Field field : schema.fields()) {
      Map<?, ?> given = (Map<?, ?>) value;
      struct.put(
          field,
          given.containsKey(field.name())
              ? toConnect(field.schema(), given.get(field.name()))
              : NullHandling.REPLACE.valueForNull(field.schema()));
    }
    return struct;
  }

  /** Assigns the default to the first branch that accepts it. */
  private static Struct unionToConnect(Struct union, Object value) {
    RuntimeException failure = new IllegalArgumentException("the union has no branch");
    for (Field branch : union.schema().fields()) {
      try {
        return union.put(branch, toConnect(branch.schema(), value));
      } catch (RuntimeException e) {
        failure = e;
      }
    }
    throw failure;
  }

  private static byte[] bytes(Object value) {
    return value instanceof byte[] bytes ? bytes : ((String) value).getBytes(ISO_8859_1);
  }
}
