package io.tenon.connect.core.version;

import io.tenon.connect.core.store.VersionStore;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/**
 * The part of a partition whose entries may have been removed from a table's {@link ReplayLog}. The
 * log can no longer tell whether a record of that part has been replayed.
 *
 * @param end the first offset after the part
 * @param time when entries were last removed. A record with a later timestamp belongs to a topic
 *     that has been created anew
 * @param revision rises each time that the range is stored
 */
public record PrunedRange(TopicPartition partition, long end, long time, long revision) {

  /** The stored form. Renaming a field changes it. */
  private record Stored(String topic, int partition, long end, long time) {}

  public static Map<TopicPartition, PrunedRange> byPartition(List<VersionStore.Entry> entries) {
    return entries.stream()
        .map(PrunedRange::of)
        .collect(Collectors.toMap(PrunedRange::partition, range -> range));
  }

  private static PrunedRange of(VersionStore.Entry entry) {
    Stored stored = StoredJson.read(entry.state(), Stored.class);
    return new PrunedRange(
        new TopicPartition(stored.topic, stored.partition),
        stored.end,
        stored.time,
        entry.revision());
  }

  public VersionStore.Entry toEntry() {
    return new VersionStore.Entry(
        StoredJson.idOf(partition.toString()),
        revision,
        StoredJson.write(new Stored(partition.topic(), partition.partition(), end, time)));
  }

  public boolean covers(long offset, long timestamp) {
    return offset < end && timestamp <= time;
  }
}
