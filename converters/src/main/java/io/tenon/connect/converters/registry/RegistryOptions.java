package io.tenon.connect.converters.registry;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.time.Clock;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** Defines the options of a converter's use of a registry, under Confluent's names. */
public final class RegistryOptions {
  public static final String URL = DataOptions.REGISTRY_URL;
  public static final String SCHEMA_ID = "use.schema.id";
  static final String AUTO_REGISTER = "auto.register.schemas";
  static final String SCHEMA_GUID = "use.schema.guid";
  static final String LATEST = "use.latest.version";
  static final String LATEST_TTL = "latest.cache.ttl.sec";
  static final String NORMALIZE = "normalize.schemas";
  static final String STRATEGY = ".subject.name.strategy";
  private static final String ID_WRITER = ".schema.id.serializer";
  private static final String ID_READER = ".schema.id.deserializer";
  private static final String CACHE_SIZE = "schemas.cache.size";
  private static final List<String> CACHE_SIZE_ALIASES =
      List.of("schemas.cache.config", "max.schemas.per.subject", "latest.cache.size");

  private static final List<String> STRATEGIES =
      Stream.of(SubjectStrategy.values()).map(SubjectStrategy::className).toList();
  private static final List<String> ID_WRITERS =
      List.of("PrefixSchemaIdSerializer", "HeaderSchemaIdSerializer");
  private static final List<String> ID_READERS =
      List.of("DualSchemaIdDeserializer", "PrefixSchemaIdDeserializer");

  private static final UnsupportedOptions UNSUPPORTED =
      new UnsupportedOptions()
          .refuse("use.latest.with.metadata", "name the schema with " + SCHEMA_ID)
          .refuse(
              "context.name.strategy",
              "end the registry's URL with /contexts/NAME",
              "io.confluent.kafka.serializers.context.NullContextNameStrategy")
          .refuse("rule.executors", "data contract rules, field encryption among them, are not run")
          .refuse("validation.rules.execution", "data contract rules are not run", "DISABLED")
          .refuse("schema.format", "schemas are fetched as they were registered")
          .refuse(
              "bearer.auth.cache.expiry.buffer.seconds",
              "a token is renewed after four fifths of its life")
          .refuse("rule.actions", "data contract rules are not run")
          .refuse("propagate.schema.tags", "register tagged schemas beforehand", "false")
          .refuse("json.fail.invalid.schema", "declare the types with the option schema", "false")
          .refuse("schema.registry.url.randomize", "the URLs are tried in their order", "false")
          .refuse("missing.id.cache.ttl.sec", "a missing schema is always asked for again", "0")
          .refuse("missing.schema.cache.ttl.sec", "a missing schema is always asked for again", "0")
          .refuse(
              "missing.version.cache.ttl.sec", "a missing schema is always asked for again", "0");

  private RegistryOptions() {}

  public static void define(ConfigDef definition) {
    OptionGroup group = new OptionGroup(definition, "Schema registry");
    group
        .optional(
            URL,
            ConfigDef.Type.PASSWORD,
            null,
            Endpoint::validate,
            "One or more URLs, with commas between them. A URL may have a path and a login.")
        .optional(
            AUTO_REGISTER,
            ConfigDef.Type.BOOLEAN,
            true,
            "Registers each schema that is written. If false, the next three options choose the"
                + " schema, and failing them it must be registered already.")
        .optional(
            SCHEMA_ID,
            ConfigDef.Type.INT,
            -1,
            ConfigDef.Range.atLeast(-1),
            "Writes with the schema of this id.")
        .optional(
            SCHEMA_GUID,
            ConfigDef.Type.STRING,
            null,
            OptionGroup.parsedBy(UUID::fromString),
            "Writes with the schema of this GUID.")
        .optional(
            LATEST,
            ConfigDef.Type.BOOLEAN,
            false,
            "Writes with the subject's latest schema. Avro is also read as that schema.")
        .optional(
            LATEST_TTL,
            ConfigDef.Type.INT,
            -1,
            ConfigDef.Range.atLeast(-1),
            "How long the latest schema is kept, or -1 for the task's life.")
        .optional(
            NORMALIZE,
            ConfigDef.Type.BOOLEAN,
            false,
            "Asks the registry to normalize a schema that is registered or looked up.");
    for (String side : List.of("key", "value")) {
      defineClass(
          group, side + STRATEGY, STRATEGIES, "Names the subject of a " + side + "'s schema.");
      defineClass(
          group, side + ID_WRITER, ID_WRITERS, "Where a " + side + "'s schema id is written.");
      defineClass(
          group,
          side + ID_READER,
          ID_READERS,
          "Whether a header may hold a " + side + "'s schema id.");
    }
    group.optional(
        CACHE_SIZE,
        ConfigDef.Type.INT,
        1000,
        ConfigDef.Range.atLeast(1),
        "How many pairs of a topic and a schema are kept ready.");
    CACHE_SIZE_ALIASES.forEach(
        alias ->
            group.optional(
                alias,
                ConfigDef.Type.INT,
                0,
                ConfigDef.Range.atLeast(0),
                "Raises `" + CACHE_SIZE + "` to this."));
    RegistryTransport.define(
        new OptionGroup(definition, "Registry connection", ConfigDef.Importance.LOW));
    RegistryCredentials.define(new OptionGroup(definition, "Registry login"));
    HttpClients.define(
        new OptionGroup(definition, "Registry TLS and proxy", ConfigDef.Importance.LOW));
  }

  public static int cacheSize(AbstractConfig config) {
    return CACHE_SIZE_ALIASES.stream()
        .mapToInt(config::getInt)
        .reduce(config.getInt(CACHE_SIZE), Math::max);
  }

  public static Framing framing(AbstractConfig config, boolean isKey) {
    return new Framing(
        isKey,
        classIndex(config, side(isKey) + ID_READER, ID_READERS) == 0,
        classIndex(config, side(isKey) + ID_WRITER, ID_WRITERS) == 1);
  }

  /**
   * Returns the subjects for keys or for values, or null if there is no registry. It opens no
   * connection.
   */
  public static @Nullable Subjects subjects(AbstractConfig config, boolean isKey, Clock clock) {
    UNSUPPORTED.enforce(config.originals());
    List<Endpoint> endpoints = Endpoint.parse(config.getPassword(URL));
    if (endpoints.isEmpty()) {
      return null;
    }
    SubjectStrategy strategy =
        List.of(SubjectStrategy.values())
            .get(classIndex(config, side(isKey) + STRATEGY, STRATEGIES));
    RegistryClient registry =
        new RegistryClient(
            new RegistryTransport(endpoints, config, clock), config.getBoolean(NORMALIZE));
    return new Subjects(registry, strategy, isKey, config);
  }

  static String side(boolean isKey) {
    return isKey ? "key" : "value";
  }

  private static void defineClass(
      OptionGroup group, String name, List<String> classes, String doc) {
    group.optional(
        name,
        ConfigDef.Type.STRING,
        classes.get(0),
        OptionGroup.parsedBy(text -> classIndex(text, classes)),
        doc
            + classes.stream()
                .collect(joining("`, `", " One of `", "`, with or without a package.")));
  }

  private static int classIndex(AbstractConfig config, String option, List<String> classes) {
    return classIndex(config.getString(option), classes);
  }

  private static int classIndex(String text, List<String> classes) {
    int index =
        Names.indexOf(
            text.substring(text.lastIndexOf('.') + 1), classes, IllegalArgumentException::new);
    if (index < 0) {
      throw new IllegalArgumentException("use one of " + String.join(", ", classes));
    }
    return index;
  }
}
