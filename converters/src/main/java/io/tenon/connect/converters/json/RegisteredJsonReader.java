package io.tenon.connect.converters.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.converters.data.AllocationLimit;
import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.converters.json.schema.Amendments;
import io.tenon.connect.converters.json.schema.DeclaredEncodings;
import io.tenon.connect.converters.json.schema.JsonTranslation;
import io.tenon.connect.converters.json.schema.ParsedJsonSchema;
import io.tenon.connect.converters.registry.Framing;
import io.tenon.connect.converters.registry.RegisteredSchema;
import io.tenon.connect.converters.registry.SchemaId;
import io.tenon.connect.converters.registry.Subjects;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * Reads messages by the JSON Schemas that their ids name. Not thread-safe.
 *
 * <p>A JSON Schema allows more than a Struct holds: properties that it does not list, and numbers
 * of any length. A message that does not fit is therefore surveyed, and read with a schema that is
 * amended for it. That schema depends on the message alone, and never on earlier ones.
 */
final class RegisteredJsonReader {
  private static final int MAX_AMENDED_PLANS = 100;

  private final Subjects subjects;
  private final JsonOptions options;
  private final @Nullable Schema declared;
  private final DataOptions data;
  private final JsonReader unregistered;
  private final Cache<PlanKey, BodyReader> plans;
  private final Cache<AmendedKey, BodyReader> amendedPlans = Caches.bounded(MAX_AMENDED_PLANS);
  private final AllocationLimit allocations = new AllocationLimit();
  private final MessageParser parser = new MessageParser();

  private record PlanKey(String topic, SchemaId id) {}

  private record AmendedKey(ParsedJsonSchema schema, Amendments amendments) {}

  /** Reads the JSON text that starts at an offset of a message. */
  private interface BodyReader {
    SchemaAndValue read(byte[] message, int from);
  }

  /** {@code unregistered} reads the messages to which their registered schema adds nothing. */
  RegisteredJsonReader(
      Subjects subjects,
      JsonOptions options,
      DataOptions data,
      @Nullable Schema declared,
      JsonReader unregistered,
      int cacheSize) {
    this.subjects = subjects;
    this.options = options;
    this.data = data;
    this.declared = declared;
    this.unregistered = unregistered;
    plans = Caches.bounded(cacheSize);
  }

  SchemaAndValue read(String topic, Framing.Frame frame, byte[] message) {
    return plans.get(new PlanKey(topic, frame.id()), this::plan).read(message, frame.body());
  }

  /** Returns the Connect schema for a JSON Schema, or null if that gives messages no type. */
  static @Nullable Schema connectSchema(Subjects subjects, RegisteredSchema registered) {
    return translate(parse(subjects, registered), Amendments.NONE).schema();
  }

  private BodyReader plan(PlanKey key) {
    if (declared != null) {
      return planDeclared(key, declared);
    }
    RegisteredSchema registered = subjects.byId(key.topic, key.id);
    try {
      ParsedJsonSchema schema = parse(subjects, registered);
      JsonTranslation translation = translate(schema, Amendments.NONE);
      return translation.schema() == null
          ? unregistered::read
          : new AmendingReader(schema, reader(translation));
    } catch (BadRecordException e) {
      // The refusal is cached, so that each of the schema's messages gets it quickly.
      return (message, from) -> {
        throw e;
      };
    }
  }

  private BodyReader planDeclared(PlanKey key, Schema columns) {
    JsonTranslation combined;
    try {
      combined =
          DeclaredEncodings.of(columns, connectSchema(subjects, subjects.byId(key.topic, key.id)));
    } catch (BadRecordException unusable) {
      // The declared columns are enough. They refuse any value whose unit or encoding is in doubt.
      return unregistered::read;
    }
    JsonReadPlans.Planner planner =
        new TranslationReaders(combined, false, options.nulls(), unregistered.allocations());
    return unregistered.readingAs(requireNonNull(combined.schema()), planner)::read;
  }

  private BodyReader reader(JsonTranslation translation) {
    Schema schema = requireNonNull(translation.schema());
    TranslationReaders readers =
        new TranslationReaders(translation, !data.ignoresUnknown(), options.nulls(), allocations);
    JsonValueReader reader = JsonReadPlans.forMessage(schema, readers.settings());
    return (message, from) -> {
      allocations.start(message.length);
      Object value = parser.read(message, from, message.length, reader);
      return value == null ? SchemaAndValue.NULL : new SchemaAndValue(schema, value);
    };
  }

  private static ParsedJsonSchema parse(Subjects subjects, RegisteredSchema registered) {
    if (!registered.type().equals(RegisteredSchema.JSON)) {
      throw new BadRecordException(
          "the registered schema is "
              + registered.type()
              + ", not JSON; use that format's converter");
    }
    return new ParsedJsonSchema(registered.text(), subjects.registry().references(registered));
  }

  private static JsonTranslation translate(ParsedJsonSchema schema, Amendments amendments) {
    return schema.translate(
        amendments,
        (type, text) -> {
          byte[] bytes = text.getBytes(UTF_8);
          JsonReadPlans.Settings settings =
              JsonReadPlans.Settings.ofKafka(true, NullHandling.KEEP, new AllocationLimit());
          return JsonText.read(
              JsonText.VALUES, bytes, 0, bytes.length, JsonReadPlans.of(type, settings));
        });
  }

  private final class AmendingReader implements BodyReader {
    private final ParsedJsonSchema schema;
    private final BodyReader plain;

    /** If the last message needed amendments, the next one probably does, and is surveyed first. */
    private boolean surveysFirst;

    AmendingReader(ParsedJsonSchema schema, BodyReader plain) {
      this.schema = schema;
      this.plain = plain;
    }

    @Override
    public SchemaAndValue read(byte[] message, int from) {
      if (surveysFirst) {
        return readSurveyed(message, from);
      }
      try {
        return plain.read(message, from);
      } catch (BadRecordException e) {
        return readSurveyed(message, from);
      }
    }

    private SchemaAndValue readSurveyed(byte[] message, int from) {
      Object content = parser.read(message, from, message.length, SchemalessReader::read);
      Amendments amendments =
          schema.survey(content, !data.ignoresUnknown() && !data.reading().refusesUnknown());
      surveysFirst = !amendments.equals(Amendments.NONE);
      BodyReader reader =
          surveysFirst
              ? amendedPlans.get(
                  new AmendedKey(schema, amendments), key -> reader(translate(schema, amendments)))
              : plain;
      return reader.read(message, from);
    }
  }
}
