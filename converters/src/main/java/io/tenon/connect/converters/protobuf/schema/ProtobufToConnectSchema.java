package io.tenon.connect.converters.protobuf.schema;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.converters.data.SelfReference;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.ConnectType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Translates a message type to a Connect schema. The names and parameters are those of Confluent's
 * converter, and every field is optional unless {@link MetaParams#REQUIRED} lists it.
 */
public final class ProtobufToConnectSchema {
  static final String NAMESPACE = "io.confluent.connect.protobuf.";
  static final String TAG = NAMESPACE + "Tag";
  static final String UNION = NAMESPACE + "Union.";

  /** The parameter with a field's Protobuf type, where the Connect type does not imply it. */
  static final String TYPE = NAMESPACE + "Type";

  /**
   * Connect compares and hashes a schema as a tree, in which a message counts each time it is used.
   * So a short file could take exponential time.
   */
  private static final int MAX_FIELDS = 100_000;

  private static final Set<FieldDescriptor.Type> IMPLIED =
      Set.of(
          FieldDescriptor.Type.BOOL,
          FieldDescriptor.Type.INT32,
          FieldDescriptor.Type.INT64,
          FieldDescriptor.Type.FLOAT,
          FieldDescriptor.Type.DOUBLE,
          FieldDescriptor.Type.STRING,
          FieldDescriptor.Type.BYTES,
          FieldDescriptor.Type.ENUM);

  private final ProtobufOptions options;
  private final DepthLimit nesting = new DepthLimit("the schema");
  private final Map<Descriptor, Translated> finished = new HashMap<>();
  private final Map<Descriptor, List<SelfReference>> unfinished = new HashMap<>();
  private long fieldCount;

  private record Translated(Schema struct, long fieldCount) {}

  private ProtobufToConnectSchema(ProtobufOptions options) {
    this.options = options;
  }

  /** {@code version} is the schema's version in its subject, if that is known. */
  public static Schema of(Descriptor message, @Nullable Integer version, ProtobufOptions options) {
    SchemaBuilder root =
        new ProtobufToConnectSchema(options).message(message, Map.of(), options.unwrapsRoot());
    return (version == null || root.version() != null ? root : root.version(version)).build();
  }

  /** Whether a message that has this schema is read as the value of its only field. */
  public static boolean isUnwrapped(Descriptor message, Schema schema) {
    return MessageLayout.isWrapper(message, schema.type() != Schema.Type.STRUCT);
  }

  private SchemaBuilder message(Descriptor message, Map<String, String> params, boolean unwraps) {
    WellKnownType known = WellKnownType.of(message);
    if (known != null) {
      return known.schema(params, options).parameter(TYPE, known.fullName);
    } else if (JsonMessages.isJson(message)) {
      return SchemaBuilder.string()
          .name(ConnectType.JSON.schemaName())
          .parameter(TYPE, message.getFullName());
    } else if (MessageLayout.isWrapper(message, unwraps)) {
      nesting.enter();
      SchemaBuilder wrapped = builderOf(message.getFields().get(0));
      nesting.leave();
      return wrapped;
    }
    Schema struct = struct(message);
    SchemaBuilder copy = SchemaBuilder.struct().name(struct.name());
    struct.fields().forEach(field -> copy.field(field.name(), field.schema()));
    return copy;
  }

  private Schema struct(Descriptor message) {
    Translated known = finished.get(message);
    if (known != null) {
      count(known.fieldCount);
      return known.struct;
    }
    long before = fieldCount;
    List<SelfReference> references = new ArrayList<>();
    unfinished.put(message, references);
    nesting.enter();
    SchemaBuilder builder =
        SchemaBuilder.struct()
            .name(
                MetaParams.of(message)
                    .getOrDefault(
                        MetaParams.NAME,
                        options.enhanced() ? message.getFullName() : message.getName()));
    for (OneofDescriptor oneof : message.getRealOneofs()) {
      if (options.flattensOneofs()) {
        addFields(builder, oneof.getFields());
      } else {
        SchemaBuilder union =
            SchemaBuilder.struct()
                .name(UNION + (options.enhanced() ? oneof.getFullName() : oneof.getName()));
        addFields(union, oneof.getFields());
        builder.field(MessageLayout.nameOf(oneof, options), union.optional().build());
      }
    }
    addFields(
        builder,
        message.getFields().stream()
            .filter(field -> field.getRealContainingOneof() == null)
            .toList());
    nesting.leave();
    Schema struct = builder.build();
    unfinished.remove(message);
    finished.put(message, new Translated(struct, fieldCount - before));
    references.forEach(reference -> reference.resolve(struct));
    return struct;
  }

  private void addFields(SchemaBuilder struct, List<FieldDescriptor> fields) {
    count(fields.size());
    for (FieldDescriptor field : fields) {
      Schema recursive = field.isRepeated() ? null : selfReference(field);
      struct.field(MessageLayout.nameOf(field), recursive == null ? schemaOf(field) : recursive);
    }
  }

  private Schema schemaOf(FieldDescriptor field) {
    String number = Integer.toString(field.getNumber());
    String required =
        MetaParams.of(field.getContainingType()).getOrDefault(MetaParams.REQUIRED, "");
    SchemaBuilder builder = builderOf(field).parameter(TAG, number);
    restore(builder, MetaParams.of(field), MetaParams.OF_CONTAINER);
    boolean isRequired =
        ("," + required + ",").contains("," + number + ",") && field.getContainingOneof() == null;
    return (isRequired ? builder : builder.optional()).build();
  }

  private SchemaBuilder builderOf(FieldDescriptor field) {
    if (MessageLayout.isMap(field)) {
      List<FieldDescriptor> parts = field.getMessageType().getFields();
      nesting.enter();
      SchemaBuilder map = SchemaBuilder.map(member(parts.get(0)), member(parts.get(1)));
      nesting.leave();
      return map;
    }
    return field.isRepeated() ? SchemaBuilder.array(member(field)) : single(field);
  }

  /** The schema of an element of a list, or of a key or a value of a map. */
  private Schema member(FieldDescriptor field) {
    Schema recursive = selfReference(field);
    return recursive != null ? recursive : single(field).optional().build();
  }

  private @Nullable Schema selfReference(FieldDescriptor field) {
    List<SelfReference> references =
        field.getType() == FieldDescriptor.Type.MESSAGE
            ? unfinished.get(field.getMessageType())
            : null;
    if (references == null) {
      return null;
    }
    Descriptor message = field.getMessageType();
    SelfReference reference = new SelfReference(message.getFullName(), message.toProto(), true);
    references.add(reference);
    return reference.withParameters(Map.of(TAG, Integer.toString(field.getNumber())));
  }

  private SchemaBuilder single(FieldDescriptor field) {
    Map<String, String> params = MetaParams.of(field);
    SchemaBuilder builder;
    if (field.getType() == FieldDescriptor.Type.MESSAGE) {
      builder = message(field.getMessageType(), params, options.unwraps());
      String type = field.getMessageType().getFullName();
      if (builder.type() != Schema.Type.STRUCT
          && MessageLayout.GOOGLE_WRAPPER.matcher(type).matches()
          && !type.contains("UInt")) {
        builder.parameter(TYPE, type);
      }
    } else {
      count(
          field.getType() == FieldDescriptor.Type.ENUM
              ? field.getEnumType().getValues().size()
              : 0);
      builder = ScalarMapping.of(field, options).schema().get();
      if (!IMPLIED.contains(field.getType())) {
        builder.parameter(TYPE, ScalarMapping.nameOf(field.getType()));
      }
    }
    return restore(builder, params, "");
  }

  /** Restores what {@link ConnectToProtobufSchema} has noted of a field's Connect schema. */
  private static SchemaBuilder restore(
      SchemaBuilder builder, Map<String, String> params, String prefix) {
    if (builder.name() == null && params.containsKey(prefix + MetaParams.NAME)) {
      builder.name(params.get(prefix + MetaParams.NAME));
    }
    String parameter = prefix + MetaParams.PARAMETER;
    params.forEach(
        (name, value) -> {
          if (name.startsWith(parameter)) {
            builder.parameter(name.substring(parameter.length()), value);
          }
        });
    String fallback = params.get(prefix + MetaParams.DEFAULT);
    if (fallback != null && builder.type().isPrimitive() && builder.defaultValue() == null) {
      builder.defaultValue(FieldTypes.defaultOf(builder, fallback));
    }
    return builder;
  }

  private void count(long fields) {
    fieldCount += fields;
    if (fieldCount > MAX_FIELDS) {
      throw new BadRecordException(
          "the schema has more than "
              + MAX_FIELDS
              + " fields and enum constants, counting those of a message each time it is used");
    }
  }
}
