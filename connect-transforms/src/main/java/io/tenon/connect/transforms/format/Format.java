package io.tenon.connect.transforms.format;

import io.tenon.connect.converters.AvroFormatConverter;
import io.tenon.connect.converters.JsonFormatConverter;
import io.tenon.connect.converters.KafkaFormatConverter;
import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.notation.TypeNotation;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/**
 * A converter and its options.
 *
 * @param option the option that names the format, which is also the prefix of the converter's
 *     options
 */
public record Format(String option, Name name, Map<String, Object> options, boolean isKey) {
  /** The headers in which a registry's serializers may name the schemas of a record. */
  public static final String KEY_SCHEMA_HEADER = "__key_schema_id";

  public static final String VALUE_SCHEMA_HEADER = "__value_schema_id";

  private static final String REGISTRY = "schema.registry.url";

  /** The formats, named as in ksqlDB. */
  public enum Name {
    KAFKA,
    JSON,
    AVRO
  }

  public static void define(OptionGroup group, String option, @Nullable Name fallback, String doc) {
    group.pluginChoice(
        option,
        Name.class,
        fallback,
        name -> create(name).config(),
        doc + " The converter's own options go after `" + option + ".`.");
  }

  /** Returns null if the option is not set. */
  public static @Nullable Format of(AbstractConfig config, String option, boolean isKey) {
    Map<String, Object> options = config.originalsWithPrefix(option + ".");
    if (config.getString(option) != null) {
      return new Format(
          option, OptionGroup.chosen(config, option, Name.class), new HashMap<>(options), isKey);
    } else if (!options.isEmpty()) {
      throw new OptionException(
          option, "it is missing, so the options that start with it have no effect");
    }
    return null;
  }

  /**
   * Returns the schema of everything that the reader produces, or null if the options do not
   * declare it.
   */
  public @Nullable Schema declared() {
    String text = OptionValues.text(options, DataOptions.SCHEMA);
    return text.isEmpty() && name != Name.KAFKA
        ? null
        : TypeNotation.parse(text.isEmpty() ? "STRING" : text, isKey).schema();
  }

  /** Returns false for JSON that may be read as schemaless maps. */
  public boolean givesSchemas() {
    return name != Name.JSON
        || declared() != null
        || Boolean.parseBoolean(String.valueOf(options.get("schemas.enable")).strip());
  }

  /** Returns null unless the format uses a registry. */
  @Nullable SchemaIdHeader schemaIdHeader() {
    return options.containsKey(REGISTRY)
        ? new SchemaIdHeader(isKey ? KEY_SCHEMA_HEADER : VALUE_SCHEMA_HEADER)
        : null;
  }

  /**
   * Creates the converter for reading, without opening a connection. Throws {@link
   * OptionException}.
   */
  public Converter reader() {
    return converter(options);
  }

  /**
   * Creates the converter for writing. It drops the reader's declared schema where the format
   * allows, because the written rows may have other columns.
   */
  public Converter writer() {
    Map<String, Object> open = new HashMap<>(options);
    if (name != Name.KAFKA) {
      open.keySet().removeAll(Set.of(DataOptions.SCHEMA, "avro.schema"));
    }
    return converter(name == Name.AVRO && !open.containsKey(REGISTRY) ? options : open);
  }

  private static Converter create(Name name) {
    return switch (name) {
      case KAFKA -> new KafkaFormatConverter();
      case JSON -> new JsonFormatConverter();
      case AVRO -> new AvroFormatConverter();
    };
  }

  private Converter converter(Map<String, Object> settings) {
    Converter converter = create(name);
    try {
      converter.configure(settings, isKey);
    } catch (OptionException e) {
      throw e.under(option + ".");
    } catch (ConfigException e) {
      throw new OptionException(option, String.valueOf(e.getMessage()));
    }
    return converter;
  }
}
