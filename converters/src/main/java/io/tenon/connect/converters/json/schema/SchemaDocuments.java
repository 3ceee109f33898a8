package io.tenon.connect.converters.json.schema;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tenon.connect.core.failure.BadRecordException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * A JSON Schema and the registry's references for it. A {@code $ref} is resolved among these
 * documents only: a URL in a schema is just a name, and is never fetched.
 */
final class SchemaDocuments {
  /** Jackson refuses a document that is nested more than 1,000 deep. */
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private static final List<String> REFERENCES = List.of("$ref", "$dynamicRef", "$recursiveRef");

  private final JsonNode root;
  private final Map<String, JsonNode> byName = new HashMap<>();
  private final IdentityHashMap<JsonNode, Origin> origins = new IdentityHashMap<>();

  /**
   * Where an object is.
   *
   * @param number the same whenever the same documents are parsed
   * @param base the URI against which its references are resolved
   * @param resource the schema that has that URI
   */
  private record Origin(int number, String base, JsonNode resource) {}

  SchemaDocuments(String text, Map<String, String> references) {
    root = add("", text);
    String base = root.isObject() ? requireNonNull(origins.get(root)).base : "";
    references.forEach(
        (name, each) -> {
          JsonNode document = add(name, each);
          byName.put(name, document);
          byName.putIfAbsent(resolve(base, name), document);
        });
  }

  JsonNode root() {
    return root;
  }

  /** Returns a number that identifies a subschema. */
  int numberOf(JsonNode schema) {
    Origin origin = origins.get(schema);
    if (origin == null) {
      return schema.isBoolean() && !schema.booleanValue() ? -2 : -1;
    }
    return origin.number;
  }

  /** Returns a missing node if the schema refers to nothing, or to a document that is not here. */
  JsonNode referredBy(JsonNode schema) {
    for (String keyword : REFERENCES) {
      if (schema.path(keyword).isTextual()) {
        return follow(requireNonNull(origins.get(schema)), schema.path(keyword).asText());
      }
    }
    return MissingNode.getInstance();
  }

  private JsonNode follow(Origin from, String reference) {
    int hash = reference.indexOf('#');
    String name = hash < 0 ? reference : reference.substring(0, hash);
    String fragment = hash < 0 ? "" : decode(reference.substring(hash + 1));
    JsonNode document =
        name.isEmpty()
            ? from.resource
            : byName.getOrDefault(resolve(from.base, name), byName.get(name));
    Origin origin = document == null ? null : origins.get(document);
    if (document == null || origin == null) {
      return MissingNode.getInstance();
    }
    return fragment.isEmpty() || fragment.startsWith("/")
        ? document.at(fragment)
        : byName.getOrDefault(origin.base + "#" + fragment, MissingNode.getInstance());
  }

  private JsonNode add(String name, String text) {
    try {
      JsonNode document = JSON.readTree(text);
      String base = name.isEmpty() ? "" : resolve("", name);
      byName.putIfAbsent(base, document);
      boolean isDraft4 = document.path("$schema").asText().contains("draft-04");
      index(document, base, document, isDraft4 ? "id" : "$id");
      return document;
    } catch (JsonProcessingException e) {
      throw new BadRecordException("the registered schema is not JSON, or is nested too deep");
    }
  }

  private void index(JsonNode node, String outerBase, JsonNode outer, String idKeyword) {
    String base = outerBase;
    JsonNode resource = outer;
    String id = node.path(idKeyword).isTextual() ? node.path(idKeyword).asText() : "";
    if (id.startsWith("#")) {
      byName.putIfAbsent(base + id, node);
    } else if (!id.isEmpty()) {
      base = resolve(base, id.replaceFirst("#$", ""));
      resource = node;
      byName.putIfAbsent(base, node);
    }
    for (String keyword : List.of("$anchor", "$dynamicAnchor")) {
      if (node.path(keyword).isTextual()) {
        byName.putIfAbsent(base + "#" + node.path(keyword).asText(), node);
      }
    }
    if (node.isObject()) {
      origins.put(node, new Origin(origins.size(), base, resource));
    }
    for (JsonNode child : node) {
      index(child, base, resource, idKeyword);
    }
  }

  /** A registry takes any text as a reference's name, so a name need not be a URI. */
  private static String resolve(String base, String name) {
    try {
      return new URI(base).resolve(new URI(name)).normalize().toString();
    } catch (URISyntaxException e) {
      return name;
    }
  }

  private static String decode(String fragment) {
    try {
      return new URI("#" + fragment).getFragment();
    } catch (URISyntaxException e) {
      return fragment;
    }
  }
}
