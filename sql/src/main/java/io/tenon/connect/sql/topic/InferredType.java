package io.tenon.connect.sql.topic;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.MySqlIntegers;
import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.sql.type.DataType;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;

/**
 * Finds the type that a script would declare for any Connect schema. Every value of the schema fits
 * it whole. Where the language has no such type, as for a time in microseconds, a union or a field
 * that contains itself, the type is STRING.
 */
public final class InferredType {
  /** A schema may use one named type many times, so its expansion can be far larger than it is. */
  private static final int MAX_FIELDS = 10_000;

  /** The precision of a decimal whose schema states none, as in Confluent's converters. */
  private static final int DEFAULT_PRECISION = 64;

  private final Deque<List<String>> enclosing = new ArrayDeque<>();
  private int fields;

  private InferredType() {}

  /**
   * Returns the type in a script's notation. Throws {@link IllegalArgumentException} if the schema
   * is too large.
   */
  public static String notation(Schema schema) {
    return new InferredType().of(schema, 0);
  }

  private String of(Schema schema, int depth) {
    if (depth >= Json.MAX_DEPTH) {
      throw new IllegalArgumentException("it is nested more than " + Json.MAX_DEPTH + " deep");
    }
    if (MySqlIntegers.wraps(schema)) {
      return of(MySqlIntegers.unwrapped(schema), depth);
    }
    ConnectType type = ConnectType.of(schema);
    return switch (type) {
      case ARRAY -> "ARRAY<" + of(schema.valueSchema(), depth + 1) + ">";
      case MAP ->
          "MAP<"
              + of(schema.keySchema(), depth + 1)
              + ", "
              + of(schema.valueSchema(), depth + 1)
              + ">";
      case STRUCT -> struct(schema, depth);
      case DECIMAL -> decimal(DataType.of(schema));
      case DATE, EPOCH_DAYS, TIME, MILLI_TIME, TIMESTAMP, MILLI_TIMESTAMP ->
          DataType.of(schema).toString();
      default -> ConnectType.logicalOf(schema) == null ? DataType.of(schema).toString() : "STRING";
    };
  }

  private String struct(Schema schema, int depth) {
    List<String> identity =
        Stream.concat(Stream.ofNullable(schema.name()), schema.fields().stream().map(Field::name))
            .toList();
    if (UnionValues.standsForBranch(schema)
        || UnionValues.AVRO.equals(schema.name())
        || (schema.name() != null && enclosing.contains(identity))) {
      return "STRING";
    }
    fields += schema.fields().size();
    if (fields > MAX_FIELDS) {
      throw new IllegalArgumentException("it has more than " + MAX_FIELDS + " fields in all");
    }
    enclosing.push(identity);
    String text =
        schema.fields().stream()
            .map(
                field ->
                    "`" + field.name().replace("`", "``") + "` " + of(field.schema(), depth + 1))
            .collect(joining(", ", "STRUCT<", ">"));
    enclosing.pop();
    return text;
  }

  private static String decimal(DataType type) {
    int precision = type.precision() == DataType.UNKNOWN ? DEFAULT_PRECISION : type.precision();
    return type.scale() < 0 || type.scale() > precision || precision > TypeNotation.MAX_PRECISION
        ? "STRING"
        : "DECIMAL(" + precision + ", " + type.scale() + ")";
  }
}
