package io.tenon.connect.converters.avro;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.converters.data.MessageBuffer;
import io.tenon.connect.converters.data.SchemaProjector;
import io.tenon.connect.converters.data.TopicPlans;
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

/** Writes Avro messages, each by the plan for its topic and its Connect schema. For one thread. */
@SuppressWarnings("BadImport") // Type is Avro's, and Schema.Type is Connect's.
public final class AvroWriter {
  private static final byte[] NO_PREFIX = {};

  private final AvroSchemaSource setup;
  private final AvroOptions options;
  private final DepthLimit nesting = new DepthLimit("the value");
  private final MessageBuffer buffer = new MessageBuffer();
  private final TopicPlans<Plan> plans;
  private @Nullable BinaryEncoder idle;

  private record Plan(Framing.@Nullable Label label, AvroValueWriter writer) {}

  public AvroWriter(AvroSchemaSource setup) {
    this.setup = setup;
    options = setup.options();
    plans = new TopicPlans<>(setup.cacheSize(), setup.lifetime(), this::plan);
  }

  public byte[] write(
      String topic, @Nullable Headers headers, @Nullable Schema schema, Object value) {
    Plan plan = plans.get(topic, schema);
    buffer.start(plan.label == null ? NO_PREFIX : setup.framing().write(headers, plan.label));
    // An encoder that fails is left with bytes in it, and is not used again.
    BinaryEncoder out = idle == null ? EncoderFactory.get().binaryEncoder(buffer, null) : idle;
    idle = null;
    nesting.reset();
    try {
      plan.writer.write(out, value);
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    idle = out;
    return buffer.finish();
  }

  private Plan plan(String topic, @Nullable Schema schema) {
    Subjects subjects = setup.subjects();
    if (subjects != null
        && (subjects.choice() == Subjects.Choice.BY_ID
            || subjects.choice() == Subjects.Choice.LATEST)) {
      return planChosen(topic, schema, subjects);
    }
    org.apache.avro.Schema avro = own(schema);
    AvroValueWriter writer = options.fixed() == null ? direct(schema, avro) : fitted(schema, avro);
    if (subjects == null) {
      return new Plan(setup.isFramed() ? new Framing.Label(setup.fixedId(), null) : null, writer);
    }
    return new Plan(
        subjects
            .forWriting(
                topic, AvroSchemaSource.recordName(avro), RegisteredSchema.AVRO, avro::toString)
            .label(),
        writer);
  }

  /** With a schema that the registry holds, which need not be the record's own. */
  private Plan planChosen(String topic, @Nullable Schema schema, Subjects subjects) {
    org.apache.avro.Schema configured = setup.configured();
    String name = configured == null ? nameOf(schema) : AvroSchemaSource.recordName(configured);
    RegisteredSchema chosen =
        subjects.forWriting(topic, name, RegisteredSchema.AVRO, () -> own(schema).toString());
    org.apache.avro.Schema avro;
    try {
      avro = setup.parse(chosen);
    } catch (BadRecordException e) {
      throw new MisconfigurationException(
          "the schema chosen for " + topic + " cannot be used: " + e.getMessage());
    }
    boolean latest = subjects.choice() == Subjects.Choice.LATEST;
    if (schema != null
        && configured == null
        && (latest ? options.strictLatest() : options.strictById())) {
      checkReadable(
          AvroSchemas.of(schema, true, options),
          avro,
          latest ? AvroOptions.STRICT_LATEST : AvroOptions.STRICT_ID);
    }
    return new Plan(chosen.label(), fitted(schema, avro));
  }

  private @Nullable String nameOf(@Nullable Schema schema) {
    return schema == null || schema.type() != Schema.Type.STRUCT
        ? null
        : AvroNames.ofType(
            requireNonNullElse(schema.name(), SchemaProperties.UNNAMED), options.scrubs());
  }

  /** A record's name is no part of its bytes, so names need not agree. */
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

  private org.apache.avro.Schema own(@Nullable Schema schema) {
    org.apache.avro.Schema configured = setup.configured();
    if (configured != null) {
      return configured;
    }
    return schema == null
        ? SchemalessAvro.SCHEMA
        : AvroSchemas.of(schema, !setup.data().wraps(), options);
  }

  private AvroValueWriter fitted(@Nullable Schema schema, org.apache.avro.Schema avro) {
    if (SchemalessAvro.is(avro)) {
      return direct(null, avro);
    }
    SchemaProjector fit =
        new SchemaProjector(ConnectSchemas.of(avro, null, options), setup.data().writing());
    AvroValueWriter writer = direct(fit.target(), avro);
    return (out, value) ->
        writer.write(out, requireNonNullElse(fit.forWriting(schema, value), value));
  }

  private AvroValueWriter direct(@Nullable Schema schema, org.apache.avro.Schema avro) {
    if (schema == null) {
      return (out, value) -> SchemalessAvroWriter.write(out, value, nesting);
    }
    // Confluent's serializers give a message that is all bytes no length.
    return avro.getType() == Type.BYTES && setup.isFramed()
        ? AvroScalarWriters.bytes(schema, avro, false)
        : AvroWritePlans.of(schema, avro, options.nulls(), nesting);
  }
}
