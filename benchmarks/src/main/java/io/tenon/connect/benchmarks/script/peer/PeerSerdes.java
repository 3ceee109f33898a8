package io.tenon.connect.benchmarks.script.peer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tenon.connect.benchmarks.workload.JsonSerdes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;
import org.jspecify.annotations.Nullable;

/** How the Kafka Streams jobs read their sources, pack their shuffles and state, and write. */
final class PeerSerdes {
  static final Serde<Long> JSON_LONG = JsonSerdes.of(Long.class);

  private static final int LONGEST_VALUE = 160;

  private PeerSerdes() {}

  /**
   * Reads a topic of JSON. The fields that the type lacks are skipped, and keys are left as text.
   */
  static <T> Consumed<String, T> json(Class<T> type) {
    return Consumed.with(Serdes.String(), JsonSerdes.of(type));
  }

  /** Returns a binary form of a small value. */
  static <T> Serde<T> packed(BiConsumer<T, ByteBuffer> write, Function<ByteBuffer, T> read) {
    return Serdes.serdeFrom(
        (topic, value) -> {
          if (value == null) {
            return null;
          }
          ByteBuffer bytes = ByteBuffer.allocate(LONGEST_VALUE);
          write.accept(value, bytes);
          return Arrays.copyOf(bytes.array(), bytes.position());
        },
        (topic, bytes) -> bytes == null ? null : read.apply(ByteBuffer.wrap(bytes)));
  }

  /** Writes a null, or a text of up to 127 bytes. */
  static ByteBuffer putText(ByteBuffer bytes, @Nullable String text) {
    if (text == null) {
      return bytes.put((byte) -1);
    }
    byte[] encoded = text.getBytes(UTF_8);
    return bytes.put((byte) encoded.length).put(encoded);
  }

  static String getText(ByteBuffer bytes) {
    return requireNonNull(getNullableText(bytes));
  }

  static @Nullable String getNullableText(ByteBuffer bytes) {
    int length = bytes.get();
    if (length < 0) {
      return null;
    }
    int start = bytes.position();
    bytes.position(start + length);
    return new String(bytes.array(), bytes.arrayOffset() + start, length, UTF_8);
  }

  /** Returns the keys that a script writes for windows of 10 seconds. */
  static <K> Serde<Windowed<K>> timeWindowed(Serde<K> key) {
    return new WindowedSerdes.TimeWindowedSerde<>(key, 10_000);
  }

  static Serde<Windowed<Long>> sessionWindowed() {
    return new WindowedSerdes.SessionWindowedSerde<>(JSON_LONG);
  }
}
