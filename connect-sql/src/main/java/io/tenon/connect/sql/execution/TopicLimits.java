package io.tenon.connect.sql.execution;

import io.tenon.connect.sql.state.StateFormat;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * What a topic's brokers refuse. A refused record would abort its transaction at every restart, so
 * it is found beforehand, as a bad record.
 *
 * @param maxFutureMs how far a timestamp may be ahead of the clock
 */
public record TopicLimits(long maxRecordBytes, long maxFutureMs, long maxPastMs, boolean needsKey) {
  public static final TopicLimits NONE =
      new TopicLimits(StateFormat.MAX_RECORD_BYTES, Long.MAX_VALUE, Long.MAX_VALUE, false);

  /** The bytes of a batch of one record, beside its key, value and headers, at the most. */
  private static final int OVERHEAD = 100;

  /** Reads a topic's settings. */
  public static TopicLimits of(Map<String, String> settings) {
    boolean checksTime =
        !"LogAppendTime".equals(settings.get(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG));
    ToLongFunction<String> limit =
        name -> settings.get(name) == null ? Long.MAX_VALUE : Long.parseLong(settings.get(name));
    return new TopicLimits(
        Math.min(NONE.maxRecordBytes, limit.applyAsLong(TopicConfig.MAX_MESSAGE_BYTES_CONFIG)),
        checksTime
            ? limit.applyAsLong(TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG)
            : Long.MAX_VALUE,
        checksTime
            ? limit.applyAsLong(TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG)
            : Long.MAX_VALUE,
        settings
            .getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "")
            .contains(TopicConfig.CLEANUP_POLICY_COMPACT));
  }

  /**
   * Returns why the topic would refuse the record, or null. The record is {@code aheadMs} ahead of
   * the clock.
   */
  public @Nullable String refusal(
      byte @Nullable [] key, byte @Nullable [] value, Headers headers, long aheadMs) {
    long size = (long) OVERHEAD + length(key) + length(value);
    for (Header header : headers) {
      size += 3L * header.key().length() + length(header.value()) + Long.BYTES;
    }
    if (size > maxRecordBytes) {
      return "a record of " + size + " bytes, which is more than its max.message.bytes";
    } else if (!acceptsTime(aheadMs)) {
      return "a timestamp that is further from now than its message.timestamp."
          + (aheadMs > 0 ? "after" : "before")
          + ".max.ms";
    }
    return key == null && needsKey ? "a record with no key, since it is compacted" : null;
  }

  public boolean acceptsTime(long aheadMs) {
    return aheadMs <= maxFutureMs && -aheadMs <= maxPastMs;
  }

  private static int length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }
}
