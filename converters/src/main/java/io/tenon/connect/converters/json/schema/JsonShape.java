package io.tenon.connect.converters.json.schema;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that a JSON Schema says of one value: a list of alternatives, of which one applies. A message
 * does not say which, so the alternatives of each kind are merged. Parts are made on first use,
 * because a shape may contain itself.
 */
final class JsonShape {
  private final JsonShapes shapes;
  private final List<Alternative> alternatives;
  private final Map<JsonKind, JsonShape> byKind = new LinkedHashMap<>();
  private boolean sorted;
  private boolean any;
  private @Nullable Object identity;
  private @Nullable Map<String, JsonShape> properties;
  private @Nullable JsonShape elements;
  private @Nullable JsonShape unlisted;

  JsonShape(JsonShapes shapes, List<Alternative> alternatives) {
    this.shapes = shapes;
    this.alternatives = alternatives;
  }

  /** Whether the schema gives the value no type. */
  boolean isAny() {
    sort();
    return any || byKind.keySet().stream().allMatch(kind -> kind == JsonKind.NULL);
  }

  /**
   * Returns the part of this shape for each kind of value that it allows, in the schema's order.
   */
  Map<JsonKind, JsonShape> byKind() {
    sort();
    return byKind;
  }

  Object identity() {
    if (identity == null) {
      identity = shapes.identityOf(alternatives);
    }
    return identity;
  }

  /** Returns the keyword's value if all alternatives agree on it, and otherwise a missing node. */
  JsonNode keyword(String name) {
    List<JsonNode> values =
        alternatives.stream().map(each -> each.keyword(name)).distinct().toList();
    return values.size() == 1 ? values.get(0) : MissingNode.getInstance();
  }

  boolean statesConnectType() {
    return keyword("connect.type").isTextual();
  }

  /** Whether one schema applies to every property that is not listed by name. */
  boolean typesUnlisted() {
    return !unlisted().isAny()
        && alternatives.stream()
            .allMatch(
                each ->
                    each.keyword("additionalProperties").isObject()
                        && each.keyword("patternProperties").isMissingNode());
  }

  boolean isIntegral() {
    return alternatives.stream().allMatch(Alternative::isIntegral);
  }

  /**
   * Confluent's converter and Tenon's list no property as required. They give each an index, and
   * say that it is optional by allowing null.
   */
  boolean requires(String property) {
    return alternatives.stream()
        .allMatch(
            each ->
                each.requires(property)
                    || each.keyword("properties").path(property).has("connect.index"));
  }

  /** Whether an object's schema lists no properties, not even an empty set of them. */
  boolean isMap() {
    return alternatives.stream().allMatch(each -> each.keyword("properties").isMissingNode())
        || (properties().isEmpty() && !unlisted().isAny());
  }

  /** Returns the properties of all alternatives, by {@code connect.index} and then as listed. */
  Map<String, JsonShape> properties() {
    if (properties == null) {
      Map<String, List<List<JsonNode>>> choices = new LinkedHashMap<>();
      Map<String, Integer> indexes = new HashMap<>();
      for (Alternative alternative : alternatives) {
        propertiesOf(alternative)
            .forEach(
                (name, all) -> {
                  choices.computeIfAbsent(name, absent -> new ArrayList<>()).add(all);
                  indexes.putIfAbsent(
                      name, all.get(0).path("connect.index").asInt(Integer.MAX_VALUE));
                });
      }
      Map<String, JsonShape> ordered = new LinkedHashMap<>();
      choices.entrySet().stream()
          .sorted(Comparator.comparing(entry -> requireNonNull(indexes.get(entry.getKey()))))
          .forEach(entry -> ordered.put(entry.getKey(), shapes.of(entry.getValue())));
      properties = ordered;
    }
    return properties;
  }

  /** Returns the shape of an array's elements. The positions of a tuple are merged. */
  JsonShape elements() {
    if (elements == null) {
      elements = members("items", List.of("prefixItems", "items"), "additionalItems");
    }
    return elements;
  }

  /**
   * Returns the shape of the properties that are not listed by name. Patterns are merged and never
   * matched, since a schema's pattern may take unbounded time.
   */
  JsonShape unlisted() {
    if (unlisted == null) {
      unlisted =
          members("additionalProperties", List.of("patternProperties"), "unevaluatedProperties");
    }
    return unlisted;
  }

  /**
   * Merges the schemas of members.
   *
   * @param every the keyword of a schema for every member
   * @param groups the keywords of several schemas, each for some members
   * @param rest the keyword of a schema for the members that are left
   */
  private JsonShape members(String every, List<String> groups, String rest) {
    List<List<JsonNode>> choices = new ArrayList<>();
    for (Alternative alternative : alternatives) {
      int before = choices.size();
      List<JsonNode> all =
          alternative.schemas().stream()
              .map(each -> each.path(every))
              .filter(JsonNode::isObject)
              .toList();
      if (!all.isEmpty()) {
        choices.add(all);
      }
      for (String group : groups) {
        JsonNode several = alternative.keyword(group);
        if (several.isArray() || !group.equals(every)) {
          several.forEach(schema -> choices.add(List.of(schema)));
        }
      }
      if (alternative.keyword(rest).isObject() || choices.size() == before) {
        choices.add(List.of(alternative.keyword(rest)));
      }
    }
    return shapes.of(choices);
  }

  private Map<String, List<JsonNode>> propertiesOf(Alternative alternative) {
    Map<String, List<JsonNode>> listed = new LinkedHashMap<>();
    for (JsonNode schema : alternative.schemas()) {
      shapes.spend(schema.path("properties").size());
      schema
          .path("properties")
          .forEachEntry(
              (name, each) -> listed.computeIfAbsent(name, absent -> new ArrayList<>()).add(each));
    }
    return listed;
  }

  private void sort() {
    if (sorted) {
      return;
    }
    sorted = true;
    Map<JsonKind, List<Alternative>> groups = new LinkedHashMap<>();
    for (Alternative alternative : alternatives) {
      Set<JsonKind> kinds = alternative.kinds();
      if (kinds == null) {
        any = true;
        return;
      }
      kinds.forEach(
          kind -> groups.computeIfAbsent(kind, absent -> new ArrayList<>()).add(alternative));
    }
    groups.forEach((kind, group) -> byKind.put(kind, new JsonShape(shapes, group)));
  }
}
