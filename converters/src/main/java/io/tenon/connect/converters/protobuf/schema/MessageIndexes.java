package io.tenon.connect.converters.protobuf.schema;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The path to a message type in its file, which follows the schema id in Confluent's wire format.
 * It is a count and then the indexes, as zigzag varints. A single zero stands for the first
 * message.
 */
public final class MessageIndexes {
  private static final List<Integer> FIRST = List.of(0);

  private MessageIndexes() {}

  public static List<Integer> read(CodedInputStream in) throws IOException {
    int count = in.readSInt32();
    if (count == 0) {
      return FIRST;
    } else if (count < 0 || count > Json.MAX_DEPTH) {
      throw new BadRecordException(
          "the schema id is not followed by message indexes; check that the topic is Protobuf");
    }
    List<Integer> indexes = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      indexes.add(in.readSInt32());
    }
    return indexes;
  }

  public static Descriptor find(FileDescriptor file, List<Integer> indexes) {
    Descriptor message = null;
    for (int index : indexes) {
      List<Descriptor> choices =
          message == null ? file.getMessageTypes() : message.getNestedTypes();
      if (index < 0 || index >= choices.size()) {
        throw new BadRecordException("the schema has no message at the indexes " + indexes);
      }
      message = choices.get(index);
    }
    return requireNonNull(message);
  }

  public static byte[] of(Descriptor message) {
    List<Integer> indexes = new ArrayList<>();
    for (Descriptor each = message; each != null; each = each.getContainingType()) {
      indexes.add(0, each.getIndex());
    }
    if (indexes.equals(FIRST)) {
      return new byte[1];
    }
    indexes.add(0, indexes.size());
    byte[] bytes =
        new byte[indexes.stream().mapToInt(CodedOutputStream::computeSInt32SizeNoTag).sum()];
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    try {
      for (int index : indexes) {
        out.writeSInt32NoTag(index);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes;
  }
}
