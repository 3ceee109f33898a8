package io.tenon.connect.converters.registry;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.kafka.common.config.AbstractConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Selects the registry's schemas with which the keys or the values of a topic are written and read.
 */
public final class Subjects {
  private static final Logger LOG = LoggerFactory.getLogger(Subjects.class);

  private final RegistryClient registry;
  private final SubjectStrategy strategy;
  private final boolean isKey;
  private final SchemaSelection selection;
  private final @Nullable SchemaId fixedId;
  private final boolean usesLatest;
  private final @Nullable Duration ttl;
  private final Cache<String, RegisteredSchema> latest;

  /**
   * How a writer selects its schema. If the options ask for several ways, the first in this order
   * wins, as in Confluent's serializers.
   */
  public enum SchemaSelection {
    REGISTER,
    BY_ID,
    LATEST,
    LOOK_UP
  }

  Subjects(
      RegistryClient registry, SubjectStrategy strategy, boolean isKey, AbstractConfig config) {
    this.registry = registry;
    this.strategy = strategy;
    this.isKey = isKey;
    latest = Caches.bounded(RegistryOptions.cacheSize(config));
    int number = config.getInt(RegistryOptions.SCHEMA_ID);
    String guid = config.getString(RegistryOptions.SCHEMA_GUID);
    if (number >= 0) {
      fixedId = SchemaId.of(number);
    } else {
      fixedId = guid == null ? null : new SchemaId(0, UUID.fromString(guid));
    }
    usesLatest = config.getBoolean(RegistryOptions.LATEST);
    int seconds = config.getInt(RegistryOptions.LATEST_TTL);
    ttl = usesLatest && seconds >= 0 ? Duration.ofSeconds(seconds) : null;
    if (config.getBoolean(RegistryOptions.AUTO_REGISTER)) {
      selection = SchemaSelection.REGISTER;
    } else if (fixedId != null) {
      selection = SchemaSelection.BY_ID;
    } else {
      selection = usesLatest ? SchemaSelection.LATEST : SchemaSelection.LOOK_UP;
    }
  }

  public RegistryClient registry() {
    return registry;
  }

  public SchemaSelection selection() {
    return selection;
  }

  /** Returns how long a schema from this class may be cached, or null if there is no limit. */
  public @Nullable Duration ttl() {
    return ttl;
  }

  /**
   * Returns the schema to write with. {@code own} supplies the text of the record's schema, and is
   * called only if that schema is registered or looked up.
   */
  public RegisteredSchema forWriting(
      String topic, @Nullable String recordName, String type, Supplier<String> own) {
    if (selection == SchemaSelection.REGISTER && (usesLatest || fixedId != null)) {
      LOG.warn(
          "The schema of {} is registered, not chosen: set {}=false",
          topic,
          RegistryOptions.AUTO_REGISTER);
    }
    RegisteredSchema schema =
        switch (selection) {
          case REGISTER -> registry.register(subject(topic, recordName), unregistered(type, own));
          case LOOK_UP -> registry.lookUp(subject(topic, recordName), unregistered(type, own));
          case LATEST -> latest(subject(topic, recordName));
          case BY_ID -> fixed(topic, recordName);
        };
    if (!schema.type().equals(type)) {
      throw new MisconfigurationException(
          "the schema chosen for " + topic + " is " + schema.type() + ", not " + type);
    }
    return schema;
  }

  /** Returns the schema with the id that a message carries. */
  public RegisteredSchema byId(String topic, SchemaId id) {
    return registry
        .byId(id, strategy.subject(topic, isKey, null))
        .orElseThrow(() -> new BadRecordException(registry + " has no schema of " + id));
  }

  /**
   * Returns the schema that the options choose by id, or else the latest of the topic's subject, or
   * null if there is none.
   */
  public @Nullable RegisteredSchema latestOf(String topic, @Nullable String recordName) {
    String subject = strategy.subject(topic, isKey, recordName);
    if (selection == SchemaSelection.BY_ID) {
      return registry
          .byId(requireNonNull(fixedId), subject)
          .orElseThrow(
              () -> new MisconfigurationException(registry + " has no schema of " + fixedId));
    }
    return subject == null ? null : registry.latestIfAny(subject);
  }

  /** Returns the reader's schema, or null if each message is read with its writer's schema. */
  public @Nullable RegisteredSchema forReading(String topic, @Nullable String recordName) {
    String subject = usesLatest ? strategy.subject(topic, isKey, recordName) : null;
    return subject == null ? null : latest(subject);
  }

  /**
   * Returns the schema's version in the topic's subject, or null if the subject lacks the schema.
   */
  public @Nullable Integer versionOf(
      String topic, @Nullable String recordName, RegisteredSchema schema) {
    String subject = strategy.subject(topic, isKey, recordName);
    return subject == null ? null : registry.versionIn(subject, schema);
  }

  /**
   * With a TTL, the schema is not cached here, so that a plan that has expired fetches it again.
   */
  private RegisteredSchema latest(String subject) {
    return ttl == null ? latest.get(subject, registry::latest) : registry.latest(subject);
  }

  private RegisteredSchema fixed(String topic, @Nullable String recordName) {
    RegisteredSchema schema =
        registry
            .byId(requireNonNull(fixedId), strategy.subject(topic, isKey, recordName))
            .orElseThrow(
                () ->
                    new MisconfigurationException(
                        registry + " has no schema of " + fixedId + " to write with"));
    return schema.number() < 0 ? registry.lookUp(subject(topic, recordName), schema) : schema;
  }

  private String subject(String topic, @Nullable String recordName) {
    String subject = strategy.subject(topic, isKey, recordName);
    if (subject == null) {
      throw new MisconfigurationException(
          (RegistryOptions.side(isKey) + RegistryOptions.STRATEGY + "=" + strategy.className())
              + " needs a named record, and this schema is none; use TopicNameStrategy");
    }
    return subject;
  }

  private static RegisteredSchema unregistered(String type, Supplier<String> text) {
    return new RegisteredSchema(-1, null, type, text.get(), List.of(), "");
  }
}
