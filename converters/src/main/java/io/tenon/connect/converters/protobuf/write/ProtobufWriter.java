package io.tenon.connect.converters.protobuf.write;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.Descriptors.Descriptor;
import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.data.SchemaProjector;
import io.tenon.connect.converters.data.WritePlanCache;
import io.tenon.connect.converters.protobuf.schema.MessageIndexes;
import io.tenon.connect.converters.protobuf.schema.ProtobufOptions;
import io.tenon.connect.converters.protobuf.schema.ProtobufSchemaSource;
import io.tenon.connect.converters.protobuf.schema.ProtobufSchemaSource.MessageType;
import io.tenon.connect.converters.protobuf.schema.ProtobufToConnectSchema;
import io.tenon.connect.converters.registry.Framing;
import io.tenon.connect.converters.registry.RegisteredSchema;
import io.tenon.connect.converters.registry.Subjects;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Writes Protobuf messages, with a cached plan for each topic and Connect schema. Not thread-safe.
 */
public final class ProtobufWriter {
  private static final byte[] NO_PREFIX = {};

  private final ProtobufSchemaSource schemas;
  private final ProtobufOptions options;
  private final @Nullable MessageType configured;
  private final WritePlanCache<Plan> plans;
  private @Nullable ProtobufOutput reusable;

  private record Plan(Framing.@Nullable EncodedId encodedId, ProtobufValueWriter writer) {}

  public ProtobufWriter(ProtobufSchemaSource schemas) {
    this.schemas = schemas;
    options = schemas.options();
    configured = schemas.configured();
    plans = new WritePlanCache<>(schemas.cacheSize(), schemas.ttl(), schemas.clock(), this::plan);
  }

  public byte[] write(
      String topic, @Nullable Headers headers, @Nullable Schema schema, Object value) {
    Plan plan = plans.get(topic, schema);
    byte[] prefix =
        plan.encodedId == null ? NO_PREFIX : schemas.framing().write(headers, plan.encodedId);
    ProtobufOutput out = reusable == null ? new ProtobufOutput() : reusable;
    reusable = null;
    try {
      byte[] message = out.writeMessage(prefix, plan.writer, value);
      reusable = out;
      return message;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Plan plan(String topic, @Nullable Schema schema) {
    Subjects subjects = schemas.subjects();
    if (subjects != null
        && (subjects.selection() == Subjects.SchemaSelection.BY_ID
            || subjects.selection() == Subjects.SchemaSelection.LATEST)) {
      return planChosen(topic, schema, subjects);
    }
    MessageType own = ownType(topic, schema);
    Framing.EncodedId id =
        schemas.isFramed() ? new Framing.EncodedId(schemas.fixedId(), null) : null;
    if (subjects != null) {
      id =
          subjects
              .forWriting(
                  topic, own.descriptor().getFullName(), RegisteredSchema.PROTOBUF, own::text)
              .encodedId();
    }
    return plan(schema, own.descriptor(), id, options.text().isEmpty());
  }

  /** Plans to write with a schema from the registry, which may differ from the record's schema. */
  private Plan planChosen(String topic, @Nullable Schema schema, Subjects subjects) {
    String name = schema == null ? null : schema.name();
    if (!options.messageName().isEmpty() || configured != null) {
      name = configured == null ? options.messageName() : configured.descriptor().getFullName();
    }
    RegisteredSchema chosen =
        subjects.forWriting(
            topic, name, RegisteredSchema.PROTOBUF, () -> ownType(topic, schema).text());
    Descriptor message;
    try {
      message = schemas.choose(schemas.parse(chosen), name);
    } catch (BadRecordException e) {
      throw new MisconfigurationException(
          "the schema chosen for " + topic + " cannot be used: " + e.getMessage());
    }
    return plan(schema, message, chosen.encodedId(), false);
  }

  private MessageType ownType(String topic, @Nullable Schema schema) {
    if (configured != null) {
      return configured;
    } else if (schema == null) {
      throw new MisconfigurationException(
          "the records of "
              + topic
              + " have no schema, and Protobuf needs one; set "
              + DataOptions.SCHEMA
              + " or "
              + ProtobufOptions.SCHEMA
              + ", or write with use.latest.version");
    }
    return schemas.generate(schema);
  }

  private Plan plan(
      @Nullable Schema schema,
      Descriptor message,
      Framing.@Nullable EncodedId id,
      boolean isGenerated) {
    ProtobufOptions layout = options.forWriting(isGenerated);
    SchemaProjector projector =
        new SchemaProjector(
            ProtobufToConnectSchema.of(message, null, layout), schemas.data().writing());
    ProtobufValueWriter writer = ProtobufWritePlans.of(message, projector.target(), layout);
    return new Plan(
        id == null ? null : id.followedBy(MessageIndexes.of(message)),
        (out, value) ->
            writer.write(out, requireNonNullElse(projector.forWriting(schema, value), value)));
  }
}
