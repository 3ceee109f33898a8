package io.tenon.connect.converters.avro.schema;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.converters.data.SelfReference;
import io.tenon.connect.converters.data.Unions;
import io.tenon.connect.core.value.Rows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema.Type;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Translates an Avro schema to a Connect schema. Fields and a union's non-null branches keep their
 * positions, and the plans for reading and writing rely on that.
 */
@SuppressWarnings("BadImport")
public // Type is Avro's, and Schema.Type is Connect's.
final class AvroToConnectSchema {
  private static final Logger LOG = LoggerFactory.getLogger(AvroToConnectSchema.class);

  private final AvroOptions options;
  private final DepthLimit nesting = new DepthLimit("the schema");
  private final Map<String, Schema> records = new HashMap<>();
  private final Map<String, List<SelfReference>> unfinished = new HashMap<>();

  /** The attributes that a type gets from the field or union in which it is used. */
  private record Usage(boolean optional, @Nullable Object fieldDefault, @Nullable Integer version) {
    static final Usage PLAIN = new Usage(false, null, null);
  }

  private AvroToConnectSchema(AvroOptions options) {
    this.options = options;
  }

  /**
   * {@code version} is the schema's version in its subject. It is used if the schema states no
   * version.
   */
  public static Schema of(
      org.apache.avro.Schema avro, @Nullable Integer version, AvroOptions options) {
    return new AvroToConnectSchema(options).convert(avro, new Usage(false, null, version));
  }

  private Schema convert(org.apache.avro.Schema avro, Usage use) {
    if (avro.isUnion()) {
      List<org.apache.avro.Schema> present = SchemaProperties.nonNullBranches(avro);
      boolean optional = avro.isNullable();
      // Such a union's default can only be null, though it is often mistyped as the text "null".
      boolean nullFirst = optional && avro.getTypes().get(0).getType() == Type.NULL;
      if (present.isEmpty()) {
        return Schema.OPTIONAL_STRING_SCHEMA;
      }
      return present.size() == 1 && (optional || options.flattensUnions())
          ? convert(present.get(0), new Usage(optional, nullFirst ? null : use.fieldDefault, null))
          : union(present, optional, use.version);
    } else if (avro.getType() == Type.NULL) {
      // Connect has no null type. Every sink can store optional text that is always null.
      return Schema.OPTIONAL_STRING_SCHEMA;
    }
    List<SelfReference> enclosing =
        avro.getType() == Type.RECORD ? unfinished.get(avro.getFullName()) : null;
    if (enclosing != null) {
      SelfReference reference = new SelfReference(avro.getFullName(), avro, use.optional);
      enclosing.add(reference);
      return reference;
    }
    return withUsage(
        avro,
        avro.getType() == Type.RECORD ? record(avro) : withProperties(avro, plain(avro)),
        use);
  }

  private SchemaBuilder plain(org.apache.avro.Schema avro) {
    SchemaBuilder builder = AvroLogicalTypes.toConnect(avro);
    if (builder == null) {
      builder =
          switch (avro.getType()) {
            case INT ->
                switch (String.valueOf(avro.getProp(SchemaProperties.TYPE))) {
                  case "int8" -> SchemaBuilder.int8();
                  case "int16" -> SchemaBuilder.int16();
                  default -> SchemaBuilder.int32();
                };
            case BOOLEAN -> SchemaBuilder.bool();
            case LONG -> SchemaBuilder.int64();
            case FLOAT -> SchemaBuilder.float32();
            case DOUBLE -> SchemaBuilder.float64();
            case STRING -> SchemaBuilder.string();
            case ENUM -> enumeration(avro);
            case ARRAY, MAP -> collection(avro);
            default -> SchemaBuilder.bytes();
          };
    }
    return avro.getType() == Type.FIXED
        ? builder.parameter(SchemaProperties.FIXED_SIZE, Integer.toString(avro.getFixedSize()))
        : builder;
  }

  private SchemaBuilder enumeration(org.apache.avro.Schema avro) {
    SchemaBuilder builder = SchemaBuilder.string();
    addMetadata(builder, SchemaProperties.ENUM_DOC + avro.getName(), avro.getDoc());
    addMetadata(builder, SchemaProperties.ENUM_DEFAULT + avro.getName(), avro.getEnumDefault());
    builder.parameter(SchemaProperties.ENUM, avro.getFullName());
    avro.getEnumSymbols()
        .forEach(symbol -> builder.parameter(SchemaProperties.ENUM + "." + symbol, symbol));
    return builder;
  }

  private SchemaBuilder collection(org.apache.avro.Schema avro) {
    nesting.enter();
    SchemaBuilder builder;
    if (avro.getType() == Type.MAP) {
      builder = SchemaBuilder.map(Schema.STRING_SCHEMA, convert(avro.getValueType(), Usage.PLAIN));
    } else if (SchemaProperties.isEntry(avro.getElementType())) {
      List<org.apache.avro.Schema.Field> entry = avro.getElementType().getFields();
      builder =
          SchemaBuilder.map(
              convert(entry.get(0).schema(), Usage.PLAIN),
              convert(entry.get(1).schema(), Usage.PLAIN));
    } else {
      builder = SchemaBuilder.array(convert(avro.getElementType(), Usage.PLAIN));
    }
    nesting.leave();
    return builder;
  }

  /**
   * Names the branches by their simple names, unless two are the same or enhanced support is on.
   */
  private Schema union(
      List<org.apache.avro.Schema> branches, boolean optional, @Nullable Integer version) {
    boolean inFull =
        options.enhanced()
            || branches.stream().map(org.apache.avro.Schema::getName).distinct().count()
                < branches.size();
    SchemaBuilder union = SchemaBuilder.struct().name(Unions.NAME).version(version);
    for (org.apache.avro.Schema branch : branches) {
      union.field(
          inFull ? branch.getFullName() : branch.getName(),
          convert(branch, new Usage(true, null, null)));
    }
    return (optional ? union.optional() : union).build();
  }

  private Schema record(org.apache.avro.Schema avro) {
    Schema record = records.get(avro.getFullName());
    if (record != null) {
      return record;
    }
    List<SelfReference> references = new ArrayList<>();
    unfinished.put(avro.getFullName(), references);
    nesting.enter();
    SchemaBuilder struct = SchemaBuilder.struct();
    addMetadata(struct, SchemaProperties.RECORD_DOC, avro.getDoc());
    for (org.apache.avro.Schema.Field field : avro.getFields()) {
      addMetadata(struct, SchemaProperties.FIELD_DOC + field.name(), field.doc());
      struct.field(field.name(), convert(field.schema(), new Usage(false, defaultOf(field), null)));
    }
    nesting.leave();
    record = withProperties(avro, struct);
    unfinished.remove(avro.getFullName());
    records.put(avro.getFullName(), record);
    for (SelfReference reference : references) {
      reference.resolve(record);
    }
    return record;
  }

  /**
   * Builds the schema with the name, version, doc and parameters from the Avro schema's properties.
   */
  private Schema withProperties(org.apache.avro.Schema avro, SchemaBuilder builder) {
    if (avro.getObjectProp(SchemaProperties.PARAMETERS) instanceof Map<?, ?> parameters) {
      parameters.forEach((name, value) -> builder.parameter(name.toString(), value.toString()));
    }
    avro.getObjectProps()
        .forEach(
            (name, value) -> {
              if (name.startsWith(SchemaProperties.SHARED_PREFIX)) {
                builder.parameter(name, value.toString());
              }
            });
    if (builder.name() == null) {
      builder.name(nameOf(avro));
    }
    if (builder.version() == null
        && avro.getObjectProp(SchemaProperties.VERSION) instanceof Integer version) {
      builder.version(version);
    }
    return builder.doc(options.metadata() ? avro.getProp(SchemaProperties.DOC) : null).build();
  }

  private static @Nullable String nameOf(org.apache.avro.Schema avro) {
    String name = avro.getProp(SchemaProperties.NAME);
    if (name == null && Set.of(Type.RECORD, Type.ENUM, Type.FIXED).contains(avro.getType())) {
      name = avro.getFullName();
    }
    return name == null || name.startsWith(SchemaProperties.UNNAMED) ? null : name;
  }

  /**
   * Applies optionality, default and version. A Struct gets no default, because Connect requires
   * the default to have the very schema that contains the default.
   */
  private Schema withUsage(org.apache.avro.Schema avro, Schema type, Usage use) {
    Object marked = AvroDefaults.connectDefaultOf(avro, type);
    Object given = use.fieldDefault == null ? marked : use.fieldDefault;
    Object fallback =
        given == null || type.type() == Schema.Type.STRUCT ? null : validDefault(type, given);
    Map<String, String> parameters =
        new LinkedHashMap<>(requireNonNullElse(type.parameters(), Map.of()));
    if (fallback != null && marked == null && options.metadata()) {
      parameters.put(SchemaProperties.FIELD_DEFAULT, "true");
    }
    return new ConnectSchema(
        type.type(),
        use.optional,
        fallback,
        type.name(),
        type.version() == null ? use.version : type.version(),
        type.doc(),
        parameters.isEmpty() ? null : Collections.unmodifiableMap(parameters),
        type.type() == Schema.Type.STRUCT ? type.fields() : null,
        type.type() == Schema.Type.MAP ? type.keySchema() : null,
        Rows.memberSchema(type));
  }

  /**
   * Returns null for a default that does not match its type. Registries have long accepted such
   * schemas.
   */
  private static @Nullable Object validDefault(Schema type, Object given) {
    try {
      return AvroDefaults.toConnect(type, given);
    } catch (RuntimeException e) {
      LOG.warn("A default that is not of its type {} is left out", type);
      return null;
    }
  }

  public static @Nullable Object defaultOf(org.apache.avro.Schema.Field field) {
    try {
      Object value = field.defaultVal();
      return JsonProperties.NULL_VALUE.equals(value) ? null : value;
    } catch (RuntimeException e) {
      LOG.warn("The default of {} is not of its type, and is left out", field.name());
      return null;
    }
  }

  private void addMetadata(SchemaBuilder builder, String parameter, @Nullable String text) {
    if (text != null && options.metadata()) {
      builder.parameter(parameter, text);
    }
  }
}
