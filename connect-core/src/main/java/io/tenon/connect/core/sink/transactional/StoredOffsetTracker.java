package io.tenon.connect.core.sink.transactional;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.OffsetSet;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.store.StoredOffset;
import io.tenon.connect.core.store.TableStore;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A task's view of the offsets that the database stores. This is where a zombie task is fenced: a
 * transaction moves an offset by compare-and-set, from the value that this task last saw. So the
 * transaction of a stale task, or one that is sent twice, changes nothing. The task then reads the
 * offsets again, and skips the records that they cover. The task's thread and the writer thread
 * both use this class.
 */
public final class StoredOffsetTracker implements OffsetStore {
  private static final Logger LOG = LoggerFactory.getLogger(StoredOffsetTracker.class);

  private final TableStore store;
  private final Map<TopicPartition, Entry> entries = new ConcurrentHashMap<>();

  /** For the writer thread alone. */
  private int refreshes;

  /** No record before the floor can arrive, unless the topic has been deleted and created again. */
  private record Entry(StoredOffset stored, long floor) {}

  public StoredOffsetTracker(TableStore store) {
    this.store = store;
  }

  @Override
  public Map<TopicPartition, Long> assign(
      Collection<TopicPartition> partitions, Predicate<TopicPartition> rereads) {
    Map<TopicPartition, Long> starts = new HashMap<>();
    for (StoredOffset stored : store.offsets(partitions)) {
      long resumed =
          rereads.test(stored.partition()) && stored.last() >= 0 ? stored.last() : stored.next();
      long start = stored.waiting().stream().findFirst().orElse(resumed);
      entries.put(stored.partition(), new Entry(stored, start));
      if (start >= 0) {
        starts.put(stored.partition(), start);
      }
    }
    return starts;
  }

  @Override
  public void revoke(Collection<TopicPartition> partitions) {
    partitions.forEach(entries::remove);
  }

  @Override
  public int refreshes() {
    return refreshes;
  }

  @Override
  public void refresh() {
    refreshes++;
    Map<TopicPartition, Entry> before = Map.copyOf(entries);
    for (StoredOffset stored : store.offsets(before.keySet())) {
      Entry known = requireNonNull(before.get(stored.partition()));
      if (stored.generation() != known.stored.generation() || stored.next() < known.stored.next()) {
        throw new MisconfigurationException(
            "the stored offset of "
                + stored.partition()
                + " was altered, or the database restored, under this task; restart it to go on"
                + " from there");
      }
      // The task's thread may have moved the offset meanwhile.
      entries.replace(stored.partition(), known, new Entry(stored, known.floor));
    }
  }

  /**
   * Kafka's offsets are never ahead of the database's. So where records never reached the sink, as
   * when a transform has dropped them, the database's offset is first advanced past them.
   */
  @Override
  public Map<TopicPartition, OffsetAndMetadata> committable(
      Map<TopicPartition, OffsetAndMetadata> safe, Set<TopicPartition> busy) {
    Map<TopicPartition, OffsetAndMetadata> agreed = new HashMap<>();
    boolean reachable = true;
    for (Map.Entry<TopicPartition, OffsetAndMetadata> offset : safe.entrySet()) {
      Entry entry = entries.get(offset.getKey());
      long next = entry == null ? -1 : entry.stored.next();
      long wanted = offset.getValue().offset();
      if (entry != null && wanted > next && reachable && !busy.contains(offset.getKey())) {
        next = catchUp(entry, wanted);
        reachable = next == wanted;
      }
      if (next >= 0) {
        agreed.put(offset.getKey(), new OffsetAndMetadata(Math.min(next, wanted)));
      }
    }
    return agreed;
  }

  private long catchUp(Entry entry, long offset) {
    StoredOffset from = entry.stored;

    StoredOffset to =
        new StoredOffset(
            from.partition(),
            from.generation(),
            offset,
            from.last(),
            from.timestamp(),
            OffsetSet.EMPTY);
    try {
      store.write(List.of(), List.of(new StoredOffset.Move(from, to)));
      entries.replace(from.partition(), entry, new Entry(to, entry.floor));
      return offset;
    } catch (ConnectException e) {
      LOG.debug("The stored offset of {} stays behind for now", from.partition(), e);
      return from.next();
    }
  }

  @Override
  public boolean covers(BufferedRecord record) {
    return covers(requireNonNull(entries.get(record.route.source())), record);
  }

  private static boolean covers(Entry entry, BufferedRecord record) {
    StoredOffset stored = entry.stored;
    if ((record.offset < entry.floor && !record.isHeld())
        || (record.offset == stored.last() && record.timestamp != stored.timestamp())) {
      throw new MisconfigurationException(
          record.position()
              + ": the database has been written up to offset "
              + stored.next()
              + " from other records, so the topic was created anew or its log was truncated;"
              + " stop the connector, reset or alter its offsets through Connect's REST API, and"
              + " resume it");
    }
    return stored.covers(record.offset);
  }

  @Override
  public Update begin(Function<TopicPartition, long[]> held) {
    return new OffsetUpdate(held);
  }

  private final class OffsetUpdate implements Update {
    private final Map<TopicPartition, Progress> partitions = new HashMap<>();
    private final Function<TopicPartition, long[]> held;
    private final Set<TopicPartition> fenced = new HashSet<>();
    private @Nullable Progress recent;

    OffsetUpdate(Function<TopicPartition, long[]> held) {
      this.held = held;
    }

    @Override
    public boolean add(BufferedRecord record) {
      Progress progress = progressOf(record);
      progress.add(record);
      return covers(progress.entry, record);
    }

    @Override
    public void fence(BufferedRecord waiting) {
      fenced.add(waiting.route.source());
    }

    /** All tasks use the same order, since each move locks a row. */
    @Override
    public List<StoredOffset.Move> moves() {
      partitions.forEach((partition, progress) -> progress.finish(held.apply(partition)));
      Stream<StoredOffset.Move> checks =
          fenced.stream()
              .filter(partition -> !partitions.containsKey(partition))
              .map(partition -> requireNonNull(entries.get(partition)).stored)
              .map(stored -> new StoredOffset.Move(stored, stored));
      return Stream.concat(
              checks,
              partitions.values().stream()
                  .filter(progress -> !progress.reached.equals(progress.entry.stored))
                  .map(progress -> new StoredOffset.Move(progress.entry.stored, progress.reached)))
          .sorted(Comparator.comparing(move -> move.from().partition().toString()))
          .toList();
    }

    @Override
    public void committed() {
      partitions.forEach(
          (partition, progress) ->
              entries.replace(
                  partition,
                  new Entry(
                      progress.reached, Math.max(progress.entry.floor, progress.last.offset))));
    }

    private Progress progressOf(BufferedRecord record) {
      Progress progress = recent;
      if (progress == null || !record.route.source().equals(progress.entry.stored.partition())) {
        progress =
            partitions.computeIfAbsent(
                record.route.source(),
                partition -> new Progress(requireNonNull(entries.get(partition)), record));
        recent = progress;
      }
      return progress;
    }
  }

  /** What one transaction writes of one partition. */
  private static final class Progress {
    final Entry entry;
    final LongStream.Builder released = LongStream.builder();

    /** The record with the highest offset. */
    BufferedRecord last;

    StoredOffset reached;

    Progress(Entry entry, BufferedRecord first) {
      this.entry = entry;
      last = first;
      reached = entry.stored;
    }

    void add(BufferedRecord record) {
      last = record.offset < last.offset ? last : record;
      if (record.isHeld()) {
        released.add(record.offset);
      }
    }

    /**
     * Up to the last record, only held records still wait, since compaction or a transform may have
     * removed others. The waiting offsets after it may not have been read again yet.
     */
    void finish(long[] held) {
      StoredOffset from = entry.stored;
      long[] written = released.build().sorted().toArray();
      OffsetSet waiting =
          OffsetSet.of(
              LongStream.concat(
                  LongStream.of(held)
                      .filter(offset -> offset < last.offset && !from.covers(offset))
                      .filter(offset -> Arrays.binarySearch(written, offset) < 0),
                  from.waiting().stream().filter(offset -> offset > last.offset)));
      boolean advances = last.offset >= from.next();
      reached =
          new StoredOffset(
              from.partition(),
              from.generation(),
              advances ? last.offset + 1 : from.next(),
              advances ? last.offset : from.last(),
              advances ? last.timestamp : from.timestamp(),
              waiting);
    }
  }
}
