package io.tenon.connect.converters.avro;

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
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** Data with no schema, in Confluent's record of one optional field for each kind of value. */
final class SchemalessAvro {
  private static final String NAME = SchemaProperties.NAMESPACE + ".Anything";

  static final org.apache.avro.Schema SCHEMA =
      org.apache.avro.SchemaBuilder.record(NAME)
          .fields()
          .optionalBoolean("boolean")
          .optionalBytes("bytes")
          .optionalDouble("double")
          .optionalFloat("float")
          .optionalInt("int")
          .optionalLong("long")
          .optionalString("string")
          .name("array")
          .type()
          .optional()
          .array()
          .items()
          .type(NAME)
          .name("map")
          .type()
          .optional()
          .array()
          .items()
          .record(SchemaProperties.ENTRY)
          .namespace(SchemaProperties.NAMESPACE)
          .fields()
          .name(SchemaProperties.KEY)
          .type(NAME)
          .noDefault()
          .name(SchemaProperties.VALUE)
          .type(NAME)
          .noDefault()
          .endRecord()
          .endRecord();

  /** The kind that each field holds. */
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

  private static final List<AvroValueReader> READERS =
      List.of(
          AvroInput::readBoolean,
          AvroInput::readBytes,
          in -> in.decoder().readDouble(),
          in -> in.decoder().readFloat(),
          AvroInput::readInt,
          in -> in.decoder().readLong(),
          AvroInput::readString,
          CollectionReaders.array(SchemalessAvro::read),
          CollectionReaders.map(SchemalessAvro::read, SchemalessAvro::read));

  private static final Coercion TEXT = Scalars.TEXT.from(null);

  private SchemalessAvro() {}

  static boolean is(org.apache.avro.Schema avro) {
    return avro.getFullName().equals(NAME)
        && SchemaNormalization.toParsingForm(avro)
            .equals(SchemaNormalization.toParsingForm(SCHEMA));
  }

  static @Nullable Object read(AvroInput in) throws IOException {
    Object value = null;
    for (AvroValueReader reader : READERS) {
      if (in.readIndex(2, "union") == 1) {
        if (value != null) {
          throw new BadRecordException("a value with no schema is of two kinds at once");
        }
        value = reader.read(in);
      }
    }
    return value;
  }

  static void write(Encoder out, @Nullable Object value, DepthLimit nesting) throws IOException {
    ConnectType kind = value == null ? null : kindOf(value);
    for (ConnectType field : KINDS) {
      out.writeIndex(field == kind ? 1 : 0);
      if (value != null && field == kind) {
        writePresent(out, field, value, nesting);
      }
    }
  }

  /** The record has no field for a decimal or a time. As text they keep all of their digits. */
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
