package io.tenon.connect.converters.avro.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.converters.avro.schema.AvroSchemaSource;
import io.tenon.connect.converters.avro.schema.AvroToConnectSchema;
import io.tenon.connect.converters.avro.schema.SchemalessAvro;
import io.tenon.connect.converters.registry.Framing;
import io.tenon.connect.converters.registry.RegisteredSchema;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.converters.registry.SchemaId;
import io.tenon.connect.converters.registry.Subjects;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Reads Avro messages, with a cached plan for each topic and schema id. Not thread-safe. */
public final class AvroReader {
  private static final Framing.Frame UNFRAMED = new Framing.Frame(SchemaId.of(-1), 0, null);

  private final AvroSchemaSource schemas;
  private final AvroInput input = new AvroInput();
  private final Cache<PlanKey, Plan> plans;

  private record PlanKey(String topic, SchemaId id) {}

  private record Plan(@Nullable Schema schema, AvroValueReader reader) {}

  public AvroReader(AvroSchemaSource schemas) {
    this.schemas = schemas;
    plans = Caches.bounded(schemas.cacheSize(), schemas.ttl(), schemas.clock());
    if (schemas.subjects() == null) {
      // Plan once now, so that an unusable schema fails the configuration and not the first record.
      plan(new PlanKey("", SchemaId.of(schemas.fixedId())));
    }
  }

  public SchemaAndValue read(String topic, @Nullable Headers headers, byte[] message) {
    Framing.Frame frame = schemas.isFramed() ? schemas.framing().read(headers, message) : UNFRAMED;
    Plan plan = plans.get(new PlanKey(topic, frame.id()), this::plan);
    try {
      input.start(message, frame.body());
      Object value = plan.reader.read(input);
      if (input.remaining() > 0 && schemas.options().refusesTrailing()) {
        throw new BadRecordException(
            input.remaining()
                + " bytes follow the value, so it was not written with this schema"
                + hint(message));
      }
      return new SchemaAndValue(plan.schema, value);
    } catch (EOFException e) {
      throw new BadRecordException("the message ends before its value does" + hint(message));
    } catch (IOException e) {
      throw new BadRecordException("the message is not valid Avro: " + e.getMessage());
    }
  }

  /** The schema of the topic's latest messages, or null if the registry has none. */
  public @Nullable Schema registeredSchema(String topic) {
    Subjects subjects = schemas.subjects();
    RegisteredSchema latest = subjects == null ? null : subjects.latestOf(topic, null);
    org.apache.avro.Schema avro = latest == null ? null : schemas.parse(latest);
    return avro == null || SchemalessAvro.is(avro)
        ? null
        : AvroToConnectSchema.of(avro, null, schemas.options());
  }

  private String hint(byte[] message) {
    return schemas.isFramed() || message.length < 5 || message[0] != 0
        ? ""
        : "; if it starts with a schema's id, set " + RegistryOptions.URL;
  }

  private Plan plan(PlanKey source) {
    Subjects subjects = schemas.subjects();
    if (subjects == null) {
      source.id.requireFixed(schemas.fixedId());
      org.apache.avro.Schema avro = requireNonNull(schemas.configured());
      Schema declared = schemas.options().fixed() == null ? schemas.declared() : null;
      return plan(
          avro,
          avro,
          declared == null ? AvroToConnectSchema.of(avro, null, schemas.options()) : declared);
    }
    RegisteredSchema registered = subjects.byId(source.topic, source.id);
    org.apache.avro.Schema writer = schemas.parse(registered);
    if (SchemalessAvro.is(writer)) {
      return new Plan(null, SchemalessAvroReader::read);
    }
    org.apache.avro.Schema reader = schemas.options().fixed();
    Integer version = null;
    if (reader == null) {
      String name = AvroSchemaSource.recordName(writer);
      RegisteredSchema latest = subjects.forReading(source.topic, name);
      reader = latest == null ? writer : schemas.parse(latest);
      version =
          schemas.declared() == null
              ? subjects.versionOf(source.topic, name, requireNonNullElse(latest, registered))
              : null;
    }
    return plan(writer, reader, AvroToConnectSchema.of(reader, version, schemas.options()));
  }

  private Plan plan(org.apache.avro.Schema writer, org.apache.avro.Schema reader, Schema target) {
    if (writer.getType() != org.apache.avro.Schema.Type.BYTES || !schemas.isFramed()) {
      return new Plan(
          target,
          AvroReadPlans.of(writer, reader, target, schemas.options(), schemas.data().reading()));
    }
    // Confluent's serializers omit the length when the whole message is of type bytes.

    AvroValueReader framed =
        AvroReadPlans.of(writer, reader, target, schemas.options(), schemas.data().reading());
    return new Plan(
        target,
        in -> {
          ByteArrayOutputStream withLength = new ByteArrayOutputStream();
          EncoderFactory.get()
              .directBinaryEncoder(withLength, null)
              .writeBytes(in.readFixed(in.remaining()));
          in.start(withLength.toByteArray(), 0);
          return framed.read(in);
        });
  }
}
