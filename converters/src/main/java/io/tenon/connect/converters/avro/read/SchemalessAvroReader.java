package io.tenon.connect.converters.avro.read;

import io.tenon.connect.converters.avro.schema.SchemalessAvro;
import io.tenon.connect.core.failure.BadRecordException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes a schemaless value from the record that {@link SchemalessAvro} defines. */
final class SchemalessAvroReader {
  /** The reader of each field of the record, in order. */
  private static final List<AvroValueReader> READERS =
      List.of(
          AvroInput::readBoolean,
          AvroInput::readBytes,
          in -> in.decoder().readDouble(),
          in -> in.decoder().readFloat(),
          AvroInput::readInt,
          in -> in.decoder().readLong(),
          AvroInput::readString,
          CollectionReaders.array(SchemalessAvroReader::read),
          CollectionReaders.map(SchemalessAvroReader::read, SchemalessAvroReader::read));

  private SchemalessAvroReader() {}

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
}
