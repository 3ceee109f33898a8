package io.tenon.connect.converters.avro.schema;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.converters.data.Unions;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.WireValues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.AvroTypeException;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema.Type;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Translates a Connect schema to an Avro schema. The result has the same text as the schema that
 * Confluent's converter registers, including the order of properties, because a registry looks a
 * schema up by its text.
 */
@SuppressWarnings("BadImport")
public // Type is Avro's, and Schema.Type is Connect's.
final class ConnectToAvroSchema {
  private static final org.apache.avro.Schema NULL = org.apache.avro.Schema.create(Type.NULL);

  private final AvroOptions options;
  private final DepthLimit nesting = new DepthLimit("the schema");
  private final Map<List<Object>, org.apache.avro.Schema> defined = new HashMap<>();
  private final Set<String> names = new HashSet<>();

  private ConnectToAvroSchema(AvroOptions options) {
    this.options = options;
  }

  /**
   * With {@code bare}, an optional schema does not become a union with null, because a null value
   * is written as a tombstone.
   */
  public static org.apache.avro.Schema of(Schema schema, boolean bare, AvroOptions options) {
    ConnectToAvroSchema schemas = new ConnectToAvroSchema(options);
    try {
      return bare ? schemas.nonNull(schema) : schemas.nullable(schema);
    } catch (AvroRuntimeException e) {
      throw new BadRecordException("the schema has no form in Avro: " + e.getMessage());
    }
  }

  static boolean isAvroMap(Schema map, AvroOptions options) {
    return map.keySchema().type() == Schema.Type.STRING
        && (!map.keySchema().isOptional() || options.optionalMapKeys());
  }

  /**
   * Avro requires a union's default to match its first branch, so null comes first unless there is
   * a default.
   */
  private org.apache.avro.Schema nullable(Schema schema) {
    org.apache.avro.Schema present = nonNull(schema);
    if (!schema.isOptional()) {
      return present;
    }
    List<org.apache.avro.Schema> branches =
        new ArrayList<>(present.isUnion() ? present.getTypes() : List.of(present));
    branches.add(defaultOf(schema) == null ? 0 : branches.size(), NULL);
    return org.apache.avro.Schema.createUnion(branches);
  }

  private org.apache.avro.Schema nonNull(Schema schema) {
    if (schema.type().isPrimitive()) {
      return scalar(schema);
    }
    nesting.enter();
    org.apache.avro.Schema avro;
    if (schema.type() == Schema.Type.ARRAY) {
      avro =
          withProperties(
              org.apache.avro.Schema.createArray(nullable(schema.valueSchema())), schema);
    } else if (schema.type() == Schema.Type.MAP) {
      avro = withProperties(map(schema), schema);
    } else if (Unions.isUnion(schema)) {
      avro =
          org.apache.avro.Schema.createUnion(
              schema.fields().stream().map(field -> nonNull(field.schema())).toList());
    } else {
      avro = record(schema);
    }
    nesting.leave();
    return avro;
  }

  private org.apache.avro.Schema scalar(Schema schema) {
    String enumName =
        options.enhanced() ? WireValues.parameter(schema, SchemaProperties.ENUM) : null;
    int size =
        schema.name() == null ? -1 : WireValues.parameter(schema, SchemaProperties.FIXED_SIZE, -1);
    if (schema.type() == Schema.Type.STRING && enumName != null) {
      return defineOnce(
          List.of(enumName, symbols(schema)),
          () -> withProperties(enumeration(schema, enumName), schema));
    } else if (schema.type() == Schema.Type.BYTES && size >= 0) {
      List<Object> shape =
          List.of(
              schema.name(),
              size,
              WireValues.parameter(schema, Decimal.SCALE_FIELD, 0),
              WireValues.parameter(schema, Decimals.PRECISION, 0));
      return defineOnce(
          shape,
          () ->
              withProperties(
                  org.apache.avro.Schema.createFixed(uniqueName(schema.name()), null, null, size),
                  schema));
    }
    Type type =
        switch (schema.type()) {
          case INT8, INT16, INT32 -> Type.INT;
          case INT64 -> Type.LONG;
          case FLOAT32 -> Type.FLOAT;
          case FLOAT64 -> Type.DOUBLE;
          default -> Type.valueOf(schema.type().name());
        };
    return withProperties(org.apache.avro.Schema.create(type), schema);
  }

  private org.apache.avro.Schema enumeration(Schema schema, String fullName) {
    String name = fullName.substring(fullName.lastIndexOf('.') + 1);
    return org.apache.avro.Schema.createEnum(
        uniqueName(fullName),
        WireValues.parameter(schema, SchemaProperties.ENUM_DOC + name),
        null,
        symbols(schema),
        WireValues.parameter(schema, SchemaProperties.ENUM_DEFAULT + name));
  }

  private static List<String> symbols(Schema schema) {
    return schema.parameters().keySet().stream()
        .filter(name -> name.startsWith(SchemaProperties.ENUM + "."))
        .map(name -> name.substring(SchemaProperties.ENUM.length() + 1))
        .toList();
  }

  private org.apache.avro.Schema map(Schema schema) {
    if (isAvroMap(schema, options)) {
      return org.apache.avro.Schema.createMap(nullable(schema.valueSchema()));
    }
    String usual = SchemaProperties.NAMESPACE + "." + SchemaProperties.ENTRY;
    String name = requireNonNullElse(schema.name(), usual);
    List<Object> shape = List.of(name, schema.keySchema(), schema.valueSchema());
    org.apache.avro.Schema entry = defined.get(shape);
    if (entry == null) {
      entry = org.apache.avro.Schema.createRecord(uniqueName(name), null, null, false);
      defined.put(shape, entry);
      if (!entry.getFullName().equals(usual)) {
        entry.addProp(SchemaProperties.INTERNAL_TYPE, SchemaProperties.ENTRY);
      }
      entry.setFields(
          List.of(
              field(SchemaProperties.KEY, schema.keySchema(), null),
              field(SchemaProperties.VALUE, schema.valueSchema(), null)));
    }
    return org.apache.avro.Schema.createArray(entry);
  }

  /**
   * Defines each record once, even if its uses differ in optionality or docs. This also ends the
   * recursion of a record that refers to itself.
   */
  private org.apache.avro.Schema record(Schema schema) {
    List<Object> shape = List.of(String.valueOf(schema.name()), schema.fields());
    org.apache.avro.Schema record = defined.get(shape);
    if (record != null) {
      return record;
    }
    String name = uniqueName(requireNonNullElse(schema.name(), SchemaProperties.UNNAMED));
    record =
        org.apache.avro.Schema.createRecord(
            name, WireValues.parameter(schema, SchemaProperties.RECORD_DOC), null, false);
    defined.put(shape, record);
    Map<String, String> spellings = new HashMap<>();
    List<org.apache.avro.Schema.Field> fields = new ArrayList<>();
    for (Field field : schema.fields()) {
      String legal = AvroNames.ofField(field.name(), options.scrubsNames());
      String other = spellings.put(legal, field.name());
      if (other != null) {
        throw new BadRecordException(
            (AvroOptions.SCRUB
                    + " spells both "
                    + Names.quote(other)
                    + " and "
                    + Names.quote(field.name()))
                + (" as " + legal + "; rename one"));
      }
      fields.add(
          field(
              legal,
              field.schema(),
              WireValues.parameter(schema, SchemaProperties.FIELD_DOC + field.name())));
    }
    record.setFields(fields);
    return withProperties(record, schema);
  }

  private org.apache.avro.Schema.Field field(String name, Schema schema, @Nullable String doc) {
    org.apache.avro.Schema type = nullable(schema);
    Object fallback = defaultOf(schema);
    try {
      return new org.apache.avro.Schema.Field(
          name,
          type,
          doc,
          fallback == null && schema.isOptional() ? JsonProperties.NULL_VALUE : fallback);
    } catch (AvroTypeException e) {
      // Avro cannot express some defaults. Omitting the default is safe, because every value is
      // written explicitly.
      return new org.apache.avro.Schema.Field(name, type, doc);
    }
  }

  private @Nullable Object defaultOf(Schema schema) {
    return schema.defaultValue() == null
            || (schema.type() == Schema.Type.STRUCT && schema.isOptional())
        ? null
        : AvroDefaults.toAvro(schema, schema.defaultValue(), options);
  }

  private org.apache.avro.Schema defineOnce(
      List<Object> shape, Supplier<org.apache.avro.Schema> definition) {
    return defined.computeIfAbsent(shape, absent -> definition.get());
  }

  /**
   * Appends a number to a name that is already taken. Otherwise the second type with that name
   * would be read as the first.
   */
  private String uniqueName(String wanted) {
    String legal = AvroNames.ofType(wanted, options.scrubsNames());
    String name = legal;
    for (int number = 2; !names.add(name); number++) {
      name = legal + number;
    }
    return name;
  }

  private org.apache.avro.Schema withProperties(org.apache.avro.Schema avro, Schema schema) {
    Map<String, String> parameters = requireNonNullElse(schema.parameters(), Map.of());
    if (ConnectType.javaTypeOf(schema) == ConnectType.DECIMAL) {
      avro.addProp("scale", WireValues.scaleOf(schema));
      avro.addProp(
          "precision",
          WireValues.parameter(schema, Decimals.PRECISION, SchemaProperties.DEFAULT_PRECISION));
    }
    if (options.metadata()) {
      Map<String, String> kept = new LinkedHashMap<>(parameters);
      kept.remove(SchemaProperties.FIELD_DEFAULT);
      add(avro, SchemaProperties.DOC, schema.doc());
      add(avro, SchemaProperties.VERSION, schema.version());
      add(avro, SchemaProperties.PARAMETERS, kept.isEmpty() ? null : kept);
      add(
          avro,
          SchemaProperties.DEFAULT,
          parameters.containsKey(SchemaProperties.FIELD_DEFAULT) ? null : defaultOf(schema));
      add(avro, SchemaProperties.NAME, schema.name());
      add(
          avro,
          SchemaProperties.TYPE,
          schema.type() == Schema.Type.INT8 || schema.type() == Schema.Type.INT16
              ? schema.type().getName()
              : null);
    }
    add(avro, SchemaProperties.LOGICAL_TYPE, AvroLogicalTypes.nameOf(schema));
    parameters.forEach(
        (name, value) ->
            add(avro, name, name.startsWith(SchemaProperties.SHARED_PREFIX) ? value : null));
    return avro;
  }

  private static void add(org.apache.avro.Schema avro, String property, @Nullable Object value) {
    if (value != null) {
      avro.addProp(property, value);
    }
  }
}
