package io.tenon.connect.sql.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * How far a sender has come. It holds for the entries that the sender has sent before it.
 *
 * @param watermark its watermark, or -1 before its first record
 * @param isIdle whether its source partition has been read to its end, and is quiet
 * @param offsets for each source partition that feeds it, the offset before which every record has
 *     had its effect. It is null if that is not known, or if no step needs it
 */
public record SenderProgress(
    long watermark, boolean isIdle, @Nullable Map<TopicPartition, Long> offsets) {
  public static final SenderProgress NONE = new SenderProgress(-1, false, null);

  /** Returns the progress that all of these have made. */
  public static SenderProgress least(List<SenderProgress> all) {
    long watermark = Long.MAX_VALUE;
    boolean isIdle = true;
    Map<TopicPartition, Long> offsets =
        all.stream().allMatch(each -> each.offsets != null) ? new HashMap<>() : null;
    for (SenderProgress each : all) {
      watermark = Math.min(watermark, each.watermark);
      isIdle &= each.isIdle;
      if (offsets != null) {
        requireNonNull(each.offsets)
            .forEach((partition, offset) -> offsets.merge(partition, offset, Math::min));
      }
    }
    return new SenderProgress(watermark, isIdle, offsets);
  }

  public SenderProgress withWatermark(long other) {
    return new SenderProgress(other, isIdle, offsets);
  }

  /** Returns whether every record before these ends has had its effect. */
  boolean hasReached(Map<TopicPartition, Long> ends) {
    return offsets != null
        && offsets.entrySet().stream()
            .allMatch(each -> each.getValue() >= ends.getOrDefault(each.getKey(), 0L));
  }

  static SenderProgress read(BinaryInput in) {
    long watermark = in.readLong();
    boolean isIdle = in.readByte() != 0;
    int topics = in.readInt();
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (int i = 0; i < topics; i++) {
      String topic = new String(in.readSized(), UTF_8);
      for (int count = in.readInt(); count > 0; count--) {
        offsets.put(new TopicPartition(topic, in.readInt()), in.readLong());
      }
    }
    return new SenderProgress(watermark, isIdle, topics < 0 ? null : offsets);
  }

  void write(BinaryOutput out) {
    out.writeLong(watermark).writeByte(isIdle ? 1 : 0);
    if (offsets == null) {
      out.writeLong(-1);
      return;
    }
    Map<String, Map<Integer, Long>> byTopic = new TreeMap<>();
    offsets.forEach(
        (partition, offset) ->
            byTopic
                .computeIfAbsent(partition.topic(), absent -> new TreeMap<>())
                .put(partition.partition(), offset));
    out.writeLong(byTopic.size());
    byTopic.forEach(
        (topic, partitions) -> {
          out.writeSized(topic.getBytes(UTF_8)).writeLong(partitions.size());
          partitions.forEach((partition, offset) -> out.writeLong(partition).writeLong(offset));
        });
  }
}
