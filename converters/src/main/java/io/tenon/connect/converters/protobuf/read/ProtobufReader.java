package io.tenon.connect.converters.protobuf.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import io.tenon.connect.converters.data.SchemaProjector;
import io.tenon.connect.converters.protobuf.schema.MessageIndexes;
import io.tenon.connect.converters.protobuf.schema.ProtobufOptions;
import io.tenon.connect.converters.protobuf.schema.ProtobufSchemaSource;
import io.tenon.connect.converters.protobuf.schema.ProtobufToConnectSchema;
import io.tenon.connect.converters.registry.Framing;
import io.tenon.connect.converters.registry.RegisteredSchema;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.converters.registry.SchemaId;
import io.tenon.connect.converters.registry.Subjects;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Json;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Reads Protobuf messages, with a cached plan for each topic and message type. Not thread-safe. */
public final class ProtobufReader {
  private final ProtobufSchemaSource schemas;
  private final Cache<PlanKey, Plan> plans;

  /** The plan for every message, unless the registry is asked for their types. */
  private final @Nullable Plan fixed;

  private record PlanKey(String topic, SchemaId id, List<Integer> indexes) {}

  private record Plan(Descriptor message, Schema schema, ProtobufValueReader reader) {}

  public ProtobufReader(ProtobufSchemaSource schemas) {
    this.schemas = schemas;
    plans = Caches.bounded(schemas.cacheSize(), schemas.ttl(), schemas.clock());
    fixed =
        schemas.subjects() == null || !schemas.options().text().isEmpty()
            ? plan(requireNonNull(schemas.configured()).descriptor(), null)
            : null;
  }

  public SchemaAndValue read(String topic, @Nullable Headers headers, byte[] message) {
    try {
      if (!schemas.isFramed()) {
        return decode(requireNonNull(fixed), new ProtobufInput(message, 0), message, 0);
      }
      Framing.Frame frame = schemas.framing().read(headers, message);
      ProtobufInput in = new ProtobufInput(message, frame.body());
      byte[] header = frame.header();
      List<Integer> indexes =
          MessageIndexes.read(
              header == null ? in.coded : new ProtobufInput(header, frame.id().length()).coded);
      Plan plan = plans.get(new PlanKey(topic, frame.id(), indexes), this::plan);
      return decode(plan, in, message, frame.body() + in.coded.getTotalBytesRead());
    } catch (IOException e) {
      throw new BadRecordException(
          "the message is not valid Protobuf: " + e.getMessage() + hint(message));
    }
  }

  /** The schema of the topic's latest messages, or null if the registry has none. */
  public @Nullable Schema registeredSchema(String topic) {
    Subjects subjects = schemas.subjects();
    String name = schemas.options().messageName();
    RegisteredSchema latest =
        subjects == null ? null : subjects.latestOf(topic, name.isEmpty() ? null : name);
    return latest == null
        ? null
        : ProtobufToConnectSchema.of(
            schemas.choose(schemas.parse(latest), null), null, schemas.options());
  }

  private static SchemaAndValue decode(Plan plan, ProtobufInput in, byte[] message, int body)
      throws IOException {
    Object value = plan.reader.read(in);
    if (in.needsMerge) {
      // This is rare, as when two messages were concatenated, so the library does the merging.
      byte[] merged =
          DynamicMessage.newBuilder(plan.message)
              .mergeFrom(message, body, message.length - body)
              .buildPartial()
              .toByteArray();
      value = plan.reader.read(new ProtobufInput(merged, 0));
    }
    return new SchemaAndValue(plan.schema, value);
  }

  private String hint(byte[] message) {
    return schemas.isFramed() || message[0] != 0
        ? ""
        : " If it starts with a schema's id, set " + RegistryOptions.URL;
  }

  private Plan plan(PlanKey source) {
    Subjects subjects = schemas.subjects();
    if (subjects == null) {
      source.id.requireFixed(schemas.fixedId());
      return requireNonNull(fixed);
    }
    RegisteredSchema registered = subjects.byId(source.topic, source.id);
    Descriptor written = MessageIndexes.find(schemas.parse(registered), source.indexes);
    if (fixed != null) {
      return readAs(fixed, written);
    }
    RegisteredSchema latest = subjects.forReading(source.topic, written.getFullName());
    Integer version =
        schemas.declared() == null
            ? subjects.versionOf(
                source.topic, written.getFullName(), requireNonNullElse(latest, registered))
            : null;
    Descriptor wanted =
        latest == null ? written : ProtobufSchemaSource.counterpart(written, schemas.parse(latest));
    return resolve(written, plan(wanted, version));
  }

  /** The bytes of one message type often pass for those of another, so the names must agree. */
  private Plan readAs(Plan configured, Descriptor written) {
    Descriptor own = ProtobufSchemaSource.counterpart(written, configured.message.getFile());
    if (written.getName().equals(configured.message.getName())) {
      return resolve(written, configured);
    } else if (own.equals(written)) {
      throw new BadRecordException(
          "the message is a "
              + written.getFullName()
              + ", which "
              + ProtobufOptions.SCHEMA
              + " lacks");
    }
    return resolve(written, plan(own, null));
  }

  /**
   * Fields are matched by their numbers, unless the two schemas number a field differently. That
   * happens when schemas are generated, and the source has dropped a column.
   */
  private Plan resolve(Descriptor written, Plan wanted) {
    if (!isRenumbered(written, wanted.message, new HashSet<>(), 0)) {
      return wanted;
    }
    Plan own = plan(written, null);
    SchemaProjector byName = new SchemaProjector(wanted.schema, schemas.data().reading());
    return new Plan(
        written,
        wanted.schema,
        in -> requireNonNull(byName.apply(own.schema, own.reader.read(in))));
  }

  private static boolean isRenumbered(
      Descriptor written, Descriptor wanted, Set<List<Descriptor>> seen, int depth) {
    if (depth > Json.MAX_DEPTH || !seen.add(List.of(written, wanted))) {
      return false;
    }
    for (FieldDescriptor field : written.getFields()) {
      FieldDescriptor same = wanted.findFieldByName(field.getName());
      boolean nests =
          same != null
              && Stream.of(field, same)
                  .allMatch(each -> each.getType() == FieldDescriptor.Type.MESSAGE);
      if (same != null
          && (same.getNumber() != field.getNumber()
              || (nests
                  && isRenumbered(
                      field.getMessageType(), same.getMessageType(), seen, depth + 1)))) {
        return true;
      }
    }
    return false;
  }

  private Plan plan(Descriptor message, @Nullable Integer version) {
    ProtobufOptions options =
        declaresChoice(message) ? schemas.options().withFlatOneofs() : schemas.options();
    Schema schema = ProtobufToConnectSchema.of(message, version, options);
    return new Plan(
        message,
        schema,
        ProtobufReadPlans.of(message, schema, options, schemas.data().reading().refusesUnknown()));
  }

  /** Whether the option {@code schema} has a column for a field of one of the message's oneofs. */
  private boolean declaresChoice(Descriptor message) {
    Schema declared = schemas.declared();
    return declared != null
        && declared.type() == Schema.Type.STRUCT
        && message.getRealOneofs().stream()
            .flatMap(oneof -> oneof.getFields().stream())
            .anyMatch(
                choice ->
                    declared.fields().stream()
                        .anyMatch(column -> column.name().equalsIgnoreCase(choice.getName())));
  }
}
