package io.tenon.connect.jdbc.dialect.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.core.vector.FloatVector;
import java.util.Collection;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Coercions for types that are sent as text, where a record's value may need converting or checking
 * first.
 */
final class TextForms {
  private static final int MAX_DIMENSIONS = 6;
  private static final Pattern EXPLICIT_BOUNDS = Pattern.compile("(\\[-?\\d+:-?\\d+]){1,6}=");

  /**
   * Matches one element in the text of an array of numbers, or the explicit bounds before the
   * elements.
   */
  private static final Pattern NUMBER_IN_ARRAY =
      Pattern.compile("^\\s*\\[[^=]*+=|\"([^\"]*+)\"|([^{},\"\\s][^{},\"]*+)");

  private static final Pattern BINARY = Pattern.compile("[01]++");
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]++={0,2}");
  private static final Pattern VECTOR = Pattern.compile(".*\\.(vector|halfvec|sparsevec)");

  private TextForms() {}

  static ValueType of(String typeName, int modifier, Temporals temporals) {
    return switch (typeName) {
      case "interval" -> temporals.interval();
      case "hstore" -> orText(TextForms::hstore);
      case "point", "box", "circle", "line", "lseg", "path", "polygon" ->
          unknownToDebezium(orText(value -> GeometricForms.builtIn(typeName, value)));
      case "geometry" -> orText(value -> GeometricForms.postGis(value, false));
      case "geography" -> orText(value -> GeometricForms.postGis(value, true));
      case "vector", "halfvec" -> FloatVector.TYPE.then(each -> ((FloatVector) each).denseText());
      case "sparsevec" -> FloatVector.TYPE.then(each -> ((FloatVector) each).sparseText());
      case "bit" -> bits(modifier);
      case "varbit" -> bits(-1);
      // The server would silently truncate values of these two types.
      case "name" -> Scalars.TEXT.then(byteLimit(63));
      case "char" -> Scalars.TEXT.then(byteLimit(1));
      default -> typeName.endsWith("multirange") ? unknownToDebezium(Scalars.TEXT) : Scalars.TEXT;
    };
  }

  /** Accepts a list, a JSON array as text, or PostgreSQL's own array literal. */
  static ValueType array(PostgresType element, String delimiter) {
    return source -> {
      Schema innermost = Rows.memberSchema(source);
      while (innermost != null && innermost.type() == Schema.Type.ARRAY) {
        innermost = innermost.valueSchema();
      }
      Coercion coercion = element.values().from(innermost);
      boolean takesLists =
          element.family() == TypeFamily.JSON
              || element.family() == TypeFamily.JSONB
              || VECTOR.matcher(element.name()).matches();
      ArrayText text = new ArrayText(element.family(), takesLists, coercion, delimiter);
      boolean rounds =
          (element.family() == TypeFamily.NUMERIC && element.modifier() >= 0)
              || element.name().equals(Money.NAME);
      Coercion ofText = element.values().from(null);
      return value -> {
        Object elements =
            value instanceof String json && isJsonArray(json.strip()) ? Json.read(json) : value;
        if (elements instanceof Collection<?> list) {
          return text.of(list, 1);
        } else if (elements instanceof String form) {
          return Scalars.TEXT.from(null).apply(rounds ? eachNumber(form, ofText) : form);
        }
        throw new BadRecordException("expected an array, found a single value");
      };
    };
  }

  /** If {@code takesLists}, an inner list is one element, and not a further dimension. */
  private record ArrayText(
      TypeFamily family, boolean takesLists, Coercion coercion, String delimiter) {
    String of(Collection<?> elements, int dimension) {
      if (dimension > MAX_DIMENSIONS) {
        throw new BadRecordException("an array has at most " + MAX_DIMENSIONS + " dimensions");
      }
      StringJoiner text = new StringJoiner(delimiter, "{", "}");
      for (Object element : elements) {
        if (element instanceof Collection<?> inner && !takesLists) {
          text.add(of(inner, dimension + 1));
        } else {
          text.add(quoted(element == null ? null : family.text(coercion.apply(element))));
        }
      }
      return text.toString();
    }
  }

  /**
   * Coerces each number in an array literal, because the server would silently round it. The server
   * validates the rest of the literal.
   */
  private static String eachNumber(String array, Coercion coercion) {
    return NUMBER_IN_ARRAY
        .matcher(array)
        .replaceAll(
            found -> {
              String number = found.group(1) == null ? found.group(2) : found.group(1);
              return Matcher.quoteReplacement(
                  number == null || number.strip().equalsIgnoreCase("NULL")
                      ? found.group()
                      : quoted(coercion.apply(number).toString()));
            });
  }

  private static boolean isJsonArray(String text) {
    return text.startsWith("[") && !EXPLICIT_BOUNDS.matcher(text).lookingAt();
  }

  /**
   * Applies {@code special} and then coerces to text. {@code special} returns a value unchanged if
   * it does not apply to that value.
   */
  private static ValueType orText(Coercion special) {
    return UnionValues.unwrapping(
        source -> {
          Coercion ofField = Scalars.TEXT.from(source);
          Coercion ofResult = Scalars.TEXT.from(null);
          return value -> {
            Object result = special.apply(value);
            return (result.equals(value) ? ofField : ofResult).apply(result);
          };
        });
  }

  /** Debezium sends an hstore as a map, or as a JSON object in text. */
  private static Object hstore(Object value) {
    Object pairs = value;
    if (value instanceof Struct || (value instanceof String text && text.strip().startsWith("{"))) {
      pairs = Json.read((String) Json.TYPE.from(null).apply(value));
    }
    if (!(pairs instanceof Map<?, ?> map)) {
      return value;
    }
    Coercion text = Scalars.TEXT.from(null);
    StringJoiner form = new StringJoiner(",");
    map.forEach(
        (key, item) ->
            form.add(
                quoted(String.valueOf(key))
                    + "=>"
                    + quoted(item == null ? null : (String) text.apply(item))));
    return form.toString();
  }

  /**
   * With no schema, Debezium's bits are the base64 of a little-endian number, so only the column
   * can tell how many there are.
   */
  private static ValueType bits(int length) {
    Schema packed =
        SchemaBuilder.bytes()
            .name(ConnectType.BITS.schemaName())
            .parameter("length", Integer.toString(length))
            .build();
    return UnionValues.unwrapping(
        source -> {
          Coercion text = Scalars.TEXT.from(DebeziumJson.of(source) == null ? source : packed);
          return value -> {
            if (value instanceof Boolean bit) {
              return bit ? "1" : "0";
            }
            boolean isDigits = value instanceof String digits && BINARY.matcher(digits).matches();
            return isDigits ? value : text.apply(value);
          };
        });
  }

  /**
   * Debezium sends a type that it does not know as the bytes of its text, which are base64 if there
   * is no schema. This suits only a type whose own text is never valid base64.
   */
  private static ValueType unknownToDebezium(ValueType type) {
    return source -> {
      Coercion coercion = type.from(source);
      if (DebeziumJson.of(source) == null) {
        return coercion;
      }
      return value ->
          coercion.apply(
              value instanceof String text && BASE64.matcher(text).matches()
                  ? Scalars.toBytes(text)
                  : value);
    };
  }

  private static Coercion byteLimit(int limit) {
    return text -> {
      if (((String) text).getBytes(UTF_8).length > limit) {
        throw new BadRecordException("the text is longer than " + limit + " bytes");
      }
      return text;
    };
  }

  private static String quoted(@Nullable String text) {
    return text == null ? "NULL" : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
