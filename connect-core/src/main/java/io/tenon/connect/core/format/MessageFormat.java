package io.tenon.connect.core.format;

import static io.tenon.connect.core.format.MessageFormat.Trait.BARE;
import static io.tenon.connect.core.format.MessageFormat.Trait.FRAMING_BY_OPTIONS;
import static io.tenon.connect.core.format.MessageFormat.Trait.JSON_TEXT;
import static io.tenon.connect.core.format.MessageFormat.Trait.NESTED;
import static io.tenon.connect.core.format.MessageFormat.Trait.POSITIONAL;
import static io.tenon.connect.core.format.MessageFormat.Trait.REGISTRY;
import static io.tenon.connect.core.format.MessageFormat.Trait.WRAPPED;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/**
 * The formats of keys and values, named as in ksqlDB. This is the only list of them. The lookups,
 * the queries, the scripts and the command ask a format for its traits, so a new format needs only
 * its converter and a constant here. A script's stored plan holds the constants' names.
 */
public enum MessageFormat {
  KAFKA("KafkaFormatConverter", BARE),
  JSON("JsonFormatConverter", BARE, WRAPPED, NESTED, JSON_TEXT, FRAMING_BY_OPTIONS),
  JSON_SR("JsonFormatConverter", BARE, WRAPPED, NESTED, JSON_TEXT, REGISTRY),
  AVRO("AvroFormatConverter", BARE, WRAPPED, NESTED, REGISTRY, FRAMING_BY_OPTIONS) {
    @Override
    Map<String, String> ownOptions(String property, String value) {
      return property.equals(FULL_NAME) ? Map.of("avro.record.name", value) : Map.of();
    }

    @Override
    public String defaultSchemaName(String relation, boolean isKey) {
      String words =
          Stream.of(relation.toLowerCase(Locale.ROOT).split("[^a-z0-9]+"))
              .filter(word -> !word.isEmpty())
              .map(word -> Character.toUpperCase(word.charAt(0)) + word.substring(1))
              .collect(joining());
      return "io.confluent.ksql.avro_schemas."
          + (isKey ? words.replaceFirst("^(?=\\d)", "_") + "Key" : "KsqlDataSourceSchema");
    }
  },
  PROTOBUF("ProtobufFormatConverter", WRAPPED, NESTED, REGISTRY) {
    @Override
    Map<String, String> ownOptions(String property, String value) {
      return property.equals(FULL_NAME)
          ? Map.of("protobuf.message.name", value)
          : PROTOBUF_NOSR.ownOptions(property, value);
    }
  },
  PROTOBUF_NOSR("ProtobufFormatConverter", WRAPPED, NESTED, POSITIONAL) {
    @Override
    Map<String, String> ownOptions(String property, String value) {
      String choice = value.toLowerCase(Locale.ROOT);
      if (!property.equals(NULLABLES)) {
        return Map.of();
      } else if (!choice.equals("optional") && !choice.equals("wrapper")) {
        throw new IllegalArgumentException("expected 'OPTIONAL' or 'WRAPPER'");
      }
      return Map.of(choice + ".for.nullables", "true");
    }
  },
  DELIMITED("DelimitedFormatConverter", BARE, POSITIONAL) {
    @Override
    Map<String, String> ownOptions(String property, String value) {
      return property.equals(DELIMITER) ? Map.of("delimiter", value) : Map.of();
    }
  },

  /** The format of a key that is not read. */
  NONE(null);

  public static final String FULL_NAME = "SCHEMA_FULL_NAME";
  public static final String SCHEMA_ID = "SCHEMA_ID";
  private static final String DELIMITER = "DELIMITER";
  private static final String NULLABLES = "PROTOBUF_NULLABLE_REPRESENTATION";

  /** What a WITH clause may say of a format, after {@code KEY_} or {@code VALUE_}. */
  public static final List<String> PROPERTIES = List.of(FULL_NAME, SCHEMA_ID, DELIMITER, NULLABLES);

  private static final String CONVERTERS = "io.tenon.connect.converters.";

  private final @Nullable String converter;

  @SuppressWarnings("ImmutableEnumChecker") // The set is unmodifiable.
  private final Set<Trait> traits;

  /** What a format can hold, and what it needs. */
  public enum Trait {
    /** A single column can be a message by itself. */
    BARE,
    /** A message can be a row of named or numbered fields, even of a single one. */
    WRAPPED,
    /** A column can be an array, a map or a row. */
    NESTED,
    /** A message names no fields, so its reader must declare all the columns, in their order. */
    POSITIONAL,
    /** A message is JSON, perhaps after a prefix. */
    JSON_TEXT,
    /** A schema registry holds the schemas, so a script's source may leave its columns out. */
    REGISTRY,
    /** Outside a script, the converter's options decide whether there is a registry. */
    FRAMING_BY_OPTIONS
  }

  MessageFormat(@Nullable String converter, Trait... traits) {
    this.converter = converter;
    this.traits = Set.of(traits);
  }

  /** Returns the names of some formats, as in "JSON, AVRO or PROTOBUF". */
  public static String names(Predicate<MessageFormat> filter) {
    return Stream.of(values())
        .filter(filter)
        .map(MessageFormat::name)
        .collect(joining(", "))
        .replaceFirst(", (?=\\w+$)", " or ");
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** Returns whether a message can hold several columns. */
  public boolean holdsRows() {
    return has(WRAPPED) || has(POSITIONAL);
  }

  /** Returns whether a message can be read with no declared columns, and then names its fields. */
  public boolean namesFields() {
    return has(WRAPPED) && !has(POSITIONAL);
  }

  /**
   * Returns a converter that is yet to be configured. Its class is loaded by name, because the
   * language needs the formats too, and does not depend on the converters.
   */
  public Converter newConverter() {
    try {
      return Class.forName(CONVERTERS + requireNonNull(converter, "NONE has no converter"))
          .asSubclass(Converter.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("the converter of " + this + " cannot be loaded", e);
    }
  }

  /**
   * Returns the converter's options for one of the {@link #PROPERTIES}, or none if the format has
   * no such property. Throws {@link IllegalArgumentException} for a wrong value.
   */
  public Map<String, String> options(String property, String value) {
    if (!property.equals(SCHEMA_ID) || !has(REGISTRY)) {
      return ownOptions(property, value);
    } else if (!value.matches("\\d{1,9}")) {
      throw new IllegalArgumentException("expected the number of a registered schema");
    }
    return Map.of("use.schema.id", value, "auto.register.schemas", "false");
  }

  /** Returns the name under which ksqlDB registers a relation's schema, or null if it has none. */
  public @Nullable String defaultSchemaName(String relation, boolean isKey) {
    return null;
  }

  Map<String, String> ownOptions(String property, String value) {
    return Map.of();
  }
}
