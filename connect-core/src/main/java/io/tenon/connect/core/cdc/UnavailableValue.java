package io.tenon.connect.core.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Recognises the marker that Debezium sends in place of a large value that an update left
 * unchanged.
 */
public final class UnavailableValue {
  /** The error message for a step that needs the value which the marker replaces. */
  public static final String PROBLEM =
      "the source left the value out as unchanged; set REPLICA IDENTITY FULL on the source table";

  private static final String TEXT = "__debezium_unavailable_value";
  private static final byte[] BYTES = TEXT.getBytes(UTF_8);
  private static final String BASE64 = Base64.getEncoder().encodeToString(BYTES);
  private static final String AS_JSON_MAP = "{\"" + TEXT + "\":\"" + TEXT + "\"}";
  private static final String AS_UUID = UUID.nameUUIDFromBytes(BYTES).toString();

  private UnavailableValue() {}

  /** Debezium converts the marker to the column's type, so it has several forms. */
  public static boolean is(Object value) {
    if (value instanceof String text) {
      return text.equals(TEXT) || text.equals(BASE64) || text.equals(AS_JSON_MAP);
    } else if (value instanceof Number || value instanceof Boolean) {
      return false;
    } else if (value instanceof byte[] bytes) {
      return Arrays.equals(bytes, BYTES);
    } else if (value instanceof ByteBuffer buffer) {
      return buffer.equals(ByteBuffer.wrap(BYTES));
    } else if (value instanceof Map<?, ?> map) {
      return map.size() == 1 && TEXT.equals(map.get(TEXT));
    }
    return value instanceof List<?> list && isArrayMarker(list);
  }

  /** The error for a change that finds no earlier row to take these columns from. */
  public static BadRecordException noEarlierRow(String table, Stream<String> columns) {
    return new BadRecordException(
        "the source left "
            + columns.map(Names::quote).collect(joining(", "))
            + " out as unchanged, and "
            + table
            + " has no row of this key to keep the value from; set REPLICA IDENTITY FULL on the"
            + " source table");
  }

  private static boolean isArrayMarker(List<?> list) {
    if (list.size() == 1) {
      Object only = list.get(0);
      return only != null && !(only instanceof List) && (is(only) || AS_UUID.equals(only));
    }
    return list.size() == BYTES.length
        && IntStream.range(0, BYTES.length)
            .allMatch(i -> list.get(i) instanceof Number code && code.longValue() == BYTES[i]);
  }
}
