package io.tenon.connect.converters.avro.write;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.converters.avro.schema.AvroNames;
import io.tenon.connect.converters.avro.schema.AvroOptions;
import io.tenon.connect.converters.avro.schema.AvroSchemaSource;
import io.tenon.connect.converters.avro.schema.AvroToConnectSchema;
import io.tenon.connect.converters.avro.schema.ConnectToAvroSchema;
import io.tenon.connect.converters.avro.schema.SchemaProperties;
import io.tenon.connect.converters.avro.schema.SchemalessAvro;
import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.converters.data.MessageBuffer;
import io.tenon.connect.converters.data.SchemaProjector;
import io.tenon.connect.converters.data.WritePlanCache;
import io.tenon.connect.converters.registry.Framing;
import io.tenon.connect.converters.registry.RegisteredSchema;
import io.tenon.connect.converters.registry.Subjects;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.avro.Schema.Type;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Writes Avro messages, with a cached plan for each topic and Connect schema. Not thread-safe. */
@SuppressWarnings("BadImport") // Type is Avro's, and Schema.Type is Connect's.
public final class AvroWriter {
  private static final byte[] NO_PREFIX = {};

  private final AvroSchemaSource schemas;
  private final AvroOptions options;
  private final DepthLimit nesting = new DepthLimit("the value");
  private final MessageBuffer buffer = new MessageBuffer();
  private final WritePlanCache<Plan> plans;
  private @Nullable BinaryEncoder reusable;

  private record Plan(Framing.@Nullable EncodedId encodedId, AvroValueWriter writer) {}

  public AvroWriter(AvroSchemaSource schemas) {
    this.schemas = schemas;
    options = schemas.options();
    plans = new WritePlanCache<>(schemas.cacheSize(), schemas.ttl(), schemas.clock(), this::plan);
  }

  public byte[] write(
      String topic, @Nullable Headers headers, @Nullable Schema schema, Object value) {
    Plan plan = plans.get(topic, schema);
    buffer.start(
        plan.encodedId == null ? NO_PREFIX : schemas.framing().write(headers, plan.encodedId));
    // An encoder is reused only after a success, because a failure leaves bytes in its buffer.
    BinaryEncoder out =
        reusable == null ? EncoderFactory.get().binaryEncoder(buffer, null) : reusable;
    reusable = null;
    nesting.reset();
    try {
      plan.writer.write(out, value);
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    reusable = out;
    return buffer.finish();
  }

  private Plan plan(String topic, @Nullable Schema schema) {
    Subjects subjects = schemas.subjects();
    if (subjects != null
        && (subjects.selection() == Subjects.SchemaSelection.BY_ID
            || subjects.selection() == Subjects.SchemaSelection.LATEST)) {
      return planChosen(topic, schema, subjects);
    }
    org.apache.avro.Schema avro = writerSchema(schema);
    AvroValueWriter writer =
        options.fixed() == null ? direct(schema, avro) : projecting(schema, avro);
    if (subjects == null) {
      return new Plan(
          schemas.isFramed() ? new Framing.EncodedId(schemas.fixedId(), null) : null, writer);
    }
    return new Plan(
        subjects
            .forWriting(
                topic, AvroSchemaSource.recordName(avro), RegisteredSchema.AVRO, avro::toString)
            .encodedId(),
        writer);
  }

  /** Plans to write with a schema from the registry, which may differ from the record's schema. */
  private Plan planChosen(String topic, @Nullable Schema schema, Subjects subjects) {
    org.apache.avro.Schema configured = schemas.configured();
    String name = configured == null ? nameOf(schema) : AvroSchemaSource.recordName(configured);
    RegisteredSchema chosen =
        subjects.forWriting(
            topic, name, RegisteredSchema.AVRO, () -> writerSchema(schema).toString());
    org.apache.avro.Schema avro;
    try {
      avro = schemas.parse(chosen);
    } catch (BadRecordException e) {
      throw new MisconfigurationException(
          "the schema chosen for " + topic + " cannot be used: " + e.getMessage());
    }
    boolean latest = subjects.selection() == Subjects.SchemaSelection.LATEST;
    if (schema != null
        && configured == null
        && (latest ? options.strictLatest() : options.strictById())) {
      checkReadable(
          ConnectToAvroSchema.of(schema, true, options),
          avro,
          latest ? AvroOptions.STRICT_LATEST : AvroOptions.STRICT_ID);
    }
    return new Plan(chosen.encodedId(), projecting(schema, avro));
  }

  private @Nullable String nameOf(@Nullable Schema schema) {
    return schema == null || schema.type() != Schema.Type.STRUCT
        ? null
        : AvroNames.ofType(
            requireNonNullElse(schema.name(), SchemaProperties.UNNAMED), options.scrubsNames());
  }

  /** Ignores a mismatch of names, because the encoded bytes do not contain a record's name. */
  private static void checkReadable(
      org.apache.avro.Schema own, org.apache.avro.Schema chosen, String option) {
    for (SchemaCompatibility.Incompatibility problem :
        SchemaCompatibility.checkReaderWriterCompatibility(chosen, own)
            .getResult()
            .getIncompatibilities()) {
      if (problem.getType() != SchemaCompatibility.SchemaIncompatibilityType.NAME_MISMATCH) {
        throw new MisconfigurationException(
            ("the registered schema cannot read the record's: "
                    + problem.getType()
                    + " at "
                    + problem.getLocation())
                + (" ("
                    + problem.getMessage()
                    + "); to fit each value to it instead, set "
                    + option
                    + "=false"));
      }
    }
  }

  private org.apache.avro.Schema writerSchema(@Nullable Schema schema) {
    org.apache.avro.Schema configured = schemas.configured();
    if (configured != null) {
      return configured;
    }
    return schema == null
        ? SchemalessAvro.SCHEMA
        : ConnectToAvroSchema.of(schema, !schemas.data().wraps(), options);
  }

  private AvroValueWriter projecting(@Nullable Schema schema, org.apache.avro.Schema avro) {
    if (SchemalessAvro.is(avro)) {
      return direct(null, avro);
    }
    SchemaProjector projector =
        new SchemaProjector(AvroToConnectSchema.of(avro, null, options), schemas.data().writing());
    AvroValueWriter writer = direct(projector.target(), avro);
    return (out, value) ->
        writer.write(out, requireNonNullElse(projector.forWriting(schema, value), value));
  }

  private AvroValueWriter direct(@Nullable Schema schema, org.apache.avro.Schema avro) {
    if (schema == null) {
      return (out, value) -> SchemalessAvroWriter.write(out, value, nesting);
    }
    // Confluent's serializers omit the length when the whole message is of type bytes.
    return avro.getType() == Type.BYTES && schemas.isFramed()
        ? AvroScalarWriters.bytes(schema, avro, false)
        : AvroWritePlans.of(schema, avro, options.nulls(), nesting);
  }
}
