package io.tenon.connect.clickhouse.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.TypeMismatch;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.core.vector.FloatVector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Strings, and the types that records give as text. */
final class TextTypes {
  /**
   * Keeps bytes as they are, and coerces any other value to text. A sparse vector gets pgvector's
   * text, because its JSON depends on the converter.
   */
  private static final ValueType TEXT_OR_BYTES =
      source -> {
        Coercion text = Scalars.TEXT.from(source);
        Coercion sparse = FloatVector.TYPE.from(source);
        boolean plain = ConnectType.logicalOf(source) == null;
        boolean mayBeSparse =
            source != null
                && (ConnectType.of(source) == ConnectType.SPARSE_VECTOR
                    || DebeziumJson.of(source) != null);
        return value -> {
          if (mayBeSparse && FloatVector.isSparse(value) && Rows.names(value).size() == 2) {
            return ((FloatVector) sparse.apply(value)).sparseText();
          }
          return plain && (value instanceof byte[] || value instanceof ByteBuffer)
              ? Scalars.toBytes(value)
              : text.apply(value);
        };
      };

  static final ColumnType STRING =
      new ColumnType(TEXT_OR_BYTES, (value, out) -> out.lengthPrefixed(bytes(value)), "");

  static final ColumnType UUID =
      new ColumnType(
          Scalars.UUID,
          (value, out) -> {
            out.integer(((java.util.UUID) value).getMostSignificantBits(), Long.BYTES);
            out.integer(((java.util.UUID) value).getLeastSignificantBits(), Long.BYTES);
          },
          new java.util.UUID(0, 0));

  /** JSON is sent as text. */
  static final ColumnType JSON =
      new ColumnType(
          source -> {
            Coercion text = Json.TYPE.from(source);
            return value -> {
              if (!Rows.isRow(value instanceof String json ? Json.read(json) : value)) {
                throw TypeMismatch.expected("a JSON object", value);
              }
              return text.apply(value);
            };
          },
          (value, out) -> out.text((String) value),
          "{}",
          true);

  private TextTypes() {}

  /** A shorter value is padded with zero bytes, as the server pads it. */
  static ColumnType fixedString(int length) {
    ValueType padded =
        TEXT_OR_BYTES.then(
            value -> {
              byte[] bytes = bytes(value);
              if (bytes.length > length) {
                throw new BadRecordException("the value is longer than " + length + " bytes");
              }
              return Arrays.copyOf(bytes, length);
            });
    return new ColumnType(padded, (value, out) -> out.fixed((byte[]) value), new byte[length]);
  }

  /**
   * An enum takes a label or a label's number. The server prints each member as {@code 'label' =
   * 1}, with the lowest number first.
   */
  static ColumnType enumeration(List<String> members, int width) {
    Map<String, Long> numbers = new LinkedHashMap<>();
    for (String member : members) {
      int equals = member.lastIndexOf(" = ");
      numbers.put(
          ClickHouseSyntax.unquote(member.substring(0, equals)),
          Long.valueOf(member.substring(equals + 3)));
    }
    List<String> labels = List.copyOf(numbers.keySet());
    Map<String, Long> byDigits =
        numbers.values().stream().collect(Collectors.toMap(String::valueOf, number -> number));
    ValueType values =
        source -> {
          Coercion toText = Scalars.TEXT.from(source);
          return value -> {
            String text =
                (String)
                    toText.apply(
                        value instanceof Double
                            ? Numbers.toDecimal(value).stripTrailingZeros()
                            : value);
            Long number =
                value instanceof Number && byDigits.containsKey(text)
                    ? byDigits.get(text)
                    : numbers.get(text);
            return number == null ? matchLoosely(text.strip(), labels, numbers, byDigits) : number;
          };
        };
    return new ColumnType(
        values,
        (value, out) -> out.integer((Long) value, width),
        numbers.values().iterator().next());
  }

  private static Long matchLoosely(
      String text, List<String> labels, Map<String, Long> numbers, Map<String, Long> byDigits) {
    int index = Names.indexOf(text, labels, BadRecordException::new);
    Long number = index < 0 ? byDigits.get(text) : numbers.get(labels.get(index));
    if (number == null) {
      throw new BadRecordException(
          "the value is not among the enum's " + labels.size() + " labels");
    }
    return number;
  }

  private static byte[] bytes(Object value) {
    return value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
  }
}
