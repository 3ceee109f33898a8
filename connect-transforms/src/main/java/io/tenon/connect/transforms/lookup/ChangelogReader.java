package io.tenon.connect.transforms.lookup;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.kafka.LastReadRecord;
import io.tenon.connect.transforms.kafka.PartitionReader;
import io.tenon.connect.transforms.lookup.config.TopicRetention;
import io.tenon.connect.transforms.lookup.config.TopicTableOptions;
import io.tenon.connect.transforms.lookup.store.KeyValueStore;
import io.tenon.connect.transforms.lookup.table.Checkpoint;
import io.tenon.connect.transforms.lookup.table.HistoryCleaner;
import io.tenon.connect.transforms.lookup.table.RowDecoder;
import io.tenon.connect.transforms.lookup.table.RowFinder;
import io.tenon.connect.transforms.lookup.table.RowWriter;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a topic into a store, starting at the store's checkpoint. An instance lasts until the first
 * failure, after which {@link TableUpdateThread} creates another.
 */
final class ChangelogReader {
  private static final Logger LOG = LoggerFactory.getLogger(ChangelogReader.class);
  private static final long REFRESH_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long LOG_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final int MIN_VERSIONS_TO_CLEAN = 100;

  private final TopicTableOptions options;
  private final TableState state;
  private final KeyValueStore store;
  private final TopicAdmin admin;
  private final PartitionReader reader;
  private final TopicAdmin.Topic topic;
  private final TopicRetention retention;
  private final RowWriter writer;
  private final HistoryCleaner historyCleaner = new HistoryCleaner();
  private final Clock clock;
  private final long startedAt;

  private Map<TopicPartition, Long> positions = new HashMap<>();
  private final Map<TopicPartition, LastReadRecord> lastRead = new HashMap<>();
  private long completeAt;
  private boolean resuming;
  private boolean loaded;

  /** Whether an earlier reader loaded the store, and lookups are still using it. */
  private final boolean inUse;

  private long loggedAt;

  /** The end offsets that were fetched last. */
  private EndOffsets latest;

  /** The end offsets to reach next, or null if {@link #latest} has been reached. */
  private @Nullable EndOffsets target;

  /** The end offsets that were reached last. */
  private EndOffsets reached = new EndOffsets(Map.of(), 0, 0, 0);

  /**
   * The topic's end offsets, with the time at which they were requested.
   *
   * @param latestTime the highest record timestamp that had been read by then
   */
  private record EndOffsets(
      Map<TopicPartition, Long> offsets, long nanoTime, long millis, long latestTime) {}

  /**
   * If there is a {@code rebuildReason}, the store is cleared and loaded from the topic's start.
   */
  ChangelogReader(
      TopicTableOptions options,
      TableState state,
      KeyValueStore store,
      TopicAdmin admin,
      PartitionReader reader,
      TopicAdmin.Topic topic,
      @Nullable String rebuildReason,
      Clock clock) {
    this.options = options;
    this.state = state;
    this.store = store;
    this.admin = admin;
    this.reader = reader;
    this.topic = topic;
    this.clock = clock;
    startedAt = clock.nanoTime();
    loggedAt = startedAt;
    retention = TopicRetention.of(admin.settings(topic.name()));
    retention.requireHistory(options);
    if (retention.mayLoseRows(options)) {
      LOG.warn(
          "{} deletes old records, and a load will fail once it has. Set its"
              + " cleanup.policy=compact",
          options);
    }
    latest = fetchEndOffsets(topic, 0);
    target = latest;
    Checkpoint start = recover(rebuildReason);
    inUse = state.isReadable();
    writer = new RowWriter(options, new RowDecoder(options), store, start, state.skipped, clock);
    completeAt = start.completeAt();
    start
        .offsets()
        .forEach(
            (number, offset) -> positions.put(new TopicPartition(topic.name(), number), offset));
    requireNonNullElse(start.lastRead(), Map.<Integer, LastReadRecord>of())
        .forEach((number, last) -> lastRead.put(new TopicPartition(topic.name(), number), last));
    assignPartitions(topic);
    // Offsets are fetched by name, so check that the topic has not been recreated meanwhile.
    requireSameTopic();
    state.recordProgress();
    LOG.info(
        "{} {}: {} rows are held, and {} offsets are to be read",
        resuming ? "Resuming" : "Loading",
        options,
        writer.rows,
        PartitionReader.lag(positions, latest.offsets));
  }

  /** Polls the topic once, and writes the records and a checkpoint to the store. */
  void poll() {
    state.requireValidStore();
    ConsumerRecords<byte[], byte[]> records = reader.poll();
    records.forEach(writer::add);
    for (TopicPartition partition : records.partitions()) {
      List<ConsumerRecord<byte[], byte[]>> read = records.records(partition);
      lastRead.compute(partition, (same, before) -> LastReadRecord.of(read.get(read.size() - 1)));
    }
    Map<TopicPartition, Long> next = reader.positions();
    boolean moved = !next.equals(positions);
    positions = next;
    state.lag.set(PartitionReader.lag(positions, latest.offsets));
    EndOffsets justReached =
        target != null && PartitionReader.lag(positions, target.offsets) == 0 ? target : null;
    if (justReached != null) {
      onCaughtUp(justReached);
    }
    if (moved || justReached != null) {
      commit();
      state.recordProgress();
      cleanUp(records.count(), justReached != null);
    }
    if (justReached != null) {
      reached = justReached;
      state.currentAsOf(justReached.nanoTime);
      target = justReached.equals(latest) ? null : latest;
    }
    if (clock.nanoTime() - latest.nanoTime > REFRESH_INTERVAL_NANOS) {
      refreshEndOffsets();
    }
    logProgress();
  }

  /**
   * Removes versions that have left the history. With no history, removes the tombstones that no
   * older record of another partition can still follow.
   */
  private void cleanUp(int recordsRead, boolean caughtUp) {
    if (options.keepsHistory()) {
      long tombstoneCutoff = reached.latestTime - options.historyMs();
      historyCleaner.clean(
          store,
          historyStart(),
          tombstoneCutoff,
          MIN_VERSIONS_TO_CLEAN + 2 * recordsRead,
          writer::remove);
    } else if (caughtUp && !reached.offsets.isEmpty()) {
      // These are the end offsets before those just reached, because one fetch does not read the
      // offsets of all partitions at the same instant.
      writer.movedKeys.removeTombstones(topic.name(), reached.offsets, writer::removeTombstone);
    }
    if (writer.hasChanges()) {
      commit();
    }
  }

  /**
   * Returns the store's checkpoint. If reading cannot resume from there, clears the store and
   * returns an empty checkpoint.
   */
  private Checkpoint recover(@Nullable String rebuildReason) {
    if (rebuildReason == null && !store.isReady()) {
      state.suspendReads();
      store.open();
    }
    Checkpoint stored = rebuildReason == null ? Checkpoint.read(store) : null;
    String reason = stored == null ? rebuildReason : findRebuildReason(stored);
    resuming = stored != null && reason == null;
    if (stored != null && resuming) {
      return stored;
    }
    state.suspendReads();
    // Checked before clearing, because the store may hold the only copy of expired rows.
    retention.requireAllRows(options, admin.starts(topic.partitions()));
    if (reason != null) {
      LOG.warn("Rebuilding the table of {}: {}", options, reason);
      state.rebuilds.increment();
    }
    store.clear();
    return new Checkpoint(
        Checkpoint.FORMAT, topic.id(), Map.of(), Map.of(), latest.millis, 0, 0, false);
  }

  private @Nullable String findRebuildReason(Checkpoint stored) {
    if (!stored.topicId().equals(topic.id())) {
      return "the topic has been created anew";
    } else if (retention.mayHaveLostTombstones(clock.millis() - stored.completeAt())) {
      return "it has been away for longer than the topic's delete.retention.ms";
    }
    Map<TopicPartition, Long> starts = admin.starts(topic.partitions());
    for (Map.Entry<Integer, Long> offset : stored.offsets().entrySet()) {
      TopicPartition partition = new TopicPartition(topic.name(), offset.getKey());
      if (offset.getValue() < starts.getOrDefault(partition, 0L)
          || offset.getValue() > latest.offsets.getOrDefault(partition, -1L)) {
        return "the topic no longer has " + RecordPosition.of(partition, offset.getValue());
      }
    }
    return null;
  }

  private void onCaughtUp(EndOffsets justReached) {
    if (!loaded) {
      if (resuming && retention.mayHaveLostTombstones(clock.millis() - completeAt)) {
        throw new KeyValueStore.InvalidStoreException(
            "it took longer to catch up than the topic's delete.retention.ms");
      }
      loaded = true;
      state.loadTime.set(TimeUnit.NANOSECONDS.toMillis(clock.nanoTime() - startedAt));
      LOG.info("Loaded {}: {} rows in {} ms", options, writer.rows, state.loadTime.get());
    }
    completeAt = justReached.millis;
  }

  private void commit() {
    Map<ByteBuffer, byte @Nullable []> changes = writer.drain();
    new Checkpoint(
            Checkpoint.FORMAT,
            topic.id(),
            byNumber(positions),
            byNumber(lastRead),
            completeAt,
            writer.latestTime,
            writer.rows,
            writer.indexed)
        .addTo(changes);
    state.write(
        () -> {
          store.write(changes);
          state.rows.set(writer.rows);
          state.bytes.set(store.bytes());
          RowFinder finder =
              new RowFinder(store, options.keepsHistory(), writer.indexed, historyStart());
          return loaded || inUse
              ? new TableState.View(
                  finder,
                  writer.observedColumns.columns(),
                  !writer.observedColumns.samples().isEmpty())
              : null;
        });
  }

  private long historyStart() {
    return writer.latestTime - options.historyMs();
  }

  private static <T> Map<Integer, T> byNumber(Map<TopicPartition, T> values) {
    Map<Integer, T> numbered = new TreeMap<>();
    values.forEach((partition, value) -> numbered.put(partition.partition(), value));
    return numbered;
  }

  private void refreshEndOffsets() {
    TopicAdmin.Topic now = requireSameTopic();
    assignPartitions(now);
    latest = fetchEndOffsets(now, writer.latestTime);
    target = target == null ? latest : target;
  }

  /**
   * Describes the topic again. If it has been deleted or recreated, this throws an outage, and the
   * next reader rebuilds the store.
   */
  private TopicAdmin.Topic requireSameTopic() {
    TopicAdmin.Topic now = admin.find(topic.name());
    if (now == null || !now.id().equals(topic.id())) {
      state.suspendReads();
      throw new OutageException("the topic has been deleted", null);
    }
    return now;
  }

  private void assignPartitions(TopicAdmin.Topic now) {
    List<TopicPartition> added =
        now.partitions().stream().filter(partition -> !positions.containsKey(partition)).toList();
    if (!added.isEmpty()) {
      Map<TopicPartition, Long> starts = admin.starts(added);
      retention.requireAllRows(options, starts);
      positions.putAll(starts);
    }
    writer.severalPartitions = positions.size() > 1;
    reader.include(positions, lastRead);
  }

  /**
   * Fetches the high watermarks and not the last stable offsets, because committed records may
   * follow an open transaction.
   */
  private EndOffsets fetchEndOffsets(TopicAdmin.Topic now, long latestTime) {
    long nanoTime = clock.nanoTime();
    long millis = clock.millis();
    return new EndOffsets(
        admin.ends(now.partitions(), IsolationLevel.READ_UNCOMMITTED),
        nanoTime,
        millis,
        latestTime);
  }

  private void logProgress() {
    if (target != null
        && clock.nanoTime() - Math.max(loggedAt, target.nanoTime) > LOG_INTERVAL_NANOS) {
      loggedAt = clock.nanoTime();
      LOG.info(
          "{} {}: {} rows are held, and {} offsets are to be read",
          loaded ? "Catching up with" : "Loading",
          options,
          writer.rows,
          PartitionReader.lag(positions, target.offsets));
    }
  }
}
