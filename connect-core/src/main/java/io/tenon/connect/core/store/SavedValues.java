package io.tenon.connect.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The stored form of a deleted row's large values: for each value its name in UTF-8 and then its
 * bytes, both after a length of four bytes. Each store chooses the names and encodes the values.
 */
public final class SavedValues {
  private SavedValues() {}

  public static byte[] write(Map<String, byte[]> values) {
    List<byte[]> parts = new ArrayList<>();
    values.forEach((name, value) -> Collections.addAll(parts, name.getBytes(UTF_8), value));
    ByteBuffer out =
        ByteBuffer.allocate(parts.stream().mapToInt(part -> Integer.BYTES + part.length).sum());
    parts.forEach(part -> out.putInt(part.length).put(part));
    return out.array();
  }

  public static Map<String, byte[]> read(byte[] stored) {
    Map<String, byte[]> values = new HashMap<>();
    for (ByteBuffer in = ByteBuffer.wrap(stored); in.hasRemaining(); ) {
      values.put(new String(next(in), UTF_8), next(in));
    }
    return values;
  }

  private static byte[] next(ByteBuffer in) {
    byte[] part = new byte[in.getInt()];
    in.get(part);
    return part;
  }
}
