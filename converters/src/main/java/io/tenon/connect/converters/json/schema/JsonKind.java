package io.tenon.connect.converters.json.schema;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The kinds of JSON value. Integers and fractions are one kind, as they are in JSON itself. */
public enum JsonKind {
  NULL,
  BOOLEAN,
  NUMBER,
  STRING,
  ARRAY,
  OBJECT;

  /** Returns the kind for a value of the keyword {@code type}, or null if JSON Schema has none. */
  static @Nullable JsonKind named(String type) {
    return switch (type) {
      case "null" -> NULL;
      case "boolean" -> BOOLEAN;
      case "integer", "number" -> NUMBER;
      case "string" -> STRING;
      case "array" -> ARRAY;
      case "object" -> OBJECT;
      default -> null;
    };
  }

  static JsonKind ofNode(JsonNode value) {
    return switch (value.getNodeType()) {
      case BOOLEAN -> BOOLEAN;
      case NUMBER -> NUMBER;
      case STRING -> STRING;
      case ARRAY -> ARRAY;
      case OBJECT -> OBJECT;
      default -> NULL;
    };
  }

  /** Returns the kind of a value that was read without a schema. */
  static JsonKind ofValue(@Nullable Object value) {
    if (value instanceof Map) {
      return OBJECT;
    } else if (value instanceof List) {
      return ARRAY;
    } else if (value instanceof Number) {
      return NUMBER;
    } else if (value instanceof Boolean) {
      return BOOLEAN;
    }
    return value == null ? NULL : STRING;
  }
}
