package io.tenon.connect.converters.avro.write;

import java.io.IOException;
import org.apache.avro.io.Encoder;

/** Encodes one value. */
@FunctionalInterface
interface AvroValueWriter {
  void write(Encoder out, Object value) throws IOException;
}
