package io.tenon.connect.core.sink.writer;

import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.progress.Activity;
import io.tenon.connect.core.progress.StallMonitor;
import io.tenon.connect.core.progress.WaitReason;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordBuffer;
import io.tenon.connect.core.sink.buffer.UncommittedRecord;
import io.tenon.connect.core.sink.evolution.TableInDoubtException;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The partitions that have stopped at a {@link TableInDoubtException}, while the task's other
 * partitions go on. The records before the one in doubt are written. That record and all later ones
 * are dropped from the buffer, and the partition's offset stays at it. Once the table has been
 * altered, the task reads the partition again from there.
 *
 * <p>Only the writer may use the store, and it sleeps while the buffer is empty. So the task's
 * thread has it look at a table again by putting the record in doubt back in the buffer.
 */
public final class StoppedPartitions {
  private static final Logger LOG = LoggerFactory.getLogger(StoppedPartitions.class);
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(2);

  private final RecordBuffer buffer;
  private final TableCatalog store;
  private final MetricsByTable metrics;
  private final StallMonitor stalls;
  private final Timer check;
  private final Map<TopicPartition, Stop> stops = new ConcurrentHashMap<>();

  /** By table. */
  @GuardedBy("this")
  private final Map<String, Activity> waits = new HashMap<>();

  private static final class Stop {
    final TableInDoubtException doubt;
    final BufferedRecord record;

    /** Whether the record in doubt is in the buffer, for the writer to look at its table. */
    volatile boolean buffered = true;

    volatile boolean settled;

    /** Whether Kafka has been given the partition's offset up to the record in doubt. */
    volatile boolean committed;

    Stop(TableInDoubtException doubt) {
      this.doubt = doubt;
      record = doubt.record();
    }
  }

  public StoppedPartitions(
      RecordBuffer buffer,
      TableCatalog store,
      MetricsByTable metrics,
      StallMonitor stalls,
      Clock clock) {
    this.buffer = buffer;
    this.store = store;
    this.metrics = metrics;
    this.stalls = stalls;
    check = new Timer(clock);
  }

  // The writer thread.

  void stop(TableInDoubtException doubt) {
    if (isStopped(doubt.record())) {
      // The writer has kept a record that it should have lost, and would meet it for ever.
      throw doubt;
    }
    TopicPartition partition = doubt.record().route.source();
    Stop later = stops.put(partition, new Stop(doubt));
    if (later != null) {
      report(later.doubt.table());
    }
    report(doubt.table());
    LOG.warn("{} stops, and other partitions go on. {}", partition, doubt.getMessage());
  }

  /**
   * If the batch has records from a stop on, drops all such records from the buffer and returns
   * true. The batch is then void.
   */
  boolean dropFrom(List<BufferedRecord> batch) {
    if (stops.isEmpty() || batch.stream().noneMatch(this::isStopped)) {
      return false;
    }
    List<Stop> due = new ArrayList<>();
    for (BufferedRecord record : buffer.drop(this::isStopped)) {
      Stop stop = stops.get(record.route.source());
      if (stop != null) {
        stop.doubt.examine(record);
        if (record.isOfSameRecord(stop.record)) {
          due.add(stop);
        }
      }
    }
    due.forEach(this::settle);
    return true;
  }

  /** Whether the record is at or after the one at which its partition has stopped. */
  public boolean isStopped(BufferedRecord record) {
    Stop stop = stops.get(record.route.source());
    return stop != null && record.offset >= stop.record.offset;
  }

  private void settle(Stop stop) {
    try {
      stop.settled = stop.settled || stop.doubt.settle(store);
    } catch (OutageException e) {
      LOG.debug("{} cannot be checked for now", stop.doubt.table().name(), e);
    } finally {
      stop.buffered = false;
    }
  }

  // The task's thread.

  public boolean isEmpty() {
    return stops.isEmpty();
  }

  /** The first record of each partition that is neither durable nor reported, stopped or not. */
  public Map<TopicPartition, UncommittedRecord> firstUncommitted() {
    // A stop begins before its records leave the buffer, so this order of reads misses none.
    Map<TopicPartition, UncommittedRecord> first = buffer.firstUncommitted();
    stops.forEach(
        (partition, stop) ->
            first.merge(partition, stop.record.asUncommitted(), UncommittedRecord::earlier));
    return first;
  }

  /**
   * The first offset of each partition that the writer has neither written nor held, stopped or
   * not.
   */
  public Map<TopicPartition, Long> firstQueued() {
    Map<TopicPartition, Long> first = buffer.firstQueued();
    stops.forEach((partition, stop) -> first.merge(partition, stop.record.offset, Math::min));
    return first;
  }

  /** The stopped partitions whose later records are of no use. */
  public Set<TopicPartition> toPause() {
    return partitions(stop -> stop.settled || !stop.doubt.wantsLaterRecords());
  }

  /** The partitions to read again, from their committed offsets. */
  public Set<TopicPartition> toRelease() {
    return partitions(stop -> stop.settled && stop.committed);
  }

  /** Has the writer look at the tables, if that is due. Returns whether a commit is wanted. */
  public boolean checkIfDue() {
    if (stops.isEmpty() || !check.isDue()) {
      return false;
    }
    check.dueIn(CHECK_INTERVAL);
    for (Stop stop : stops.values()) {
      if (!stop.settled && !stop.buffered) {
        stop.buffered = true;
        buffer.add(List.of(stop.record));
      }
    }
    return stops.values().stream().anyMatch(stop -> !stop.committed);
  }

  /** The task is about to commit its partitions up to these records. */
  public void committing(Map<TopicPartition, UncommittedRecord> firstUncommitted) {
    stops.forEach(
        (partition, stop) -> {
          UncommittedRecord first = firstUncommitted.get(partition);
          stop.committed = first != null && first.offset() == stop.record.offset;
        });
  }

  /**
   * Throws if only the user can let any of these partitions go on. A running task has no way to put
   * its question in Connect's status, and a failed one has.
   */
  public void failIfAllStopped(Collection<TopicPartition> assignment) {
    Set<TopicPartition> asking =
        partitions(stop -> !stop.settled && !stop.buffered && !stop.doubt.wantsLaterRecords());
    if (!asking.isEmpty()
        && asking.containsAll(assignment)
        && buffer.isDrained()
        && buffer.held.isEmpty()) {
      throw new ConnectException(questions(stop -> true));
    }
  }

  /** The writer must have none of these partitions' records. */
  public void forget(Set<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      Stop stop = stops.remove(partition);
      if (stop != null) {
        report(stop.doubt.table());
      }
    }
  }

  private Set<TopicPartition> partitions(Predicate<Stop> test) {
    return stops.isEmpty()
        ? Set.of()
        : stops.values().stream()
            .filter(test)
            .map(stop -> stop.record.route.source())
            .collect(toSet());
  }

  /** The question of one partition for each table. */
  private String questions(Predicate<Stop> test) {
    Map<String, String> byTable = new TreeMap<>();
    stops.values().stream()
        .filter(test)
        .forEach(stop -> byTable.putIfAbsent(stop.doubt.table().name(), stop.doubt.getMessage()));
    return String.join("\n", byTable.values());
  }

  /** Brings the table's metric and its report of a stall up to date. */
  private synchronized void report(Table table) {
    Predicate<Stop> ofTable = stop -> stop.doubt.table().name().equals(table.name());
    TableMetrics bean = metrics.of(table);
    // Tables past the limit on beans share one.
    bean.stopped.set(partitions(stop -> metrics.of(stop.doubt.table()).equals(bean)).size());
    Activity wait = waits.computeIfAbsent(table.name(), name -> stalls.watch(store));
    if (partitions(ofTable).isEmpty()) {
      wait.abandon();
    } else {
      wait.waitFor(table.name(), WaitReason.question(questions(ofTable)));
    }
  }
}
