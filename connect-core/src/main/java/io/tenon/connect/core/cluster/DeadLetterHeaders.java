package io.tenon.connect.core.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.kafka.common.header.Headers;

/** The headers that Connect gives a sink's dead letters, for a plugin that writes its own. */
public final class DeadLetterHeaders {
  private static final String PREFIX = "__connect.errors.";

  private DeadLetterHeaders() {}

  /** Adds where the bad record was read. */
  public static void addPosition(
      Headers headers, String topic, int partition, long offset, long timestamp) {
    add(headers, "topic", topic);
    add(headers, "partition", partition);
    add(headers, "offset", offset);
    add(headers, "timestamp", timestamp);
  }

  public static void addCause(Headers headers, String connector, RuntimeException cause) {
    add(headers, "connector.name", connector);
    add(headers, "exception.message", String.valueOf(cause.getMessage()));
  }

  private static void add(Headers headers, String name, Object value) {
    headers.add(PREFIX + name, value.toString().getBytes(UTF_8));
  }
}
