package io.tenon.connect.core.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * One half of an update that has changed a row's primary key. Debezium sends such an update as a
 * delete of the old key and a create of the new key. The two have the same {@code source}, and each
 * names the other's key in a header.
 *
 * @param id the same for both halves, and for a half that Debezium sends again. It is stored
 * @param deletes whether this is the delete of the old key
 * @param hasPlaceholder whether this is a create that leaves a value out as unchanged
 * @param otherKey the fields of the other half's key, in the order and the Java types of this
 *     half's key. It is empty if the header does not give them beyond doubt
 */
public record KeyChange(String id, boolean deletes, boolean hasPlaceholder, List<Object> otherKey) {
  private static final String OLD_KEY = "__debezium.oldkey";
  private static final String NEW_KEY = "__debezium.newkey";
  private static final Pattern ADJACENT_DELIMITERS = Pattern.compile("[\",:{}\\[\\]]{2}");
  private static final Pattern ESCAPED = Pattern.compile("(?:[^\"\\\\]|\\\\[\"\\\\])*+");
  private static final Pattern BASE64 =
      Pattern.compile("(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?");

  /** Returns null unless the record is a change event with one of the two headers. */
  public static @Nullable KeyChange of(SinkRecord record) {
    if (record.headers().isEmpty()) {
      return null;
    }
    Header newKey = record.headers().lastWithName(NEW_KEY);
    Header other = newKey == null ? record.headers().lastWithName(OLD_KEY) : newKey;
    Object event = other == null ? null : parsed(record.value());
    Object source = Envelope.source(event);
    boolean deletes = newKey != null;
    if (other == null
        || source == null
        || Envelope.operationOf(event) != (deletes ? Operation.DELETE : Operation.CREATE)) {
      return null;
    }
    Object after = Rows.get(event, Envelope.AFTER);
    return new KeyChange(
        idOf(record.originalTopic(), source),
        deletes,
        Rows.names(after).stream()
            .map(name -> Rows.get(after, name))
            .anyMatch(value -> value != null && UnavailableValue.is(value)),
        keyLike(record.key(), other.value()));
  }

  /** For a record whose key a stage has changed, so that the header no longer applies. */
  public KeyChange withoutOtherKey() {
    return new KeyChange(id, deletes, hasPlaceholder, List.of());
  }

  private static @Nullable Object parsed(@Nullable Object value) {
    try {
      return value instanceof String text ? Json.readMessage(text) : value;
    } catch (BadRecordException notJson) {
      return null;
    }
  }

  /** The rest of {@code source} is left out if possible, since a redelivery can change it. */
  private static String idOf(String topic, Object source) {
    Number position =
        (Rows.get(source, "txId") == null && Rows.get(source, "row") == null)
            ? null
            : LogPosition.of(source);
    String place =
        position == null
            ? HexFormat.of().formatHex(Keys.encode(null, source))
            : position + " " + Rows.get(source, "txId") + " " + Rows.get(source, "row");
    return UUID.nameUUIDFromBytes((topic + " " + place).getBytes(UTF_8)).toString();
  }

  private static List<Object> keyLike(@Nullable Object own, @Nullable Object header) {
    List<String> names = Rows.names(own);
    List<Object> key =
        names.stream()
            .flatMap(
                name -> Stream.ofNullable(valueLike(Rows.get(own, name), fieldOf(header, name))))
            .toList();
    return (key.size() == names.size() && key.size() == Rows.names(header).size())
        ? key
        : List.of();
  }

  /**
   * Kafka's default header converter guesses types from text. It narrows whole numbers, reads some
   * strings as times, and may round a fraction to a float.
   */
  private static @Nullable Object valueLike(@Nullable Object own, @Nullable Object given) {
    if (own == null || given == null) {
      return null;
    } else if (Numbers.isWhole(given) && !(given instanceof BigInteger)) {
      return numberLike(own, ((Number) given).longValue());
    }
    if ((own instanceof byte[] || own instanceof ByteBuffer) && given instanceof String text) {
      return BASE64.matcher(text).matches() ? Base64.getDecoder().decode(text) : null;
    }
    boolean plain = own instanceof String || own instanceof Boolean;
    return plain && own.getClass() == given.getClass() ? given : null;
  }

  private static @Nullable Object numberLike(Object own, long number) {
    if (own instanceof Long) {
      return number;
    } else if (own instanceof Integer) {
      return (int) number;
    } else if (own instanceof Short) {
      return (short) number;
    }
    return own instanceof BigDecimal decimal && decimal.scale() == 0
        ? BigDecimal.valueOf(number)
        : null;
  }

  /**
   * That converter escapes quotes and backslashes in a string, and does not undo that on reading.
   * It also drops any spaces that stand alone between two of its delimiters.
   */
  private static @Nullable Object fieldOf(@Nullable Object header, String name) {
    Object value = Rows.get(header, name);
    if (!(header instanceof Map && value instanceof String text)) {
      return value;
    } else if (ADJACENT_DELIMITERS.matcher('"' + text + '"').find()) {
      return null;
    }
    return ESCAPED.matcher(text).matches() ? text.replaceAll("\\\\(.)", "$1") : text;
  }
}
