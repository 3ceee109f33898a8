package io.tenon.connect.sql.format;

import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.core.format.MessageFormat.Trait;
import io.tenon.connect.core.text.QuotedText;
import io.tenon.connect.core.value.EpochUnit;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.eval.DeclaredTypes;
import io.tenon.connect.sql.logical.TopicFormat;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.tree.NodeLocation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.storage.Converter;

/** Creates the converters for the keys or the values of one stream or table. */
final class ConverterFactory {

  final MessageFormat format;
  private final TopicFormat stated;
  private final TopicRelation relation;
  private final boolean isKey;
  private final SqlOptions options;

  ConverterFactory(TopicRelation relation, boolean isKey, SqlOptions options) {
    this.relation = relation;
    this.isKey = isKey;
    this.options = options;
    stated = isKey ? relation.topic().key() : relation.topic().value();
    format = stated.format();
  }

  /**
   * Returns the columns at these indexes of a row, as a converter's option {@code schema} has them.
   */
  String notation(int[] columns) {
    SchemaBuilder row = SchemaBuilder.struct();
    IntStream.of(columns)
        .mapToObj(relation::column)
        .forEach(column -> row.field(column.name(), column.type()));
    String struct = DeclaredTypes.notation(row.build());
    // A list of columns cannot be empty, and a STRUCT can.
    return columns.length == 0 ? struct : struct.substring("STRUCT<".length(), struct.length() - 1);
  }

  /** Returns whether a key of this many columns is a row, and not a bare value. */
  boolean wrapsKey(int columns) {
    return columns > 1 || !format.has(Trait.BARE);
  }

  /** Returns the options of every converter of a format, which the caller may add to. */
  static Map<String, String> settings(
      TopicFormat stated, NodeLocation location, SqlOptions options) {
    Map<String, String> settings = new HashMap<>();
    if (stated.format().has(Trait.REGISTRY)) {
      if (OptionValues.text(options.registry(), RegistryOptions.URL).isEmpty()) {
        throw SqlOptions.mistake(
            location, "its format is " + stated.format() + ", so set " + RegistryOptions.URL);
      }
      settings.putAll(options.registry());
    }
    settings.putAll(stated.converterOptions());
    return settings;
  }

  /** Returns a converter that gives each message with its own schema, or with none. */
  Converter untyped() {
    return create(Map.of());
  }

  /**
   * Returns a converter between messages and Structs of these columns.
   *
   * @param more the converter's other options, in alternation with their values
   */
  Converter ofColumns(int[] columns, boolean wrapped, String... more) {
    Map<String, String> settings = new HashMap<>();
    settings.put(DataOptions.SCHEMA, notation(columns));
    settings.put(DataOptions.WRAP, Boolean.toString(wrapped));
    List<String> units = epochUnits(columns);
    if (units.stream().allMatch(unit -> unit.contains(":") && !unit.startsWith("*"))) {
      units.add("*:milliseconds");
    }
    settings.put(EpochUnit.OPTION, String.join(",", units));
    for (int i = 0; i < more.length; i += 2) {
      settings.put(more[i], more[i + 1]);
    }
    return create(settings);
  }

  /**
   * Throws {@link OptionException} if the format cannot hold the columns. A converter with a
   * registry finds that out only at its first record, and one without does so at once.
   */
  void checkWritable(int[] columns, boolean wrapped) {
    if (!format.has(Trait.REGISTRY)) {
      return;
    }
    try {
      format
          .newConverter()
          .configure(
              Map.of(DataOptions.SCHEMA, notation(columns), DataOptions.WRAP, wrapped), isKey);
    } catch (OptionException e) {
      // The message names options of the converter, which a script cannot set.
      throw SqlOptions.mistake(
          relation.location(),
          String.valueOf(e.getMessage()).replaceAll("^schema: |, or set .*", ""));
    }
  }

  /** Returns a converter that reads the new row of a Debezium event, as its field {@code after}. */
  Converter ofEvents(int[] columns) {
    String row = columns.length == 0 ? notation(columns) : "STRUCT<" + notation(columns) + ">";
    Map<String, String> settings =
        new HashMap<>(Map.of(DataOptions.SCHEMA, "op STRING, after " + row));
    if (!epochUnits(columns).isEmpty()) {
      settings.put(EpochUnit.OPTION, String.join(",", epochUnits(columns)));
    }
    return create(settings);
  }

  /** A converter refuses the unit of a column that it lacks, so this leaves those out. */
  private List<String> epochUnits(int[] columns) {
    String names = notation(columns).toLowerCase(Locale.ROOT);
    List<String> units = new ArrayList<>();
    for (String item : QuotedText.items(options.epochUnit(), ',')) {
      String column =
          item.contains(":")
              ? QuotedText.unquote(item.substring(0, item.lastIndexOf(':')).strip())
              : "*";
      if (column.equals("*") || names.contains("`" + column.toLowerCase(Locale.ROOT) + "`")) {
        units.add(item);
      }
    }
    return units;
  }

  private Converter create(Map<String, String> own) {
    Map<String, String> settings = new HashMap<>();
    String schemaName = format.defaultSchemaName(relation.name(), isKey);
    if (schemaName != null) {
      settings.putAll(format.options(MessageFormat.FULL_NAME, schemaName));
    }
    settings.putAll(settings(stated, relation.location(), options));
    settings.putAll(own);
    // A script's TIME and TIMESTAMP are milliseconds, in its rows and in its state.
    settings.put(DataOptions.FINE_TIMES, "fail");
    Converter converter = format.newConverter();
    try {
      converter.configure(settings, isKey);
    } catch (org.apache.kafka.common.config.ConfigException e) {
      throw SqlOptions.mistake(
          relation.location(),
          "its " + (isKey ? "key" : "value") + " cannot be " + format + ": " + e.getMessage());
    }
    return converter;
  }
}
