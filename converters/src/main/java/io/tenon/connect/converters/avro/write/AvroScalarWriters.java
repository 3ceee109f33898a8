package io.tenon.connect.converters.avro.write;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.WireValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.avro.Schema.Type;
import org.apache.kafka.connect.data.Schema;

/** Encodes a scalar. */
@SuppressWarnings("BadImport") // Type is Avro's, and Schema.Type is Connect's.
final class AvroScalarWriters {
  private AvroScalarWriters() {}

  static AvroValueWriter of(Schema schema, org.apache.avro.Schema avro) {
    return switch (ConnectType.javaTypeOf(schema)) {
      case BOOLEAN -> (out, value) -> out.writeBoolean((Boolean) value);
      case INT8 -> (out, value) -> out.writeInt((Byte) value);
      case INT16 -> (out, value) -> out.writeInt((Short) value);
      case INT32 -> (out, value) -> out.writeInt((Integer) value);
      case INT64 -> (out, value) -> out.writeLong((Long) value);
      case FLOAT32 -> (out, value) -> out.writeFloat((Float) value);
      case FLOAT64 -> (out, value) -> out.writeDouble((Double) value);
      case DATE -> (out, value) -> out.writeInt(WireValues.days(value));
      case TIME -> (out, value) -> out.writeInt(WireValues.millisOfDay(value));
      case TIMESTAMP -> (out, value) -> out.writeLong(WireValues.millis(value));
      case STRING ->
          avro.getType() == Type.ENUM
              ? symbol(avro)
              : (out, value) -> out.writeBytes(WireValues.utf8((String) value));
      default -> bytes(schema, avro, avro.getType() != Type.FIXED);
    };
  }

  /** Writes bytes or a decimal, with or without a length prefix. */
  static AvroValueWriter bytes(Schema schema, org.apache.avro.Schema avro, boolean withLength) {
    Coercion decimal =
        ConnectType.javaTypeOf(schema) == ConnectType.DECIMAL
            ? WireValues.exactDecimal(schema)
            : null;
    int size = avro.getType() == Type.FIXED ? avro.getFixedSize() : -1;
    return (out, value) -> {
      byte[] bytes =
          decimal == null
              ? WireValues.bytes(value)
              : widened(((BigDecimal) decimal.apply((BigDecimal) value)).unscaledValue(), size);
      if (size >= 0 && bytes.length != size) {
        throw new BadRecordException("expected " + size + " bytes, found " + bytes.length);
      } else if (withLength) {
        out.writeBytes(bytes);
      } else {
        out.writeFixed(bytes);
      }
    };
  }

  private static byte[] widened(BigInteger number, int size) {
    byte[] bytes = number.toByteArray();
    if (bytes.length >= size) {
      return bytes;
    }
    byte[] wide = new byte[size];
    Arrays.fill(wide, (byte) (number.signum() < 0 ? -1 : 0));
    System.arraycopy(bytes, 0, wide, size - bytes.length, bytes.length);
    return wide;
  }

  private static AvroValueWriter symbol(org.apache.avro.Schema avro) {
    return (out, value) -> {
      if (!avro.hasEnumSymbol((String) value)) {
        throw new BadRecordException("the text is no symbol of the enum " + avro.getFullName());
      }
      out.writeEnum(avro.getEnumOrdinal((String) value));
    };
  }
}
