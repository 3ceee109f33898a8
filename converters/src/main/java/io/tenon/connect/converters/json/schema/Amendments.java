package io.tenon.connect.converters.json.schema;

import java.util.Map;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * What one message needs beyond the types of its registered schema, so that none of it is lost.
 * Objects and numbers are identified by {@link JsonShape#identity}.
 *
 * @param properties the properties of each object that its schema does not list
 * @param scales the scale of each number that has more digits than a long or a double keeps
 */
public record Amendments(
    Map<Object, NavigableMap<String, Unlisted>> properties, Map<Object, Integer> scales) {
  public static final Amendments NONE = new Amendments(Map.of(), Map.of());

  /**
   * The values that a message has for one unlisted property.
   *
   * @param kind {@code OBJECT} also stands for arrays, and for values of several kinds
   * @param integral whether every number is written as an integer
   * @param scale null unless a number has more digits than a long or a double keeps
   */
  record Unlisted(JsonKind kind, boolean integral, @Nullable Integer scale) {}
}
