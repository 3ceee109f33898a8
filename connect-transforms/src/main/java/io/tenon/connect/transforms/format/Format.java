package io.tenon.connect.transforms.format;

import io.tenon.connect.converters.AvroFormatConverter;
import io.tenon.connect.converters.JsonFormatConverter;
import io.tenon.connect.converters.KafkaFormatConverter;
import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.notation.TypeNotation;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/**
 * A converter and its options.
 *
 * @param option the option that names the format, and that starts the converter's own
 */
public record Format(String option, Name name, Map<String, Object> options, boolean isKey) {
  /** The headers in which a registry's serializers may name the schemas of a record. */
  public static final String KEY_SCHEMA_HEADER = "__key_schema_id";

  public static final String VALUE_SCHEMA_HEADER = "__value_schema_id";

  private static final String REGISTRY = "schema.registry.url";

  /** As ksqlDB calls them. */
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

  /** Null if the option is not set. */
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

  /** The schema of all that the reader gives, if its options tell it. */
  public @Nullable Schema declared() {
    String text = Objects.toString(options.get(DataOptions.SCHEMA), "").strip();
    return text.isEmpty() && name != Name.KAFKA
        ? null
        : TypeNotation.parse(text.isEmpty() ? "STRING" : text, isKey).schema();
  }

  /** False for JSON that may be read as maps. */
  public boolean givesSchemas() {
    return name != Name.JSON
        || declared() != null
        || Boolean.parseBoolean(String.valueOf(options.get("schemas.enable")).strip());
  }

  /** Null unless the format uses a registry. */
  @Nullable SchemaIdHeader schemaIdHeader() {
    return options.containsKey(REGISTRY)
        ? new SchemaIdHeader(isKey ? KEY_SCHEMA_HEADER : VALUE_SCHEMA_HEADER)
        : null;
  }

  /** Opens no connection. Throws {@link OptionException}. */
  public Converter reader() {
    return converter(options);
  }

  /** For rows of other columns than the reader's {@code schema} has. */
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
