package io.tenon.connect.core.sink.replay;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.foreignkey.ReplayedCycles;
import io.tenon.connect.core.sink.mapping.LogVersions;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.transactional.ReplayPlanner;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.version.ReplayLog;
import io.tenon.connect.core.version.ReplayLog.WithRows.ConnectorOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * Replays into tables that have no versions to order their changes by. Each transaction of the
 * first connector moves its stored offsets. So a lock on those offsets both tells which records it
 * has written, and keeps it from writing more until the dead letters are committed.
 */
final class TransactionalTarget implements ReplayTarget {
  private static final int BATCH = 1_000;

  private final SinkOptions options;
  private final TableStore store;
  private final ReplayLog.WithRows log;
  private final LogVersions logVersions;
  private final TopicReader reader;
  private final ReplayedCycles cycles;

  /** How far the first connector was at the round's start, where it stores its progress. */
  private final Map<TopicPartition, Long> tracked = new HashMap<>();

  TransactionalTarget(
      SinkOptions options, TableStore store, LogVersions logVersions, TopicReader reader) {
    this.options = options;
    this.store = store;
    this.logVersions = logVersions;
    this.reader = reader;
    cycles = new ReplayedCycles(store);
    log = (ReplayLog.WithRows) ((ReplayLog.Keeper) store).replays();
  }

  @Override
  public ReplayLog log() {
    return log;
  }

  @Override
  public int batchSize() {
    return Math.min(BATCH, options.batchSize());
  }

  @Override
  public Map<TopicPartition, Long> start(
      String connector, List<MappedRecord> letters, Set<TopicPartition> contested) {
    Set<TopicPartition> partitions = new HashSet<>();
    letters.stream()
        .map(letter -> letter.bytes.topic())
        .distinct()
        .forEach(topic -> partitions.addAll(reader.partitions(topic)));
    // Under exactly_once Kafka's offsets are never ahead of the stored ones, if they are read
    // first.
    Map<TopicPartition, Long> written = new HashMap<>();
    reader
        .committed(connector)
        .forEach((partition, offset) -> written.put(partition, offset.offset()));
    tracked.clear();
    for (ConnectorOffset stored : log.offsets(partitions)) {
      long inKafka = written.getOrDefault(stored.partition(), 0L);
      if (stored.connector().equals(connector) && (stored.next() < 0 || stored.next() >= inKafka)) {
        tracked.merge(stored.partition(), Math.max(stored.next(), inKafka), Math::max);
        // An earlier change that waits for a foreign key would overwrite the dead letter.
        written.merge(
            stored.partition(),
            stored.hasWaiting() ? inKafka : Math.max(stored.next(), inKafka),
            Math::max);
      }
    }
    if (contested.stream()
            .anyMatch(
                partition -> partitions.contains(partition) && !tracked.containsKey(partition))
        && reader.isRunning(connector)) {
      throw new MisconfigurationException(
          ("the connector " + connector)
              + " stores no offsets in this database, so the replay cannot keep out of its way;"
              + (" stop it until the replay is done, with PUT /connectors/" + connector + "/stop"));
    }
    prepareStateTables(letters.stream().flatMap(letter -> letter.changes.stream()).toList());
    return written;
  }

  /**
   * The first use of these tables may create them or write to them, which the lock would hinder.
   */
  private void prepareStateTables(List<TableChange> changes) {
    if (options.remembersDeletes()) {
      changes.stream()
          .map(TableChange::target)
          .distinct()
          .forEach(target -> store.versions().summary(target.table()));
    }
    changes.stream()
        .flatMap(change -> Stream.ofNullable(change.record().keyChange()))
        .findAny()
        .ifPresent(half -> store.keyChanges().recorded(List.of(half.id())));
  }

  @Override
  public WrittenOffsets progress(Set<TopicPartition> partitions) {
    return progressOf(log.offsets(partitions));
  }

  @Override
  public void write(Set<TopicPartition> partitions, Function<WrittenOffsets, Remainders> plan) {
    log.write(
        partitions,
        offsets -> {
          Remainders remainders = plan.apply(progressOf(offsets));
          List<TableChange> changes =
              remainders.formCycle()
                  ? cycles.order(List.copyOf(remainders.changes().values()))
                  : remainders.all();
          return ReplayPlanner.plan(changes, remainders.entries(), options, store, logVersions);
        });
  }

  @Override
  public List<List<Integer>> cyclesAmong(List<List<TableChange>> refused) {
    return cycles.find(refused);
  }

  /** Another connector may have taken the table over from the first, so the furthest one counts. */
  private WrittenOffsets progressOf(List<ConnectorOffset> offsets) {
    Map<TopicPartition, Long> next = new HashMap<>(tracked);
    for (ConnectorOffset stored : offsets) {
      next.computeIfPresent(stored.partition(), (same, known) -> Math.max(known, stored.next()));
    }
    return new WrittenOffsets(next, true);
  }
}
