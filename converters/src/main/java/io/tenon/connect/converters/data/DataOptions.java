package io.tenon.connect.converters.data;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.notation.Declaration;
import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.EpochUnit;
import io.tenon.connect.core.value.ScalarTypes;
import io.tenon.connect.core.value.Temporals;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The options that describe a converter's rows in every format.
 *
 * @param declared the option {@code schema}, parsed for the key or the value that the converter
 *     handles
 * @param wraps whether a message holds a row of one field as a row, and not as the field's bare
 *     value
 * @param fineTimes null unless a declared schema is read with times finer than milliseconds
 * @param hasRegistry whether the schemas of written messages are kept in a registry
 */
public record DataOptions(
    @Nullable Declaration declared,
    boolean wraps,
    SchemaProjector.Rules reading,
    SchemaProjector.Rules writing,
    @Nullable FineTimes fineTimes,
    boolean hasRegistry) {
  public static final String SCHEMA = "schema";
  public static final String WRAP = "wrap.single.value";
  public static final String FINE_TIMES = "fine.times";
  public static final String REGISTRY_URL = "schema.registry.url";
  private static final String UNKNOWN = "unknown.fields";

  private enum FineTimeHandling {
    KEEP,
    FAIL
  }

  private enum UnknownFields {
    FAIL,
    IGNORE
  }

  public static void define(OptionGroup group, String schemaDoc) {
    define(group, schemaDoc, declared -> {});
  }

  /** {@code limits} throws {@link IllegalArgumentException} for columns that the format lacks. */
  public static void define(OptionGroup group, String schemaDoc, Consumer<Declaration> limits) {
    group
        .optional(
            SCHEMA,
            ConfigDef.Type.STRING,
            null,
            OptionGroup.parsedBy(text -> check(text, limits)),
            schemaDoc)
        .optional(
            WRAP,
            ConfigDef.Type.BOOLEAN,
            true,
            "False if a row of one field is that field's bare value in a message, as a ksqlDB key"
                + " of one column is.")
        .choice(
            UNKNOWN,
            UnknownFields.class,
            null,
            "What to do with a field that a fixed schema lacks. Unless this is set, reading ignores"
                + " it, but not in a delimited line or for a registered JSON Schema, and writing"
                + " fails.")
        .choice(
            FINE_TIMES,
            FineTimeHandling.class,
            FineTimeHandling.KEEP,
            "What reading does with a TIME or a TIMESTAMP of `schema` that is finer than"
                + " milliseconds.");
    Temporals.defineEpochUnit(
        group,
        "What a bare number counts where `schema` has a TIMESTAMP or a TIME. Both are written as"
            + " milliseconds.");
  }

  public static DataOptions of(
      AbstractConfig config, boolean isKey, UnaryOperator<String> normalizer, NullHandling nulls) {
    Declaration declared = declared(config, isKey);
    boolean wraps = config.getBoolean(WRAP);
    if (!wraps && declared != null && declared.columns().size() > 1) {
      throw new OptionException(
          WRAP, "false needs a single column, and schema has " + declared.columns().size());
    }
    UnknownFields unknown =
        config.getString(UNKNOWN) == null
            ? null
            : OptionGroup.chosen(config, UNKNOWN, UnknownFields.class);
    Temporals temporals = resolve(Temporals.inUtc(config), declared);
    FineTimes fine =
        declared == null
                || OptionGroup.chosen(config, FINE_TIMES, FineTimeHandling.class)
                    == FineTimeHandling.FAIL
            ? null
            : new FineTimes(declared.schema());
    ScalarTypes read = new ScalarTypes(temporals, fine == null ? null : fine::placeholder);
    ScalarTypes written = new ScalarTypes(temporals);
    return new DataOptions(
        declared,
        wraps,
        new SchemaProjector.Rules(read, unknown == UnknownFields.FAIL, normalizer, nulls),
        new SchemaProjector.Rules(written, unknown != UnknownFields.IGNORE, normalizer, nulls),
        fine,
        !OptionValues.text(config.originals(), REGISTRY_URL).isEmpty());
  }

  /** Whether {@code unknown.fields=ignore} is set, and is not just the default for reading. */
  public boolean ignoresUnknown() {
    return !writing.refusesUnknown();
  }

  /** The option {@code schema}, or null if it is blank. */
  public static @Nullable Declaration declared(AbstractConfig config, boolean isKey) {
    String text = config.getString(SCHEMA);
    try {
      return text == null || text.isEmpty() ? null : TypeNotation.parse(text, isKey);
    } catch (IllegalArgumentException e) {
      throw new OptionException(SCHEMA, String.valueOf(e.getMessage()));
    }
  }

  private static Temporals resolve(Temporals temporals, @Nullable Declaration declared) {
    if (declared == null) {
      return temporals;
    }
    for (String column : temporals.epochUnit().namedColumns()) {
      if (!hasField(declared.schema(), column)) {
        throw new OptionException(
            EpochUnit.OPTION, SCHEMA + " has no column " + Names.quote(column));
      }
    }
    // A message may hold a single column as a bare value, which has no field name. The column's
    // unit is therefore resolved here.
    return declared.columns().size() == 1
        ? temporals.forColumn(declared.columns().get(0).name())
        : temporals;
  }

  private static boolean hasField(Schema schema, String name) {
    return switch (schema.type()) {
      case ARRAY, MAP -> hasField(schema.valueSchema(), name);
      case STRUCT ->
          schema.fields().stream()
              .anyMatch(
                  field -> field.name().equalsIgnoreCase(name) || hasField(field.schema(), name));
      default -> false;
    };
  }

  /**
   * Accepts a schema that is valid for a key or for a value, because a validator does not know
   * which of the two the converter handles.
   */
  public static void check(String text, Consumer<Declaration> limits) {
    if (text.isEmpty()) {
      return;
    }
    Declaration key = TypeNotation.parse(text, true);
    try {
      limits.accept(key);
    } catch (IllegalArgumentException e) {
      limits.accept(TypeNotation.parse(text, false));
    }
  }
}
