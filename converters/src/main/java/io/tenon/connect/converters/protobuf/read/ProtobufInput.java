package io.tenon.connect.converters.protobuf.read;

import com.google.protobuf.CodedInputStream;
import io.tenon.connect.converters.data.AllocationLimit;
import io.tenon.connect.converters.data.DepthLimit;

/** One message that is being decoded, with the limits on what it may allocate. */
final class ProtobufInput {
  final CodedInputStream coded;
  final AllocationLimit allocations = new AllocationLimit();
  final DepthLimit nesting = new DepthLimit("the value");

  /** Whether a field that holds one message has come twice, so that the two must be merged. */
  boolean needsMerge;

  ProtobufInput(byte[] message, int from) {
    coded = CodedInputStream.newInstance(message, from, message.length - from);
    allocations.start(message.length);
  }
}
