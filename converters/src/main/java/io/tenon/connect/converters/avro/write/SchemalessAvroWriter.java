package io.tenon.connect.converters.avro.write;

import io.tenon.connect.converters.avro.schema.SchemalessAvro;
import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.WireValues;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** Encodes a schemaless value as the record that {@link SchemalessAvro} defines. */
final class SchemalessAvroWriter {
  /** The type of each field of the record, in order. */
  private static final List<ConnectType> KINDS =
      List.of(
          ConnectType.BOOLEAN,
          ConnectType.BYTES,
          ConnectType.FLOAT64,
          ConnectType.FLOAT32,
          ConnectType.INT32,
          ConnectType.INT64,
          ConnectType.STRING,
          ConnectType.ARRAY,
          ConnectType.MAP);

  private static final Coercion TEXT = Scalars.TEXT.from(null);

  private SchemalessAvroWriter() {}

  static void write(Encoder out, @Nullable Object value, DepthLimit nesting) throws IOException {
    ConnectType kind = value == null ? null : kindOf(value);
    for (ConnectType field : KINDS) {
      out.writeIndex(field == kind ? 1 : 0);
      if (value != null && field == kind) {
        writePresent(out, field, value, nesting);
      }
    }
  }

  /**
   * The record has no field for a decimal or a time, so they are written as text, which loses no
   * digits.
   */
  private static ConnectType kindOf(Object value) {
    ConnectType kind = ConnectType.ofValue(value);
    if (kind == null || kind == ConnectType.STRUCT) {
      throw new BadRecordException(
          "a " + value.getClass().getSimpleName() + " needs a schema to be written as Avro");
    }
    return switch (kind) {
      case INT8, INT16 -> ConnectType.INT32;
      case DECIMAL, TIMESTAMP -> ConnectType.STRING;
      default -> kind;
    };
  }

  private static void writePresent(Encoder out, ConnectType kind, Object value, DepthLimit nesting)
      throws IOException {
    switch (kind) {
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case BYTES -> out.writeBytes(WireValues.bytes(value));
      case FLOAT64 -> out.writeDouble((Double) value);
      case FLOAT32 -> out.writeFloat((Float) value);
      case INT32, INT64 -> out.writeLong(((Number) value).longValue());
      case STRING -> out.writeString((String) TEXT.apply(value));
      default -> writeMembers(out, value, nesting);
    }
  }

  private static void writeMembers(Encoder out, Object value, DepthLimit nesting)
      throws IOException {
    nesting.enter();
    if (value instanceof Map<?, ?> map) {
      out.setItemCount(map.size());
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        write(out, entry.getKey(), nesting);
        write(out, entry.getValue(), nesting);
      }
    } else {
      out.setItemCount(((Collection<?>) value).size());
      for (Object element : (Collection<?>) value) {
        write(out, element, nesting);
      }
    }
    out.writeArrayEnd();
    nesting.leave();
  }
}
