package io.tenon.connect.transforms.sql;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Nested;
import io.tenon.connect.core.value.Scalars;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Spells a value so that two spellings are the same just when the values are equal. */
final class Identity {
  private static final Coercion TEXT = Scalars.TEXT.from(null);

  private Identity() {}

  static String of(@Nullable Object value, Type type, Input input) {
    input.work(RecordSize.of(value));
    return spell(Nested.apply(Untyped.from(type), value), 0);
  }

  private static String spell(@Nullable Object value, int depth) {
    if (depth > Json.MAX_DEPTH) {
      throw new BadRecordException("the value is nested more than " + Json.MAX_DEPTH + " deep");
    } else if (value instanceof Struct struct) {
      return spell(Untyped.from(Type.of(struct.schema())).apply(struct), depth + 1);
    } else if (value instanceof List<?> list) {
      return list.stream()
          .map(element -> spell(element, depth + 1))
          .collect(joining(",", "[", "]"));
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> spell(entry.getKey(), depth + 1) + ":" + spell(entry.getValue(), depth + 1))
          .sorted()
          .collect(joining(",", "{", "}"));
    } else if (value instanceof Number && Numerics.parse(value) instanceof BigDecimal number) {
      return number.stripTrailingZeros().toPlainString();
    } else if (value instanceof byte[] || value instanceof ByteBuffer) {
      return "x" + HexFormat.of().formatHex(Scalars.toBytes(value));
    } else if (value instanceof String text) {
      return text.length() + "'" + text;
    }
    return value == null ? "null" : (String) TEXT.apply(value);
  }
}
