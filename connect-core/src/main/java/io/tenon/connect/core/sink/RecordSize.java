package io.tenon.connect.core.sink;

import io.tenon.connect.core.value.Json;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the heap that a buffered record holds. Connect keeps the record's serialized bytes
 * beside its value, for the dead-letter queue, so text and binary data count twice.
 */
final class RecordSize {
  private static final int RECORD = 400;
  private static final int FIELD = 40;
  private static final int MAP_ENTRY = 80;
  private static final int OBJECT = 40;

  private RecordSize() {}

  static long estimate(SinkRecord record) {
    long bytes = RECORD + of(record.key(), 0) + of(record.value(), 0);
    for (Header header : record.headers()) {
      bytes += 2 * MAP_ENTRY + of(header.key(), 0) + of(header.value(), 0);
    }
    return bytes;
  }

  private static long of(@Nullable Object value, int depth) {
    if (value instanceof String text) {
      return OBJECT + 2L * text.length();
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      return 0;
    } else if (value instanceof byte[] bytes) {
      return OBJECT + 2L * bytes.length;
    } else if (value instanceof ByteBuffer buffer) {
      return OBJECT + 2L * buffer.remaining();
    }
    return depth > Json.MAX_DEPTH ? OBJECT : OBJECT + ofMembers(value, depth + 1);
  }

  private static long ofMembers(Object value, int depth) {
    long bytes = 0;
    if (value instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        bytes += FIELD + of(struct.get(field), depth);
      }
    } else if (value instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        bytes += MAP_ENTRY + of(entry.getValue(), depth);
      }
    } else if (value instanceof Collection<?> elements) {
      for (Object element : elements) {
        bytes += FIELD + of(element, depth);
      }
    }
    return bytes;
  }
}
