package io.tenon.connect.converters.protobuf.write;

import java.io.IOException;

/** Writes one value to a message. */
interface ProtobufValueWriter {
  void write(ProtobufOutput out, Object value) throws IOException;
}
