package io.tenon.connect.converters;

import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.WireValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Date;
import java.util.List;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Connect data of any shape. */
final class RandomData {
  private static final int DEPTH = 3;

  private RandomData() {}

  static Arbitrary<SchemaAndValue> any() {
    return schemas(DEPTH)
        .flatMap(schema -> present(schema).map(value -> new SchemaAndValue(schema, value)));
  }

  private static Arbitrary<Schema> schemas(int depth) {
    Arbitrary<Supplier<SchemaBuilder>> scalars =
        Arbitraries.of(
            SchemaBuilder::bool,
            SchemaBuilder::int8,
            SchemaBuilder::int16,
            SchemaBuilder::int32,
            SchemaBuilder::int64,
            SchemaBuilder::float32,
            SchemaBuilder::float64,
            SchemaBuilder::string,
            SchemaBuilder::bytes,
            () -> Decimal.builder(0),
            () -> Decimal.builder(9),
            org.apache.kafka.connect.data.Date::builder,
            org.apache.kafka.connect.data.Time::builder,
            org.apache.kafka.connect.data.Timestamp::builder);
    Arbitrary<Supplier<SchemaBuilder>> types =
        depth == 0 ? scalars : Arbitraries.oneOf(scalars, containers(schemas(depth - 1)));
    return Combinators.combine(types, Arbitraries.of(true, false))
        .as((type, optional) -> (optional ? type.get().optional() : type.get()).build());
  }

  private static Arbitrary<Supplier<SchemaBuilder>> containers(Arbitrary<Schema> members) {
    Arbitrary<Schema> keys =
        Arbitraries.of(Schema.STRING_SCHEMA, Schema.INT32_SCHEMA, Schema.INT64_SCHEMA);
    return Arbitraries.oneOf(
        members.map(member -> () -> SchemaBuilder.array(member)),
        Combinators.combine(keys, members)
            .as((key, member) -> () -> SchemaBuilder.map(key, member)),
        members.list().ofMaxSize(5).map(fields -> () -> structOf(fields)));
  }

  private static SchemaBuilder structOf(List<Schema> fields) {
    SchemaBuilder struct = SchemaBuilder.struct();
    fields.forEach(field -> struct.field("f" + struct.fields().size(), field));
    return struct;
  }

  private static Arbitrary<Object> values(Schema schema) {
    return present(schema).injectNull(schema.isOptional() ? 0.2 : 0);
  }

  private static Arbitrary<Object> present(Schema schema) {
    Arbitrary<?> values =
        switch (schema.type()) {
          case ARRAY -> values(schema.valueSchema()).list().ofMaxSize(3);
          case MAP ->
              Arbitraries.maps(present(schema.keySchema()), values(schema.valueSchema()))
                  .ofMaxSize(3);
          case STRUCT -> structs(schema);
          default -> scalars(schema);
        };
    return values.asGeneric();
  }

  private static Arbitrary<?> scalars(Schema schema) {
    return switch (ConnectType.javaTypeOf(schema)) {
      case BOOLEAN -> Arbitraries.of(true, false);
      case INT8 -> Arbitraries.bytes();
      case INT16 -> Arbitraries.shorts();
      case INT32 -> Arbitraries.integers();
      case INT64 -> Arbitraries.longs();
      case FLOAT32 -> Arbitraries.integers().map(Float::intBitsToFloat).filter(Float::isFinite);
      case FLOAT64 -> Arbitraries.longs().map(Double::longBitsToDouble).filter(Double::isFinite);
      case STRING ->
          Arbitraries.of("a", "Z", "\"", "\\", "\0", "\n", "é", "İ", "€", "\uFFFD", "😀")
              .list()
              .ofMaxSize(6)
              .map(parts -> String.join("", parts));
      case BYTES -> Arbitraries.bytes().array(byte[].class).ofMaxSize(8);
      case DECIMAL ->
          Arbitraries.bigIntegers()
              .between(BigInteger.TEN.pow(30).negate(), BigInteger.TEN.pow(30))
              .map(digits -> new BigDecimal(digits, WireValues.scaleOf(schema)));
      case DATE -> Arbitraries.integers().map(days -> new Date(days * 86_400_000L));
      case TIME -> Arbitraries.longs().between(0, 86_400_000).map(Date::new);
      default -> Arbitraries.longs().map(Date::new);
    };
  }

  private static Arbitrary<Struct> structs(Schema schema) {
    return Combinators.combine(
            schema.fields().stream().map(field -> values(field.schema())).toList())
        .as(
            values -> {
              Struct struct = new Struct(schema);
              schema.fields().forEach(field -> struct.put(field, values.get(field.index())));
              return struct;
            });
  }
}
