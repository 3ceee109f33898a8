package io.tenon.connect.core.stage;

import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.worker.JsonConverterNulls;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/**
 * Fails a task whose transform would replace a null with a default. Kafka's transforms that copy a
 * Struct do that, unless their {@code replace.null.with.default} is false. The default cannot be
 * told from a real value afterwards, so the task fails at the first schema that has an optional
 * field with a default.
 */
public final class NullReplacementCheck {
  private static final String OPTION = JsonConverterNulls.OPTION;
  private static final String FLATTEN = "org.apache.kafka.connect.transforms.Flatten$Value";
  private static final Pattern COPYING_TRANSFORMS =
      Pattern.compile(
          "org\\.apache\\.kafka\\.connect\\.transforms\\.(Cast|Flatten|HeaderFrom|InsertField"
              + "|MaskField|ReplaceField|SetSchemaMetadata|TimestampConverter)\\$Value");

  private final String advice;
  private final SchemaPlans<Optional<Field>> exposed;

  private NullReplacementCheck(PluginConfig transform) {
    String option = transform.prefix() + OPTION;
    advice =
        canKeepNulls(transform)
            ? "set " + option + "=false, or true if you want that"
            : "use Select in its place, or set " + option + "=true if you want that";
    // The other transforms pass a nested Struct on as it is.
    int depth = transform.type().equals(FLATTEN) ? Json.MAX_DEPTH : 0;
    exposed = new SchemaPlans<>(row -> exposed(row, depth));
  }

  /** Returns a check for each of a sink's transforms that can replace a null. */
  public static List<NullReplacementCheck> ofTransforms(Map<String, String> connector) {
    return PluginConfig.listed(connector, StageOptions.TRANSFORMS).stream()
        .map(plugin -> inheriting(connector, plugin))
        .filter(NullReplacementCheck::replacesUnasked)
        .map(NullReplacementCheck::new)
        .toList();
  }

  /** Checks a record to which the worker has already applied the transform. */
  public void checkResult(ConnectRecord<?> record) {
    try {
      check(record);
    } catch (MisconfigurationException e) {
      throw new MisconfigurationException(RecordPosition.of(record) + ": " + e.getMessage());
    }
  }

  /**
   * Copies the connector's {@code replace.null.with.default=true} into a transform's options, since
   * a user who accepts defaults from the connector accepts them from its transforms too.
   */
  static PluginConfig inheriting(Map<String, String> connector, PluginConfig plugin) {
    if (copies(plugin) && states(connector, "true")) {
      plugin.options().put(OPTION, "true");
    }
    return plugin;
  }

  /** Returns the check for a stage's input, or null if the stage cannot replace a null. */
  static @Nullable NullReplacementCheck ofStage(PluginConfig stage) {
    return replacesUnasked(stage) ? new NullReplacementCheck(stage) : null;
  }

  void check(ConnectRecord<?> record) {
    Field field =
        record.value() instanceof Struct row ? exposed.get(row.schema()).orElse(null) : null;
    if (field != null) {
      throw new MisconfigurationException(
          ("field " + Names.quote(field.name()))
              + " is optional and has a default, which a transform puts in place of its nulls; "
              + advice);
    }
  }

  private static boolean replacesUnasked(PluginConfig transform) {
    return copies(transform)
        && !states(transform.options(), "true")
        && !(states(transform.options(), "false") && canKeepNulls(transform));
  }

  private static boolean copies(PluginConfig transform) {
    return COPYING_TRANSFORMS.matcher(transform.type()).matches();
  }

  private static boolean states(Map<String, String> options, String value) {
    return OptionValues.is(options, OPTION, value);
  }

  /** Flatten ignores the option, and so do the transforms of older workers. */
  private static boolean canKeepNulls(PluginConfig plugin) {
    Transformation<?> transform = plugin.find(Transformation.class);
    return transform == null
        ? !plugin.type().equals(FLATTEN)
        : transform.config().names().contains(OPTION);
  }

  private static Optional<Field> exposed(Schema row, int depth) {
    for (Field field : row.fields()) {
      Schema schema = field.schema();
      if (schema.isOptional() && schema.defaultValue() != null) {
        return Optional.of(field);
      } else if (depth > 0 && schema.type() == Schema.Type.STRUCT) {
        Optional<Field> nested = exposed(schema, depth - 1);
        if (nested.isPresent()) {
          return nested;
        }
      }
    }
    return Optional.empty();
  }
}
