package io.tenon.connect.converters.protobuf.read;

import java.io.IOException;

/** Reads the value that follows a field's tag. */
interface ProtobufValueReader {
  Object read(ProtobufInput in) throws IOException;
}
