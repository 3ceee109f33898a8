package io.tenon.connect.converters.avro;

import io.tenon.connect.converters.data.Nesting;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.scalar.Kind;
import io.tenon.connect.core.scalar.Wire;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Scalars;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** Data with no schema, in Confluent's record of one optional field for each kind of value. */
final class Anything {
  private static final String NAME = Marks.NAMESPACE + ".Anything";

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
          .record(Marks.ENTRY)
          .namespace(Marks.NAMESPACE)
          .fields()
          .name(Marks.KEY)
          .type(NAME)
          .noDefault()
          .name(Marks.VALUE)
          .type(NAME)
          .noDefault()
          .endRecord()
          .endRecord();

  /** The kind that each field holds. */
  private static final List<Kind> KINDS =
      List.of(
          Kind.BOOLEAN,
          Kind.BYTES,
          Kind.FLOAT64,
          Kind.FLOAT32,
          Kind.INT32,
          Kind.INT64,
          Kind.STRING,
          Kind.ARRAY,
          Kind.MAP);

  private static final List<ValueReader> READERS =
      List.of(
          AvroInput::readBoolean,
          AvroInput::readBytes,
          in -> in.decoder().readDouble(),
          in -> in.decoder().readFloat(),
          AvroInput::readInt,
          in -> in.decoder().readLong(),
          AvroInput::readString,
          CollectionReaders.array(Anything::read),
          CollectionReaders.map(Anything::read, Anything::read));

  private static final Coercion TEXT = Scalars.TEXT.from(null);

  private Anything() {}

  static boolean is(org.apache.avro.Schema avro) {
    return avro.getFullName().equals(NAME)
        && SchemaNormalization.toParsingForm(avro)
            .equals(SchemaNormalization.toParsingForm(SCHEMA));
  }

  static @Nullable Object read(AvroInput in) throws IOException {
    Object value = null;
    for (ValueReader reader : READERS) {
      if (in.readIndex(2, "union") == 1) {
        if (value != null) {
          throw new BadRecordException("a value with no schema is of two kinds at once");
        }
        value = reader.read(in);
      }
    }
    return value;
  }

  static void write(Encoder out, @Nullable Object value, Nesting nesting) throws IOException {
    Kind kind = value == null ? null : kindOf(value);
    for (Kind field : KINDS) {
      out.writeIndex(field == kind ? 1 : 0);
      if (value != null && field == kind) {
        writePresent(out, field, value, nesting);
      }
    }
  }

  /** The record has no field for a decimal or a time. As text they keep all of their digits. */
  private static Kind kindOf(Object value) {
    Kind kind = Kind.ofValue(value);
    if (kind == null || kind == Kind.STRUCT) {
      throw new BadRecordException(
          "a " + value.getClass().getSimpleName() + " needs a schema to be written as Avro");
    }
    return switch (kind) {
      case INT8, INT16 -> Kind.INT32;
      case DECIMAL, TIMESTAMP -> Kind.STRING;
      default -> kind;
    };
  }

  private static void writePresent(Encoder out, Kind kind, Object value, Nesting nesting)
      throws IOException {
    switch (kind) {
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case BYTES -> out.writeBytes(Wire.bytes(value));
      case FLOAT64 -> out.writeDouble((Double) value);
      case FLOAT32 -> out.writeFloat((Float) value);
      case INT32, INT64 -> out.writeLong(((Number) value).longValue());
      case STRING -> out.writeString((String) TEXT.apply(value));
      default -> writeMembers(out, value, nesting);
    }
  }

  private static void writeMembers(Encoder out, Object value, Nesting nesting) throws IOException {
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
