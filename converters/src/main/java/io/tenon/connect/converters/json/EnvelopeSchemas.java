package io.tenon.connect.converters.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import io.tenon.connect.converters.data.AllocationLimit;
import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Reads and writes Connect schemas in the notation of Kafka's envelope. */
final class EnvelopeSchemas {
  private static final ObjectMapper TREES =
      new ObjectMapper(JsonText.SCHEMAS.copy())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

  private EnvelopeSchemas() {}

  static @Nullable Schema read(byte[] text) {
    try {
      JsonNode tree =
          (JsonNode) JsonText.read(JsonText.SCHEMAS, text, 0, text.length, TREES::readTree);
      return tree == null || tree.isNull() ? null : read(tree);
    } catch (DataException e) {
      throw new BadRecordException("the schema is not in Kafka's notation: " + e.getMessage());
    }
  }

  static void write(JsonGenerator out, Schema schema, JsonWritePlans values) throws IOException {
    write(out, schema, null, values);
  }

  private static Schema read(JsonNode node) {
    String type = node.path("type").asText();
    SchemaBuilder builder =
        switch (type) {
          case "array" -> SchemaBuilder.array(read(node.path("items")));
          case "map" -> SchemaBuilder.map(read(node.path("keys")), read(node.path("values")));
          case "struct" -> struct(node.path("fields"));
          default -> SchemaBuilder.type(typeNamed(type));
        };
    if (node.path("optional").booleanValue()) {
      builder.optional();
    }
    builder.name(node.path("name").textValue()).doc(node.path("doc").textValue());
    if (node.path("version").isInt()) {
      builder.version(node.path("version").intValue());
    }
    node.path("parameters")
        .properties()
        .forEach(p -> builder.parameter(p.getKey(), p.getValue().asText()));
    // A Struct's default is dropped, because Connect requires the default to have the very schema
    // that contains the default.
    if (node.hasNonNull("default") && builder.type() != Schema.Type.STRUCT) {
      byte[] text = node.path("default").toString().getBytes(UTF_8);
      AllocationLimit allocations = new AllocationLimit();
      allocations.start(text.length);
      JsonReadPlans.Settings settings =
          JsonReadPlans.Settings.ofKafka(false, NullHandling.KEEP, allocations);
      builder.defaultValue(
          JsonText.read(
              JsonText.VALUES, text, 0, text.length, JsonReadPlans.of(builder.build(), settings)));
    }
    return builder.build();
  }

  private static SchemaBuilder struct(JsonNode fields) {
    if (!fields.isArray()) {
      throw new BadRecordException("a struct has no array of fields");
    }
    SchemaBuilder struct = SchemaBuilder.struct();
    fields.forEach(field -> struct.field(field.path("field").textValue(), read(field)));
    return struct;
  }

  private static Schema.Type typeNamed(String name) {
    return Stream.of(Schema.Type.values())
        .filter(type -> nameOf(type).equals(name))
        .findAny()
        .orElseThrow(() -> new BadRecordException("there is no type " + Names.quote(name)));
  }

  private static String nameOf(Schema.Type type) {
    return switch (type) {
      case FLOAT32 -> "float";
      case FLOAT64 -> "double";
      default -> type.getName();
    };
  }

  private static void write(
      JsonGenerator out, Schema schema, @Nullable String field, JsonWritePlans values)
      throws IOException {
    out.writeStartObject();
    out.writeStringField("type", nameOf(schema.type()));
    writeMembers(out, schema, values);
    out.writeBooleanField("optional", schema.isOptional());
    writeText(out, "name", schema.name());
    if (schema.version() != null) {
      out.writeNumberField("version", schema.version());
    }
    writeText(out, "doc", schema.doc());
    if (schema.parameters() != null) {
      out.writeObjectFieldStart("parameters");
      for (Map.Entry<String, String> parameter : schema.parameters().entrySet()) {
        out.writeStringField(parameter.getKey(), parameter.getValue());
      }
      out.writeEndObject();
    }
    if (schema.defaultValue() != null) {
      out.writeFieldName("default");
      values.of(schema).write(out, schema.defaultValue());
    }
    writeText(out, "field", field);
    out.writeEndObject();
  }

  private static void writeMembers(JsonGenerator out, Schema schema, JsonWritePlans values)
      throws IOException {
    if (schema.type() == Schema.Type.ARRAY) {
      out.writeFieldName("items");
      write(out, schema.valueSchema(), values);
    } else if (schema.type() == Schema.Type.MAP) {
      out.writeFieldName("keys");
      write(out, schema.keySchema(), values);
      out.writeFieldName("values");
      write(out, schema.valueSchema(), values);
    } else if (schema.type() == Schema.Type.STRUCT) {
      out.writeArrayFieldStart("fields");
      for (Field field : schema.fields()) {
        write(out, field.schema(), field.name(), values);
      }
      out.writeEndArray();
    }
  }

  private static void writeText(JsonGenerator out, String name, @Nullable String text)
      throws IOException {
    if (text != null) {
      out.writeStringField(name, text);
    }
  }
}
