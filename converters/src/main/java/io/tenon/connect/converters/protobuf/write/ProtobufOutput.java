package io.tenon.connect.converters.protobuf.write;

import com.google.protobuf.CodedOutputStream;
import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.converters.data.MessageBuffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * One message that is being encoded. A nested message follows its length, so each level of nesting
 * has a buffer of its own. After a failure, the output cannot be used again.
 */
final class ProtobufOutput {
  private final List<Level> levels = new ArrayList<>(List.of(Level.create()));
  private final DepthLimit nesting = new DepthLimit("the value");
  private int depth;

  private record Level(MessageBuffer buffer, CodedOutputStream coded) {
    static Level create() {
      MessageBuffer buffer = new MessageBuffer();
      return new Level(buffer, CodedOutputStream.newInstance(buffer, 512));
    }

    byte[] finish() throws IOException {
      coded.flush();
      byte[] bytes = buffer.finish();
      buffer.start(new byte[0]);
      return bytes;
    }
  }

  CodedOutputStream coded() {
    return levels.get(depth).coded;
  }

  /** Writes a length, and then whatever the writer makes of the value. */
  void writeDelimited(ProtobufValueWriter writer, Object value) throws IOException {
    nesting.enter();
    if (++depth == levels.size()) {
      levels.add(Level.create());
    }
    writer.write(this, value);
    byte[] body = levels.get(depth--).finish();
    nesting.leave();
    coded().writeByteArrayNoTag(body);
  }

  byte[] writeMessage(byte[] prefix, ProtobufValueWriter writer, Object value) throws IOException {
    nesting.enter();
    coded().writeRawBytes(prefix);
    writer.write(this, value);
    nesting.leave();
    return levels.get(0).finish();
  }
}
