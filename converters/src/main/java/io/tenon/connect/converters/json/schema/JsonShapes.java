package io.tenon.connect.converters.json.schema;

import com.fasterxml.jackson.databind.JsonNode;
import io.tenon.connect.core.failure.BadRecordException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Makes the shapes of one registered schema, and bounds the work of doing so. It multiplies {@code
 * $ref}, {@code allOf}, {@code oneOf} and {@code anyOf} out into a flat list of alternatives.
 */
final class JsonShapes {
  private static final int MAX_ALTERNATIVES = 1000;
  private static final int MAX_STEPS = 500_000;
  private static final int MAX_CHAIN = 100;

  /** A subschema without any of these only refers to others, or annotates them. */
  private static final List<String> STRUCTURAL =
      List.of(
          "type",
          "properties",
          "required",
          "additionalProperties",
          "patternProperties",
          "items",
          "prefixItems",
          "enum",
          "const");

  private final SchemaDocuments documents;
  private final Map<List<List<Integer>>, JsonShape> made = new HashMap<>();
  private int steps;

  JsonShapes(SchemaDocuments documents) {
    this.documents = documents;
  }

  JsonShape root() {
    return of(List.of(List.of(documents.root())));
  }

  /** Returns the shape of a value to which all the schemas of one of these lists apply. */
  JsonShape of(List<List<JsonNode>> choices) {
    List<List<JsonNode>> distinct = new ArrayList<>();
    Set<List<Integer>> numbers = new LinkedHashSet<>();
    for (List<JsonNode> choice : choices) {
      if (numbers.add(choice.stream().map(documents::numberOf).toList())) {
        distinct.add(choice);
      }
    }
    return made.computeIfAbsent(
        List.copyOf(numbers),
        absent -> {
          List<Alternative> alternatives = new ArrayList<>();
          for (List<JsonNode> choice : distinct) {
            addAll(alternatives, allOf(List.of(Alternative.EMPTY), choice, 0));
          }
          return new JsonShape(this, alternatives);
        });
  }

  /** Returns a value that is equal for the same definition, however it was referred to. */
  Object identityOf(List<Alternative> alternatives) {
    return alternatives.stream()
        .map(
            alternative ->
                alternative.schemas().stream()
                    .filter(schema -> STRUCTURAL.stream().anyMatch(schema::has))
                    .map(documents::numberOf)
                    .collect(Collectors.toSet()))
        .collect(Collectors.toSet());
  }

  /** Counts work that grows with the schema. */
  void spend(int count) {
    steps = Math.min(steps + count, MAX_STEPS + 1);
    if (steps > MAX_STEPS) {
      throw tooLarge("has too many combinations of subschemas");
    }
  }

  static BadRecordException tooLarge(String problem) {
    return new BadRecordException(
        "the registered schema "
            + problem
            + "; declare the columns with the option schema, or set use.registered.schema=false");
  }

  private List<Alternative> allOf(List<Alternative> start, Iterable<JsonNode> schemas, int depth) {
    List<Alternative> alternatives = start;
    for (JsonNode schema : schemas) {
      List<Alternative> next = new ArrayList<>();
      for (Alternative each : alternatives) {
        addAll(next, expand(each, schema, depth));
      }
      alternatives = next;
    }
    return alternatives;
  }

  private List<Alternative> expand(Alternative start, JsonNode schema, int depth) {
    spend(1 + start.schemas().size() / 8);
    if (schema.isMissingNode() || start.has(schema)) {
      return List.of(start);
    } else if (depth > MAX_CHAIN) {
      throw tooLarge("chains more than " + MAX_CHAIN + " references and combinations");
    }
    List<Alternative> alternatives =
        expand(start.and(schema), documents.referredBy(schema), depth + 1);
    alternatives = allOf(alternatives, schema.path("allOf"), depth + 1);
    for (String keyword : List.of("oneOf", "anyOf")) {
      if (!schema.path(keyword).isEmpty()) {
        List<Alternative> branches = new ArrayList<>();
        for (JsonNode branch : schema.path(keyword)) {
          addAll(branches, allOf(alternatives, List.of(branch), depth + 1));
        }
        alternatives = branches;
      }
    }
    return alternatives;
  }

  private static void addAll(List<Alternative> alternatives, List<Alternative> more) {
    alternatives.addAll(more);
    if (alternatives.size() > MAX_ALTERNATIVES) {
      throw tooLarge("gives one value more than " + MAX_ALTERNATIVES + " alternatives");
    }
  }
}
