package io.tenon.connect.core.sink.append;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.InsertIntent;
import io.tenon.connect.core.store.InsertTokens;
import io.tenon.connect.core.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A task's {@link StreamState}s, one for each consumed partition and table. */
final class StreamStates {
  private static final int MAX_PARTITIONS = 10_000;

  private final AppendStore store;
  private final Clock clock;
  private final Function<BufferedRecord, TopicPartition> sources;
  private final Map<TopicPartition, ConsumedPartition> partitions = new ConcurrentHashMap<>();
  private volatile @Nullable ConsumedPartition recent;
  private List<BufferedRecord> expected = List.of();

  /**
   * The stored intents of the expected records' partitions. They are read when a new stream first
   * needs them.
   */
  private @Nullable Map<InsertIntent.Stream, InsertIntent> loaded;

  /** A consumed partition. */
  static final class ConsumedPartition {
    private final TopicPartition partition;
    private final Map<String, StreamState> streams = new HashMap<>();

    /**
     * The partition's highest offset in the current batch, even if that record was skipped or
     * rejected.
     */
    long reached = -1;

    long latestTimestamp;

    /** Successive records mostly go to the same table, and each is looked up several times. */
    private @Nullable StreamState recentStream;

    ConsumedPartition(TopicPartition partition) {
      this.partition = partition;
    }
  }

  /** The function gives the partition whose intents a record belongs to. */
  StreamStates(AppendStore store, Clock clock, Function<BufferedRecord, TopicPartition> sources) {
    this.sources = sources;
    this.clock = clock;
    this.store = store;
  }

  /** Any thread may call this while no batch has records of these partitions. */
  void forget(Set<TopicPartition> revoked) {
    partitions.keySet().removeAll(revoked);
    recent = null;
  }

  /**
   * These records are about to be mapped, so one request can read the intents of all their new
   * streams.
   */
  void expect(List<BufferedRecord> records) {
    if (partitions.size() > MAX_PARTITIONS) {
      partitions.clear();
      recent = null;
    }
    expected = records;
    loaded = null;
  }

  void startBatch(List<BufferedRecord> records) {
    partitions.values().forEach(source -> source.reached = -1);
    for (BufferedRecord record : records) {
      ConsumedPartition source = partitionOf(record);
      source.reached = Math.max(source.reached, record.offset);
      source.latestTimestamp = Math.max(source.latestTimestamp, record.timestamp);
    }
  }

  StreamState of(TableChange change) {
    return of(change.record(), change.target().table().name());
  }

  StreamState of(BufferedRecord record, String table) {
    ConsumedPartition source = partitionOf(record);
    StreamState state = source.recentStream;
    if (state != null && state.stream().table().equals(table)) {
      return state;
    }
    state = source.streams.get(table);
    if (state == null) {
      if (loaded == null) {
        loaded = read(expected.stream().map(sources).collect(toSet()));
      }
      InsertIntent.Stream stream =
          new InsertIntent.Stream(source.partition.topic(), source.partition.partition(), table);
      state = new StreamState(stream, source, loaded.get(stream), clock);
      source.streams.put(table, state);
    }
    source.recentStream = state;
    return state;
  }

  /** The streams of the partitions that have records in the current batch. */
  List<StreamState> inBatch() {
    return partitions.values().stream()
        .filter(source -> source.reached >= 0)
        .flatMap(source -> source.streams.values().stream())
        .toList();
  }

  /**
   * Reads the stored intent again for each of these streams whose last claim has an unknown
   * outcome.
   */
  void refresh(Collection<StreamState> streams) {
    List<StreamState> stale = streams.stream().filter(StreamState::isStale).toList();
    if (!stale.isEmpty()) {
      Map<InsertIntent.Stream, InsertIntent> shown = newestOf(stale);
      stale.forEach(stream -> stream.adopt(shown.get(stream.stream())));
    }
  }

  Map<InsertIntent.Stream, InsertIntent> newestOf(Collection<StreamState> streams) {
    return read(
        streams.stream()
            .map(stream -> new TopicPartition(stream.stream().topic(), stream.stream().partition()))
            .collect(toSet()));
  }

  /**
   * Stores which intents are done and which were never sent, so that no later task has to find that
   * out.
   */
  void finish() {
    List<StreamState> streams =
        partitions.values().stream().flatMap(source -> source.streams.values().stream()).toList();
    List<InsertIntent> done =
        streams.stream().flatMap(stream -> Stream.ofNullable(stream.intentToFinish())).toList();
    if (!done.isEmpty()) {
      store.finish(done);
      streams.forEach(StreamState::finishStored);
    }
    List<StreamState> inBatch = inBatch();
    refresh(inBatch);
    List<InsertIntent.Claim> withdrawals = new ArrayList<>();
    for (StreamState stream : inBatch) {
      InsertIntent open = stream.open();
      if (open != null) {
        store
            .withdrawalOf(open)
            .ifPresent(
                metadata -> withdrawals.add(stream.claimAgain(InsertTokens.next(clock), metadata)));
      }
    }
    if (!withdrawals.isEmpty()) {
      store.claim(withdrawals);
    }
    expected = List.of();
  }

  private Map<InsertIntent.Stream, InsertIntent> read(Set<TopicPartition> wanted) {
    return store.newestIntents(wanted).stream()
        .collect(toMap(InsertIntent::stream, intent -> intent));
  }

  private ConsumedPartition partitionOf(BufferedRecord record) {
    ConsumedPartition source = recent;
    TopicPartition partition = sources.apply(record);
    if (source == null || !partition.equals(source.partition)) {
      source = partitions.computeIfAbsent(partition, ConsumedPartition::new);
      recent = source;
    }
    return source;
  }
}
