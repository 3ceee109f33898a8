package io.tenon.connect.transforms.format;

import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.format.KeyWindow;
import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.core.format.MessageFormat.Trait;
import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.EpochUnit;
import io.tenon.connect.sql.topic.InferredType;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/**
 * A format and the options of its converter.
 *
 * @param option the option that names the format, which is also the prefix of the converter's
 *     options
 */
public record Format(
    String option, MessageFormat name, Map<String, Object> options, boolean isKey) {
  /** The headers in which a registry's serializers may name the schemas of a record. */
  public static final String KEY_SCHEMA_HEADER = "__key_schema_id";

  public static final String VALUE_SCHEMA_HEADER = "__value_schema_id";

  public static void define(
      OptionGroup group, String option, @Nullable MessageFormat fallback, String doc) {
    group.pluginChoice(
        option,
        MessageFormat.class,
        fallback,
        Format::definitionOf,
        doc + " The converter's own options go after `" + option + ".`.");
  }

  /** Returns null if the option is not set. */
  public static @Nullable Format of(AbstractConfig config, String option, boolean isKey) {
    Map<String, Object> options = config.originalsWithPrefix(option + ".");
    if (config.getString(option) != null) {
      MessageFormat name = OptionGroup.chosen(config, option, MessageFormat.class);
      Format format = new Format(option, name, new HashMap<>(options), isKey);
      format.check();
      return format;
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
    if (name == MessageFormat.NONE) {
      return SchemaBuilder.struct().build();
    } else if (text.isEmpty() && name.holdsRows()) {
      return null;
    }
    Schema schema = TypeNotation.parse(text.isEmpty() ? "STRING" : text, isKey).schema();
    KeyWindow window = KeyWindow.of(options, isKey);
    return window == null ? schema : window.addedTo(schema);
  }

  /** Returns false for JSON that may be read as schemaless maps. */
  public boolean givesSchemas() {
    return name != MessageFormat.JSON
        || declared() != null
        || Boolean.parseBoolean(String.valueOf(options.get("schemas.enable")).strip());
  }

  /** Returns null unless the format uses a registry. */
  @Nullable SchemaIdHeader schemaIdHeader() {
    return hasRegistry()
        ? new SchemaIdHeader(isKey ? KEY_SCHEMA_HEADER : VALUE_SCHEMA_HEADER)
        : null;
  }

  /** Creates the reader, without opening a connection. Throws {@link OptionException}. */
  public FormatReader reader() {
    if (name == MessageFormat.NONE) {
      return (topic, headers, message) -> SchemaAndValue.NULL;
    }
    return converter(options)::toConnectData;
  }

  /**
   * Returns the converter that writes rows of each schema. The written rows may have other columns
   * than the reader declares, so its schema is dropped wherever the format allows. For use by one
   * thread. Throws {@link OptionException}.
   */
  Function<@Nullable Schema, Converter> writers() {
    if (name == MessageFormat.NONE) {
      return schema -> {
        throw new MisconfigurationException(
            "the NONE format holds no key; set " + option + " to the format of the new one");
      };
    }
    Map<String, Object> open = new HashMap<>(options);
    open.keySet().removeIf(Format::declaresSchema);
    boolean needsNoSchema = hasRegistry() || name.has(Trait.JSON_TEXT);
    Converter usual = converter(needsNoSchema && name.holdsRows() ? open : options);
    if (!name.has(Trait.POSITIONAL) || hasOwnSchema()) {
      return schema -> usual;
    }
    open.keySet().removeAll(Set.of(DataOptions.WRAP, EpochUnit.OPTION));
    SchemaPlans<Converter> bySchema =
        new SchemaPlans<>(
            schema -> {
              open.put(DataOptions.SCHEMA, columnsOf(schema));
              return converter(open);
            });
    return schema -> schema == null ? usual : bySchema.get(schema);
  }

  /** Returns the option {@code schema} that declares a row's columns, or a bare value's type. */
  private String columnsOf(Schema row) {
    boolean hasWindow = KeyWindow.of(options, isKey) != null && KeyWindow.hasFields(row);
    return InferredType.notation(hasWindow ? KeyWindow.removedFrom(row) : row)
        .replaceFirst("(?s)^STRUCT<(.+)>$", "$1");
  }

  private void check() {
    boolean takesRegistry = definitionOf(name).names().contains(RegistryOptions.URL);
    if (name == MessageFormat.NONE && !isKey) {
      throw new OptionException(option, "NONE is a format of keys only");
    } else if (name == MessageFormat.NONE && !options.isEmpty()) {
      throw new OptionException(
          option, "NONE reads nothing, so remove the options that start with it");
    } else if (takesRegistry
        && !name.has(Trait.FRAMING_BY_OPTIONS)
        && name.has(Trait.REGISTRY) != hasRegistry()) {
      throw new OptionException(
          option + "." + RegistryOptions.URL,
          "the " + name + " format " + (hasRegistry() ? "has no registry" : "needs it"));
    } else if (name.has(Trait.POSITIONAL)
        && !hasOwnSchema()
        && OptionValues.text(options, DataOptions.SCHEMA).isEmpty()) {
      throw new OptionException(
          option + "." + DataOptions.SCHEMA,
          "a message in the " + name + " format names no columns, so list them here");
    }
  }

  private boolean hasRegistry() {
    return !OptionValues.text(options, RegistryOptions.URL).isEmpty();
  }

  /** Returns whether the options give a schema in the format's own language. */
  private boolean hasOwnSchema() {
    return options.keySet().stream()
        .anyMatch(each -> declaresSchema(each) && !each.equals(DataOptions.SCHEMA));
  }

  /** A schema in a format's own language is an option such as {@code avro.schema}. */
  private static boolean declaresSchema(String name) {
    return name.matches("(\\w+\\.)?" + DataOptions.SCHEMA);
  }

  private static ConfigDef definitionOf(MessageFormat name) {
    return name == MessageFormat.NONE ? new ConfigDef() : name.newConverter().config();
  }

  private Converter converter(Map<String, Object> settings) {
    Converter converter = name.newConverter();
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
