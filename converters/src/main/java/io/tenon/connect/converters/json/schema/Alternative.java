package io.tenon.connect.converters.json.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Subschemas that all apply to a value. Their references and combinations have been followed. */
final class Alternative {
  static final Alternative EMPTY = new Alternative(List.of());

  private final List<JsonNode> schemas;

  private Alternative(List<JsonNode> schemas) {
    this.schemas = schemas;
  }

  List<JsonNode> schemas() {
    return schemas;
  }

  @SuppressWarnings("ReferenceEquality") // Equal text may refer to different documents.
  boolean has(JsonNode schema) {
    return schemas.stream().anyMatch(each -> each == schema);
  }

  Alternative and(JsonNode schema) {
    return new Alternative(Stream.concat(schemas.stream(), Stream.of(schema)).toList());
  }

  /** Returns the kinds of value that are allowed, or null if the schemas say nothing of kinds. */
  @Nullable Set<JsonKind> kinds() {
    Set<JsonKind> kinds = null;
    for (JsonNode schema : schemas) {
      Set<JsonKind> stated = kindsIn(schema);
      if (kinds == null) {
        kinds = stated;
      } else if (stated != null) {
        kinds.retainAll(stated);
      }
    }
    kinds = kinds == null ? impliedKinds() : kinds;
    // OpenAPI's keyword, which generators also put into JSON Schemas.
    if (kinds != null && keyword("nullable").asBoolean()) {
      kinds.add(JsonKind.NULL);
    }
    return kinds;
  }

  /** Whether every number that is allowed is an integer. */
  boolean isIntegral() {
    return schemas.stream()
        .anyMatch(
            schema ->
                schema.has("type")
                    ? typesIn(schema).contains("integer") && !typesIn(schema).contains("number")
                    : !constantsIn(schema).isEmpty()
                        && constantsIn(schema).stream().noneMatch(JsonNode::isFloatingPointNumber));
  }

  /**
   * Returns a keyword's value, or a missing node. A schema that states a type goes first, because
   * its title may name a logical type, while that of a property around it is only a caption.
   */
  JsonNode keyword(String name) {
    JsonNode found = MissingNode.getInstance();
    for (JsonNode schema : schemas) {
      if (schema.has(name) && schema.has("type")) {
        return schema.path(name);
      }
      found = found.isMissingNode() ? schema.path(name) : found;
    }
    return found;
  }

  boolean requires(String property) {
    return schemas.stream()
        .flatMap(schema -> schema.path("required").valueStream())
        .anyMatch(name -> property.equals(name.textValue()));
  }

  /** Schemas that people write often list properties or items, and leave the type unsaid. */
  private @Nullable Set<JsonKind> impliedKinds() {
    if (keyword("properties").isObject() || keyword("additionalProperties").isObject()) {
      return EnumSet.of(JsonKind.OBJECT);
    }
    return keyword("items").isMissingNode() ? null : EnumSet.of(JsonKind.ARRAY);
  }

  private static @Nullable Set<JsonKind> kindsIn(JsonNode schema) {
    Set<JsonKind> kinds = new LinkedHashSet<>();
    if (schema.has("type")) {
      for (String type : typesIn(schema)) {
        JsonKind kind = JsonKind.named(type);
        if (kind != null) {
          kinds.add(kind);
        }
      }
    } else {
      constantsIn(schema).stream().map(JsonKind::ofNode).forEach(kinds::add);
    }
    boolean allowsNothing = schema.isBoolean() && !schema.booleanValue();
    return kinds.isEmpty() && !allowsNothing ? null : kinds;
  }

  private static List<String> typesIn(JsonNode schema) {
    JsonNode type = schema.path("type");
    return (type.isArray() ? type.valueStream() : Stream.of(type)).map(JsonNode::asText).toList();
  }

  private static List<JsonNode> constantsIn(JsonNode schema) {
    return schema.has("const")
        ? List.of(schema.path("const"))
        : schema.path("enum").valueStream().toList();
  }
}
