package io.tenon.connect.core.sink;

import io.tenon.connect.core.table.AppendStore;
import io.tenon.connect.core.table.Intent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A task's {@link IntentLane}s, one for each consumed partition and table. */
final class IntentLanes {
  private static final int MAX_PARTITIONS = 10_000;

  private final AppendStore store;
  private final Map<TopicPartition, Source> sources = new ConcurrentHashMap<>();
  private volatile @Nullable Source recent;

  /** A consumed partition. */
  static final class Source {
    private final TopicPartition partition;
    private final Map<String, IntentLane> lanes = new HashMap<>();

    /** The highest offset of the batch in hand, whatever became of its record. */
    long reached = -1;

    long latestTimestamp;

    Source(TopicPartition partition) {
      this.partition = partition;
    }
  }

  IntentLanes(AppendStore store) {
    this.store = store;
  }

  /** Any thread may call this while no batch has records of these partitions. */
  void forget(Set<TopicPartition> partitions) {
    sources.keySet().removeAll(partitions);
    recent = null;
  }

  void startBatch(List<Event> events) {
    if (sources.size() > MAX_PARTITIONS) {
      sources.clear();
      recent = null;
    }
    sources.values().forEach(source -> source.reached = -1);
    for (Event event : events) {
      Source source = sourceOf(event);
      source.reached = Math.max(source.reached, event.offset);
      source.latestTimestamp = Math.max(source.latestTimestamp, event.timestamp);
    }
  }

  Lane of(Event event, String table) {
    Source source = sourceOf(event);
    IntentLane lane = source.lanes.get(table);
    if (lane == null) {
      lane =
          new IntentLane(
              store,
              new Intent.Stream(source.partition.topic(), source.partition.partition(), table),
              source);
      source.lanes.put(table, lane);
    }
    return lane;
  }

  /** After this, a replay skips the batch, and does not rely on a table's memory of its tokens. */
  void finishBatch() {
    List<IntentLane> lanes =
        sources.values().stream().flatMap(source -> source.lanes.values().stream()).toList();
    List<Intent> done =
        lanes.stream().flatMap(lane -> Stream.ofNullable(lane.toAnnounce())).toList();
    if (!done.isEmpty()) {
      store.finish(done);
      lanes.forEach(IntentLane::announced);
    }
  }

  private Source sourceOf(Event event) {
    Source source = recent;
    if (source == null || !event.route.source().equals(source.partition)) {
      source = sources.computeIfAbsent(event.route.source(), Source::new);
      recent = source;
    }
    return source;
  }
}
