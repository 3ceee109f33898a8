package io.tenon.connect.core.record;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Rows;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the object with {@code schema} and {@code payload} in which Kafka's JsonConverter
 * wraps a value by default. A converter that does not expect this envelope passes it on as a map,
 * which must not be taken for the row.
 */
public final class KafkaEnvelope {
  public static final String SCHEMA = "schema";
  public static final String PAYLOAD = "payload";

  private static final Set<String> TYPES =
      Set.of(
          "boolean", "int8", "int16", "int32", "int64", "float", "double", "string", "bytes",
          "array", "map", "struct");

  private KafkaEnvelope() {}

  public static boolean is(@Nullable Object value) {
    return value instanceof Map<?, ?> map
        && map.size() == 2
        && map.containsKey(PAYLOAD)
        && map.containsKey(SCHEMA)
        && isSchema(map.get(SCHEMA));
  }

  /**
   * Returns whether a value, parsed as maps and lists, can be an envelope's {@code schema}. Null
   * can, and means that the payload has no schema.
   */
  public static boolean isSchema(@Nullable Object notation) {
    return notation == null
        || (Rows.get(notation, "type") instanceof String type && TYPES.contains(type));
  }

  public static BadRecordException notUnwrapped() {
    return new BadRecordException(
        "the message is Kafka's envelope; read it with a JSON converter or format that has"
            + " schemas.enable=true");
  }
}
