package io.tenon.connect.core.record;

import io.tenon.connect.core.value.Json;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the bytes of heap that a value or a buffered record holds. The worker also keeps the
 * consumed bytes for the dead-letter queue. It does not expose them, so their size is estimated
 * from the values.
 */
public final class RecordSize {
  /** The overhead of the worker's objects around the consumed bytes. */
  private static final int WORKER_RECORD = 300;

  /**
   * The overhead of the sink's own objects around the values, while they are buffered and written.
   */
  private static final long BUFFERED_RECORD = 160;

  private static final long OBJECT = 48;
  private static final int FIELD_IN_SCHEMA = 80;

  private final SchemaPlans<Long> schemaSizes = new SchemaPlans<>(schema -> ofSchema(schema, 0));

  public static long ofBuffered(byte[] packed, Object[] references) {
    long bytes = BUFFERED_RECORD + packed.length;
    for (Object value : references) {
      bytes += of(value);
    }
    return bytes;
  }

  /**
   * Estimates what the worker keeps for the dead-letter queue, from the size of the buffered
   * record.
   */
  public static long ofConsumed(SinkRecord record, long bufferedBytes) {
    return WORKER_RECORD + bufferedBytes - BUFFERED_RECORD + ofHeaders(record);
  }

  private static long ofHeaders(SinkRecord record) {
    long bytes = 0;
    if (!record.headers().isEmpty()) {
      for (Header header : record.headers()) {
        bytes += OBJECT + of(header.key()) + of(header.value());
      }
    }
    return bytes;
  }

  /** Estimates a record that is kept whole, together with its consumed bytes. */
  public long ofRecord(SinkRecord record) {
    return WORKER_RECORD + ofHeaders(record) + 2 * (of(record.key()) + ofWhole(record.value()));
  }

  /**
   * Estimates a value that is kept as it was consumed. That includes its schema, which can be most
   * of a change event's JSON.
   */
  public long ofWhole(@Nullable Object value) {
    return of(value) + (value instanceof Struct struct ? schemaSizes.get(struct.schema()) : 0);
  }

  public static long of(@Nullable Object value) {
    return of(value, 0);
  }

  private static long of(@Nullable Object value, int depth) {
    if (value == null) {
      return 0;
    } else if (value instanceof String text) {
      return OBJECT + text.length();
    } else if (value instanceof byte[] bytes) {
      return OBJECT + bytes.length;
    } else if (value instanceof ByteBuffer buffer) {
      return OBJECT + buffer.remaining();
    }
    return depth > Json.MAX_DEPTH ? OBJECT : OBJECT / 2 + ofMembers(value, depth + 1);
  }

  private static long ofMembers(Object value, int depth) {
    long bytes = 0;
    if (value instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        bytes += of(struct.get(field), depth);
      }
    } else if (value instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        bytes += of(entry.getKey(), depth) + of(entry.getValue(), depth);
      }
    } else if (value instanceof Collection<?> elements) {
      for (Object element : elements) {
        bytes += Integer.BYTES + of(element, depth);
      }
    }
    return bytes;
  }

  /** Counts only the first few levels, because a schema may refer to itself. */
  private static long ofSchema(Schema schema, int depth) {
    if (schema.type() != Schema.Type.STRUCT || depth > 2) {
      return 0;
    }
    return schema.fields().stream()
        .mapToLong(field -> FIELD_IN_SCHEMA + ofSchema(field.schema(), depth + 1))
        .sum();
  }
}
