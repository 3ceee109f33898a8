package io.tenon.connect.converters.json;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.converters.data.WritePlanCache;
import io.tenon.connect.converters.json.schema.DeclaredEncodings;
import io.tenon.connect.converters.registry.Framing;
import io.tenon.connect.converters.registry.RegisteredSchema;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.converters.registry.Subjects;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.time.Clock;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Reads and writes JSON messages, with a registry's framing if a registry is configured. */
public final class JsonFormat {
  private static final byte[] NO_PREFIX = {};
  private static final String UNCHECKED =
      "JSON is not checked against a JSON Schema; declare the types with the option schema";
  private static final UnsupportedOptions UNSUPPORTED =
      new UnsupportedOptions()
          .refuse("latest.compatibility.strict", UNCHECKED, "false")
          .refuse("id.compatibility.strict", UNCHECKED, "false");

  private final JsonOptions options;
  private final JsonReader reader;
  private final @Nullable Subjects subjects;
  private final @Nullable RegisteredJsonReader registered;
  private final JsonWriter writer;
  private final Framing framing;
  private final @Nullable WritePlanCache<Framing.EncodedId> encodedIds;

  public JsonFormat(
      AbstractConfig config,
      boolean isKey,
      @Nullable Schema declared,
      DataOptions data,
      Clock clock) {
    UNSUPPORTED.enforce(config.originals());
    options = JsonOptions.of(config);
    subjects = RegistryOptions.subjects(config, isKey, clock);
    if (subjects != null && options.envelope()) {
      throw new OptionException(
          JsonOptions.ENVELOPE, "a message has an envelope or a registry's framing, and not both");
    } else if (declared != null && options.content() != null) {
      throw new OptionException(JsonOptions.CONTENT, "use either it or " + DataOptions.SCHEMA);
    }
    int cacheSize = RegistryOptions.cacheSize(config);
    reader = new JsonReader(options, declared, data.reading(), cacheSize);
    registered =
        subjects != null
                && options.usesRegistered()
                && options.content() == null
                && (declared == null || DeclaredEncodings.matterTo(declared))
            ? new RegisteredJsonReader(subjects, options, data, declared, reader, cacheSize)
            : null;
    writer = new JsonWriter(options, subjects != null);
    framing = RegistryOptions.framing(config, isKey);
    encodedIds =
        subjects == null
            ? null
            : new WritePlanCache<>(
                cacheSize, subjects.ttl(), clock, (topic, schema) -> encodedId(topic, schema));
  }

  public static void define(OptionGroup group) {
    JsonOptions.define(group);
  }

  public static NullHandling nulls(AbstractConfig config) {
    return JsonOptions.of(config).nulls();
  }

  /** Returns the schema of the topic's latest messages, or null if the registry gives none. */
  public @Nullable Schema registeredSchema(String topic) {
    RegisteredSchema latest = subjects == null ? null : subjects.latestOf(topic, null);
    return subjects == null || latest == null
        ? null
        : RegisteredJsonReader.connectSchema(subjects, latest);
  }

  public SchemaAndValue read(String topic, @Nullable Headers headers, byte[] message) {
    if (subjects != null) {
      Framing.Frame frame = framing.read(headers, message);
      return registered == null
          ? reader.read(message, frame.body())
          : registered.read(topic, frame, message);
    } else if (message[0] == 0 || message[0] == 1) {
      throw new BadRecordException(
          "the message starts as a schema registry's do; set "
              + RegistryOptions.URL
              + " if it is JSON, or use AvroFormatConverter");
    }
    return reader.read(message, 0);
  }

  public byte[] write(
      String topic, @Nullable Headers headers, @Nullable Schema schema, Object value) {
    return writer.write(
        encodedIds == null ? NO_PREFIX : framing.write(headers, encodedIds.get(topic, schema)),
        schema,
        value);
  }

  private Framing.EncodedId encodedId(String topic, @Nullable Schema schema) {
    String name = schema == null || schema.type() != Schema.Type.STRUCT ? null : schema.name();
    return requireNonNull(subjects)
        .forWriting(topic, name, RegisteredSchema.JSON, () -> JsonSchemas.describe(schema, options))
        .encodedId();
  }
}
