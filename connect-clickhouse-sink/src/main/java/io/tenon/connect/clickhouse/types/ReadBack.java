package io.tenon.connect.clickhouse.types;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says how the values of a type can be compared with those that were sent. */
public final class ReadBack {
  private static final Pattern FLOAT = Pattern.compile("(Nullable\\()?B?Float\\d+\\)?");

  /** The server may reorder a Map or a JSON, and gives the values in a JSON types of its own. */
  private static final Pattern REWRITTEN = Pattern.compile("\\b(Map|JSON|Dynamic)\\b");

  private static final Pattern HOLDS_FLOAT = Pattern.compile("Float|Point");

  private ReadBack() {}

  /**
   * Returns expressions of a value that are the same before it is stored and after, or null if
   * there are none. A sparse column or element of a Tuple loses the sign of a float's zero, so
   * adding 0 removes that sign from both sides.
   */
  public static @Nullable String stablePart(String type, String value) {
    if (FLOAT.matcher(type).matches()) {
      return value + " + 0";
    } else if (type.equals("Point")) {
      return "tupleElement(%1$s, 1) + 0, tupleElement(%1$s, 2) + 0".formatted(value);
    } else if (type.startsWith("Dynamic")) {
      return unlessRewritten("dynamicType", value);
    }
    String families = type.replaceAll("'(?:[^'\\\\]|\\\\.)*+'", "");
    if (REWRITTEN.matcher(families).find()) {
      return type.startsWith("Variant(") ? unlessRewritten("variantType", value) : null;
    }
    boolean mayBeSparse = !type.matches("(?s)(Array|Variant|QBit)\\(.*");
    return type.contains("AggregateFunction(")
            || (mayBeSparse && HOLDS_FLOAT.matcher(families).find())
        ? null
        : value;
  }

  /** The value's bytes, or nothing if it is of a type that the server may rewrite. */
  private static String unlessRewritten(String typeFunction, String value) {
    return "if(match(toString(%1$s(%2$s)), 'Map|JSON|Dynamic'), '', formatRow('RowBinary', %2$s))"
        .formatted(typeFunction, value);
  }
}
