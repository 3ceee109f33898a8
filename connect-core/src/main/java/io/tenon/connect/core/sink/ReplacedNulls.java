package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.Position;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.core.worker.JsonConverterNulls;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Stops a sink whose transforms would hide a null. Kafka's transforms that copy a Struct put a
 * field's default in place of its null, unless their own option says otherwise. The sink cannot
 * tell the result from a real value, so it stops at the first schema in which that can happen.
 */
final class ReplacedNulls {
  private static final Pattern COPYING_TRANSFORMS =
      Pattern.compile(
          "org\\.apache\\.kafka\\.connect\\.transforms\\.(Cast|HeaderFrom|InsertField|MaskField"
              + "|ReplaceField|SetSchemaMetadata|TimestampConverter)\\$Value");

  /** The option that is missing, or null if no transform can hide a null. */
  private final @Nullable String option;

  private final SchemaPlans<Optional<Field>> exposed = new SchemaPlans<>(ReplacedNulls::exposed);

  ReplacedNulls(Map<String, String> connector, SinkOptions sink) {
    option =
        new SinkInput(connector)
            .transforms().stream()
                .filter(part -> !sink.rows().replacesNulls() && replacesUnasked(part))
                .map(part -> part.prefix() + JsonConverterNulls.OPTION)
                .findFirst()
                .orElse(null);
  }

  void check(Collection<SinkRecord> records) {
    if (option == null) {
      return;
    }
    for (SinkRecord record : records) {
      Field field =
          record.value() instanceof Struct row ? exposed.get(row.schema()).orElse(null) : null;
      if (field != null) {
        throw new MisconfigurationException(
            (Position.of(record) + ": field " + Names.quote(field.name()))
                + " is optional and has a default, which a transform puts in place of its nulls;"
                + (" set " + option + "=false, or true if you want that"));
      }
    }
  }

  private static boolean replacesUnasked(StageOptions.Part transform) {
    return COPYING_TRANSFORMS.matcher(transform.type()).matches()
        && !transform.options().containsKey(JsonConverterNulls.OPTION);
  }

  /** These transforms pass a nested Struct on as it is, so only the row's own fields count. */
  private static Optional<Field> exposed(Schema row) {
    return row.fields().stream()
        .filter(field -> field.schema().isOptional() && field.schema().defaultValue() != null)
        .findFirst();
  }
}
