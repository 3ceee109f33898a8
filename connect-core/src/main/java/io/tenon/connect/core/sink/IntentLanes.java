package io.tenon.connect.core.sink;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.tenon.connect.core.table.AppendStore;
import io.tenon.connect.core.table.Intent;
import io.tenon.connect.core.table.Tokens;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** A task's {@link IntentLane}s, one for each consumed partition and table. */
final class IntentLanes {
  private static final int MAX_PARTITIONS = 10_000;

  private final AppendStore store;
  private final Map<TopicPartition, Source> sources = new ConcurrentHashMap<>();
  private volatile @Nullable Source recent;
  private List<Event> expected = List.of();

  /** The intents of the expected events' partitions, once a new lane has needed them. */
  private @Nullable Map<Intent.Stream, Intent> loaded;

  /** A consumed partition. */
  static final class Source {
    private final TopicPartition partition;
    private final Map<String, IntentLane> lanes = new HashMap<>();

    /** The highest offset of the batch in hand, whatever became of its record. */
    long reached = -1;

    long latestTimestamp;

    /** Successive records mostly go to the same table, and each is looked up several times. */
    private @Nullable IntentLane recentLane;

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

  /** These events are about to be read, so one request can serve all of their new lanes. */
  void expect(List<Event> events) {
    if (sources.size() > MAX_PARTITIONS) {
      sources.clear();
      recent = null;
    }
    expected = events;
    loaded = null;
  }

  void startBatch(List<Event> events) {
    sources.values().forEach(source -> source.reached = -1);
    for (Event event : events) {
      Source source = sourceOf(event);
      source.reached = Math.max(source.reached, event.offset);
      source.latestTimestamp = Math.max(source.latestTimestamp, event.timestamp);
    }
  }

  IntentLane of(Change change) {
    return of(change.event(), change.target().table().name());
  }

  IntentLane of(Event event, String table) {
    Source source = sourceOf(event);
    IntentLane lane = source.recentLane;
    if (lane != null && lane.stream().table().equals(table)) {
      return lane;
    }
    lane = source.lanes.get(table);
    if (lane == null) {
      if (loaded == null) {
        loaded = read(expected.stream().map(each -> each.route.source()).collect(toSet()));
      }
      Intent.Stream stream =
          new Intent.Stream(source.partition.topic(), source.partition.partition(), table);
      lane = new IntentLane(stream, source, loaded.get(stream));
      source.lanes.put(table, lane);
    }
    source.recentLane = lane;
    return lane;
  }

  /** The lanes of the partitions that the batch in hand has records of. */
  List<IntentLane> inBatch() {
    return sources.values().stream()
        .filter(source -> source.reached >= 0)
        .flatMap(source -> source.lanes.values().stream())
        .toList();
  }

  /** Reads again those of these streams whose last claim has an unknown fate. */
  void refresh(Collection<IntentLane> lanes) {
    List<IntentLane> stale = lanes.stream().filter(IntentLane::isStale).toList();
    if (!stale.isEmpty()) {
      Map<Intent.Stream, Intent> shown = newestOf(stale);
      stale.forEach(lane -> lane.adopt(shown.get(lane.stream())));
    }
  }

  Map<Intent.Stream, Intent> newestOf(Collection<IntentLane> lanes) {
    return read(
        lanes.stream()
            .map(lane -> new TopicPartition(lane.stream().topic(), lane.stream().partition()))
            .collect(toSet()));
  }

  /**
   * Tells the store which intents are done and which were never stored, so that no later task has
   * to find that out.
   */
  void finish() {
    List<IntentLane> lanes =
        sources.values().stream().flatMap(source -> source.lanes.values().stream()).toList();
    List<Intent> done =
        lanes.stream().flatMap(lane -> Stream.ofNullable(lane.toAnnounce())).toList();
    if (!done.isEmpty()) {
      store.finish(done);
      lanes.forEach(IntentLane::announced);
    }
    List<IntentLane> inBatch = inBatch();
    refresh(inBatch);
    List<Intent.Claim> withdrawals = new ArrayList<>();
    for (IntentLane lane : inBatch) {
      Intent open = lane.open();
      if (open != null) {
        store
            .withdrawalOf(open)
            .ifPresent(terms -> withdrawals.add(lane.claimAgain(Tokens.next(), terms)));
      }
    }
    if (!withdrawals.isEmpty()) {
      store.claim(withdrawals);
    }
    expected = List.of();
  }

  /** As {@link #finish}, for a task that is failing: a further failure only joins the first. */
  void finishAfter(ConnectException failure) {
    try {
      finish();
    } catch (ConnectException further) {
      failure.addSuppressed(further);
    }
  }

  private Map<Intent.Stream, Intent> read(Set<TopicPartition> partitions) {
    return store.newestIntents(partitions).stream()
        .collect(toMap(Intent::stream, intent -> intent));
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
