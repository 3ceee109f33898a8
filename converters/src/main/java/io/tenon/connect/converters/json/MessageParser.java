package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonParser;
import io.tenon.connect.core.failure.BadRecordException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads one object after another with the same parser, since making one takes a fifth of the time
 * of a small message. Any other message, and any that fails, gets a parser of its own. For one
 * thread.
 */
final class MessageParser {
  /** A parser remembers the names that it has met, so it is replaced after this many bytes. */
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

  /** Null unless the message is exactly one good value. */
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

  /** Ends where the message does. */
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
