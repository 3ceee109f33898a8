package io.tenon.connect.converters.json.schema;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.converters.data.SelfReference;
import io.tenon.connect.converters.json.schema.JsonTranslation.Encoding;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.UnionValues;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Translates the shape of a registered JSON Schema to a Connect schema, once. */
final class JsonToConnectSchema {
  private static final int MAX_TYPES = 50_000;

  private final Amendments amendments;
  private final Object definition;
  private final BiFunction<Schema, String, @Nullable Object> defaults;
  private final JsonTranslation result = new JsonTranslation();
  private final DepthLimit nesting = new DepthLimit("the registered schema");

  /** The objects that are being translated, with the references to each from inside it. */
  private final Map<Object, List<SelfReference>> open = new HashMap<>();

  /** The arrays and maps that are being translated inside the innermost object. */
  private Set<Object> openCollections = new HashSet<>();

  private int types;

  /** Only a listed value has a default. With one, a branch would look as if it were always set. */
  private enum Membership {
    LISTED,
    UNLISTED,
    BRANCH
  }

  /**
   * Prepares a translation.
   *
   * @param definition equal only for the same documents
   * @param defaults reads JSON text as a value of a schema
   */
  JsonToConnectSchema(
      Amendments amendments,
      Object definition,
      BiFunction<Schema, String, @Nullable Object> defaults) {
    this.amendments = amendments;
    this.definition = definition;
    this.defaults = defaults;
  }

  JsonTranslation translate(JsonShape root) {
    Schema schema = of(root, false, Membership.LISTED);
    return result.of(result.encodingOf(schema) == Encoding.ANY ? null : schema);
  }

  private Schema of(JsonShape shape, boolean mayBeAbsent, Membership membership) {
    if (++types > MAX_TYPES) {
      throw JsonShapes.tooLarge(
          "has more than " + MAX_TYPES + " types once its references are expanded");
    } else if (shape.isAny()) {
      return any(membership);
    }
    Map<JsonKind, JsonShape> parts = new LinkedHashMap<>(shape.byKind());
    boolean optional = parts.remove(JsonKind.NULL) != null || mayBeAbsent;
    if (parts.size() == 1) {
      JsonKind kind = parts.keySet().iterator().next();
      return ofKind(kind, requireNonNull(parts.get(kind)), optional, membership);
    }
    SchemaBuilder union = SchemaBuilder.struct().name(UnionValues.JSON_SCHEMA);
    parts.forEach(
        (kind, part) ->
            union.field(
                UnionValues.JSON_SCHEMA + ".field." + union.fields().size(),
                ofKind(kind, part, true, Membership.BRANCH)));
    return result.addUnion(finish(union, optional, membership), List.copyOf(parts.keySet()));
  }

  private Schema ofKind(JsonKind kind, JsonShape shape, boolean optional, Membership membership) {
    if (kind == JsonKind.OBJECT && !shape.isMap()) {
      return struct(shape, optional, membership);
    }
    SchemaBuilder builder =
        switch (kind) {
          case BOOLEAN -> SchemaBuilder.bool();
          case NUMBER -> JsonScalarTypes.number(shape, amendments.scales().get(shape.identity()));
          case STRING -> JsonScalarTypes.string(shape);
          default -> collection(kind, shape);
        };
    if (builder == null) {
      return any(membership);
    }
    annotate(builder, shape);
    if (membership == Membership.LISTED) {
      addDefault(builder, shape.keyword("default"));
    }
    boolean exact = builder.type() == Schema.Type.FLOAT64 && !shape.statesConnectType();
    return result.add(
        finish(builder, optional, membership), exact ? Encoding.EXACT_DOUBLE : Encoding.CONNECT);
  }

  /**
   * Returns null for an object of which nothing is known, and for a collection that contains itself
   * with no object between, which Connect cannot describe.
   */
  private @Nullable SchemaBuilder collection(JsonKind kind, JsonShape shape) {
    Object identity = List.of(kind, shape.identity());
    if ((kind == JsonKind.OBJECT && shape.unlisted().isAny()) || !openCollections.add(identity)) {
      return null;
    }
    nesting.enter();
    SchemaBuilder builder =
        kind == JsonKind.OBJECT
            ? SchemaBuilder.map(
                Schema.STRING_SCHEMA, of(shape.unlisted(), false, Membership.LISTED))
            : arrayOrEntries(shape);
    nesting.leave();
    openCollections.remove(identity);
    return builder;
  }

  private SchemaBuilder arrayOrEntries(JsonShape array) {
    JsonShape entry = array.elements().byKind().get(JsonKind.OBJECT);
    if (entry != null && array.keyword("connect.type").asText().equals("map")) {
      JsonShape keys = entry.properties().get("key");
      JsonShape values = entry.properties().get("value");
      if (keys != null && values != null) {
        return SchemaBuilder.map(
            of(keys, false, Membership.LISTED), of(values, false, Membership.LISTED));
      }
    }
    return SchemaBuilder.array(of(array.elements(), false, Membership.LISTED));
  }

  private Schema struct(JsonShape shape, boolean optional, Membership membership) {
    Object identity = shape.identity();
    List<SelfReference> references = open.get(identity);
    if (references != null) {
      SelfReference reference =
          new SelfReference(
              shape.keyword("title").asText(), List.of(definition, identity, amendments), optional);
      references.add(reference);
      return result.add(reference, Encoding.CONNECT);
    }
    open.put(identity, new ArrayList<>());
    Set<Object> outerCollections = openCollections;
    openCollections = new HashSet<>();
    nesting.enter();
    SchemaBuilder builder = SchemaBuilder.struct();
    shape
        .properties()
        .forEach(
            (name, each) ->
                builder.field(name, of(each, !shape.requires(name), Membership.LISTED)));
    amendments
        .properties()
        .getOrDefault(identity, Collections.emptyNavigableMap())
        .forEach(
            (name, seen) ->
                builder.field(
                    name,
                    shape.typesUnlisted()
                        ? of(shape.unlisted(), true, Membership.UNLISTED)
                        : unlisted(seen)));
    nesting.leave();
    openCollections = outerCollections;
    annotate(builder, shape);
    Schema struct = finish(builder, optional, membership);
    requireNonNull(open.remove(identity)).forEach(reference -> reference.resolve(struct));
    return result.add(struct, Encoding.CONNECT);
  }

  private Schema unlisted(Amendments.Unlisted seen) {
    SchemaBuilder builder =
        switch (seen.kind()) {
          case NULL, STRING -> SchemaBuilder.string();
          case BOOLEAN -> SchemaBuilder.bool();
          case NUMBER -> JsonScalarTypes.number(seen.integral(), seen.scale());
          case ARRAY, OBJECT -> null;
        };
    return builder == null
        ? any(Membership.UNLISTED)
        : result.add(finish(builder, true, Membership.UNLISTED), Encoding.CONNECT);
  }

  private Schema any(Membership membership) {
    SchemaBuilder text =
        SchemaBuilder.string().name(ConnectType.JSON.schemaName()).parameter(Json.EMBEDDED, "true");
    return result.add(finish(text, true, membership), Encoding.ANY);
  }

  private static Schema finish(SchemaBuilder builder, boolean optional, Membership membership) {
    if (membership == Membership.UNLISTED) {
      builder.parameter(JsonTranslation.UNLISTED, "true");
    }
    return (optional ? builder.optional() : builder).build();
  }

  /** A type that has a name from its format, or is an amended decimal, keeps that name. */
  private static void annotate(SchemaBuilder builder, JsonShape shape) {
    if (shape.keyword("description").isTextual()) {
      builder.doc(shape.keyword("description").asText());
    }
    if (builder.name() != null) {
      return;
    }
    if (shape.keyword("title").isTextual()) {
      builder.name(shape.keyword("title").asText());
    }
    if (shape.keyword("connect.version").isInt()) {
      builder.version(shape.keyword("connect.version").intValue());
    }
    shape
        .keyword("connect.parameters")
        .forEachEntry((name, value) -> builder.parameter(name, value.asText()));
  }

  /** JSON Schema lets a default be any value, so one that is not of its type is left out. */
  private void addDefault(SchemaBuilder builder, JsonNode value) {
    if (value.isMissingNode() || value.isNull() || holdsStructs(builder)) {
      return;
    }
    try {
      builder.defaultValue(defaults.apply(builder.build(), value.toString()));
    } catch (DataException notOfItsType) {
      return;
    }
  }

  /** A default cannot hold a Struct, whose schema may not be finished yet. */
  private static boolean holdsStructs(Schema schema) {
    return switch (schema.type()) {
      case STRUCT -> true;
      case ARRAY -> holdsStructs(schema.valueSchema());
      case MAP -> holdsStructs(schema.keySchema()) || holdsStructs(schema.valueSchema());
      default -> false;
    };
  }
}
