package io.tenon.connect.converters.avro.read;

import io.tenon.connect.converters.data.AllocationLimit;
import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.WireValues;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Wraps Avro's decoder for one message at a time. Each length in the message is checked against the
 * remaining bytes before anything is allocated.
 */
final class AvroInput {
  final AllocationLimit allocations = new AllocationLimit();
  final DepthLimit nesting = new DepthLimit("the value");
  private byte[] message = {};
  private BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(message, null);

  void start(byte[] bytes, int from) {
    message = bytes;
    decoder = DecoderFactory.get().binaryDecoder(bytes, from, bytes.length - from, decoder);
    allocations.start(bytes.length);
    nesting.reset();
  }

  BinaryDecoder decoder() {
    return decoder;
  }

  int remaining() throws IOException {
    return decoder.inputStream().available();
  }

  boolean readBoolean() throws IOException {
    int value = decoder.inputStream().read();
    if (value < 0) {
      throw new EOFException();
    } else if (value > 1) {
      throw new BadRecordException("a boolean's byte is neither 0 nor 1");
    }
    return value == 1;
  }

  /**
   * Reads a long and checks its range, because the decoder's {@code readInt} drops the high bits of
   * a fifth byte.
   */
  int readInt() throws IOException {
    long value = decoder.readLong();
    if (value != (int) value) {
      throw new BadRecordException("an int has more than 32 bits");
    }
    return (int) value;
  }

  int readIndex(int count, String of) throws IOException {
    long index = decoder.readLong();
    if (index < 0 || index >= count) {
      throw new BadRecordException("the " + of + " has nothing at index " + index);
    }
    return (int) index;
  }

  String readString() throws IOException {
    long length = decoder.readLong();
    return WireValues.text(message, skip(length), (int) length);
  }

  byte[] readBytes() throws IOException {
    return readFixed(decoder.readLong());
  }

  byte[] readFixed(long length) throws IOException {
    int from = skip(length);
    return Arrays.copyOfRange(message, from, from + (int) length);
  }

  /**
   * Returns the number of items in the next block of an array or a map, or 0 after the last block.
   */
  int readBlock() throws IOException {
    long count = decoder.readLong();
    if (count < 0) {
      // A negative count is followed by the block's size in bytes.
      checkLength(decoder.readLong());
      count = count == Long.MIN_VALUE ? Long.MAX_VALUE : -count;
    }
    allocations.spend(count);
    return (int) count;
  }

  /** Returns where the skipped bytes start. */
  private int skip(long length) throws IOException {
    int remaining = checkLength(length);
    decoder.skipFixed((int) length);
    return message.length - remaining;
  }

  /** Returns the number of remaining bytes, which must be at least {@code length}. */
  private int checkLength(long length) throws IOException {
    int remaining = remaining();
    if (length < 0 || length > remaining) {
      throw new BadRecordException(
          "the message claims a length of " + length + " with " + remaining + " bytes left");
    }
    return remaining;
  }
}
