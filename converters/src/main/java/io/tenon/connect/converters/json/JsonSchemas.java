package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.converters.json.schema.JsonTranslation;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.core.value.WireValues;
import java.io.IOException;
import java.io.StringWriter;
import java.util.IdentityHashMap;
import java.util.Set;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Translates a Connect schema to a JSON Schema, with the {@code connect.*} properties that
 * Confluent's readers use.
 */
final class JsonSchemas {
  private static final String DRAFT = "http://json-schema.org/draft-07/schema#";

  private final JsonOptions.DecimalFormat decimals;
  private final JsonWritePlans values;
  private final DepthLimit nesting = new DepthLimit("the schema");

  /**
   * The objects that are being described, by their first fields. A Struct that refers to itself may
   * do so through a wrapper, which has the same fields.
   */
  private final IdentityHashMap<Field, ObjectNode> open = new IdentityHashMap<>();

  private int anchors;

  private JsonSchemas(JsonOptions options) {
    decimals = options.decimals();
    values = new JsonWritePlans(options, true);
  }

  /** If the Connect schema is null, the result allows any value. */
  static String describe(@Nullable Schema schema, JsonOptions options) {
    ObjectNode root = JsonNodeFactory.instance.objectNode().put("$schema", DRAFT);
    // The root does not allow null, because a null value is written as a tombstone.
    return (schema == null ? root : root.setAll(new JsonSchemas(options).nonNull(schema)))
        .toString();
  }

  private ObjectNode nullable(Schema schema) {
    ObjectNode present = nonNull(schema);
    if (!schema.isOptional() || Json.isEmbedded(schema)) {
      return present;
    } else if (present.has("oneOf")) {
      present.withArrayProperty("oneOf").insertObject(0).put("type", "null");
      return present;
    }
    ObjectNode either = JsonNodeFactory.instance.objectNode();
    either.putArray("oneOf").add(either.objectNode().put("type", "null")).add(present);
    return either;
  }

  private ObjectNode nonNull(Schema schema) {
    ObjectNode outer = hasFields(schema) ? open.get(schema.fields().get(0)) : null;
    if (outer != null) {
      if (!outer.has("$id")) {
        outer.put("$id", "#id" + ++anchors);
      }
      return outer.objectNode().put("$ref", outer.path("$id").asText());
    }
    if (Json.isEmbedded(schema)) {
      return JsonNodeFactory.instance.objectNode();
    }
    return UnionValues.isOfJson(schema) ? oneOf(schema) : typed(schema);
  }

  private ObjectNode oneOf(Schema union) {
    ObjectNode node = JsonNodeFactory.instance.objectNode();
    nesting.enter();
    for (Field branch : union.fields()) {
      node.withArrayProperty("oneOf")
          .add(nonNull(branch.schema()).put("connect.index", branch.index()));
    }
    nesting.leave();
    return node;
  }

  private static boolean hasFields(Schema schema) {
    return schema.type() == Schema.Type.STRUCT && !schema.fields().isEmpty();
  }

  private ObjectNode typed(Schema schema) {
    ObjectNode node = JsonNodeFactory.instance.objectNode().put("type", typeOf(schema));
    if (schema.name() != null) {
      node.put("title", schema.name());
    }
    if (schema.doc() != null) {
      node.put("description", schema.doc());
    }
    if (schema.defaultValue() != null) {
      node.putRawValue("default", new RawValue(text(schema)));
    }
    if (schema.version() != null) {
      node.put("connect.version", schema.version());
    }
    if (!Set.of("string", "boolean", "array", "struct").contains(schema.type().getName())) {
      node.put("connect.type", schema.type().getName());
    }
    if (schema.parameters() != null) {
      schema.parameters().forEach(node.putObject("connect.parameters")::put);
    }
    if (!schema.type().isPrimitive()) {
      nesting.enter();
      addMembers(node, schema);
      nesting.leave();
    }
    return node;
  }

  private void addMembers(ObjectNode node, Schema schema) {
    if (schema.type() == Schema.Type.STRUCT) {
      addProperties(node, schema);
    } else if (schema.type() == Schema.Type.ARRAY) {
      node.set("items", nullable(schema.valueSchema()));
    } else if (schema.keySchema().type() == Schema.Type.STRING) {
      node.set("additionalProperties", nullable(schema.valueSchema()));
    } else {
      ObjectNode entry = node.putObject("items").put("type", "object").putObject("properties");
      entry.set("key", nullable(schema.keySchema()).put("connect.index", 0));
      entry.set("value", nullable(schema.valueSchema()).put("connect.index", 1));
    }
  }

  /**
   * A property that its source's schema did not list is not listed here either. It varies between
   * messages, and a registry refuses to add a property to an open object.
   */
  private void addProperties(ObjectNode node, Schema struct) {
    ObjectNode properties = node.putObject("properties");
    if (!hasFields(struct)) {
      return;
    }
    open.put(struct.fields().get(0), node);
    for (Field field : struct.fields()) {
      if (WireValues.parameter(field.schema(), JsonTranslation.UNLISTED) == null) {
        properties.set(
            field.name(), nullable(field.schema()).put("connect.index", properties.size()));
      }
    }
    open.remove(struct.fields().get(0));
  }

  private String typeOf(Schema schema) {
    return switch (ConnectType.javaTypeOf(schema)) {
      case BOOLEAN -> "boolean";
      case INT8, INT16, INT32, INT64, DATE, TIME, TIMESTAMP -> "integer";
      case FLOAT32, FLOAT64 -> "number";
      case DECIMAL -> decimals == JsonOptions.DecimalFormat.NUMERIC ? "number" : "string";
      case STRING, BYTES -> "string";
      case ARRAY -> "array";
      case MAP -> schema.keySchema().type() == Schema.Type.STRING ? "object" : "array";
      case STRUCT -> "object";
      default -> throw new IllegalStateException("unexpected Java type of " + schema);
    };
  }

  private String text(Schema defaulted) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = JsonText.VALUES.createGenerator(text)) {
      values.of(defaulted).write(out, defaulted.defaultValue());
    } catch (IOException e) {
      throw DepthLimit.tooDeep("a default");
    }
    return text.toString();
  }
}
