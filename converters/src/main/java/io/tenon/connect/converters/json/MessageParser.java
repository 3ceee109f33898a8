package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonParser;
import io.tenon.connect.core.failure.BadRecordException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reuses one Jackson parser for consecutive messages, because creating a parser takes a fifth of
 * the time needed for a small message. A message that is not an object, or that fails, is read by a
 * new parser. Not thread-safe.
 */
final class MessageParser {
  /** A parser caches every field name that it sees, so it is replaced after this many bytes. */
  private static final int BYTES_FOR_EACH_PARSER = 1 << 20;

  private final Feed feed = new Feed();
  private @Nullable JsonParser reusable;
  private long fed;

  @Nullable Object read(byte[] message, int from, int to, JsonValueReader reader) {
    Object value =
        to > from && message[from] == '{' && message[to - 1] == '}'
            ? tryRead(message, from, to, reader)
            : null;
    return value != null ? value : JsonText.read(JsonText.VALUES, message, from, to, reader);
  }

  /** Returns null unless the message is exactly one valid value. */
  private @Nullable Object tryRead(byte[] message, int from, int to, JsonValueReader reader) {
    JsonParser in = reusable;
    reusable = null;
    feed.start(message, from, to);
    fed = (in == null ? 0 : fed) + to - from;
    try {
      in = in == null ? JsonText.VALUES.createParser(feed) : in;
      in.nextToken();
      Object value = reader.read(in);
      if (in.currentLocation().getByteOffset() != fed) {
        return null;
      }
      reusable = fed < BYTES_FOR_EACH_PARSER ? in : null;
      return value;
    } catch (IOException | BadRecordException e) {
      return null;
    }
  }

  /** The parser's input, which reports its end at the end of each message. */
  private static final class Feed extends ByteArrayInputStream {
    Feed() {
      super(new byte[0]);
    }

    void start(byte[] message, int from, int to) {
      buf = message;
      pos = from;
      count = to;
    }
  }
}
