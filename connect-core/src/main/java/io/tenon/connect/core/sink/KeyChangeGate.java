package io.tenon.connect.core.sink;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.KeyChange;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.progress.Activity;
import io.tenon.connect.core.progress.WaitReason;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.sink.buffer.UncommittedRecord;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.WritePolicy;
import io.tenon.connect.core.sink.watermark.Unseen;
import io.tenon.connect.core.sink.writer.WriterContext;
import io.tenon.connect.core.store.KeyChangeStore;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.worker.BrokerUnavailableException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds a partition back at the create of a changed key, until the delete of the old key has
 * entered this task's buffer or another task has recorded it. The two are in different partitions
 * if the topic has several.
 *
 * <p>Waits cannot form a cycle, because each delete was sent before its create, and deletes never
 * wait. A held partition is paused, so the gate holds at most one poll of each. For use by the
 * task's thread.
 */
final class KeyChangeGate {
  private static final Logger LOG = LoggerFactory.getLogger(KeyChangeGate.class);
  private static final int MAX_DELETES = 20_000;

  private final boolean enabled;
  private final Supplier<KeyChangeStore> store;
  private final Function<String, @Nullable String> tableOfTopic;
  private final ToIntFunction<String> partitionCounts;
  private final Function<SinkRecord, LostDeleteCheck> checks;
  private final ToLongFunction<SinkRecord> versions;
  private final Activity activity;
  private final Cache<String, Boolean> deletes = Caches.bounded(MAX_DELETES);
  private final Map<TopicPartition, Deque<HeldRecord>> held = new LinkedHashMap<>();
  private final Map<TopicPartition, LostDeleteCheck> waits = new HashMap<>();

  /** The versions of the records that {@link #admit} has returned last. */
  private final IdentityHashMap<SinkRecord, Long> released = new IdentityHashMap<>();

  private record HeldRecord(SinkRecord record, long version, @Nullable KeyChange half) {}

  KeyChangeGate(
      WriterContext writing,
      TableCatalog store,
      ConsumedTopics topics,
      Function<SinkRecord, LostDeleteCheck> checks,
      ToLongFunction<SinkRecord> versions,
      Activity activity) {
    SinkOptions options = writing.options();
    WritePolicy ofEvents = options.policy().of(true, true);
    enabled =
        options.unwraps()
            && ofEvents.deletes().areApplied()
            && ofEvents.insertMode() == SinkOptions.InsertMode.UPSERT;
    this.store = store::keyChanges;
    this.versions = versions;
    this.activity = activity;
    tableOfTopic = writing.metrics().tables::tableOf;
    partitionCounts = topics::partitionsOf;
    this.checks = checks;
  }

  /** Returns the records that may enter the buffer now, of this poll and of earlier ones. */
  Collection<SinkRecord> admit(Collection<SinkRecord> poll) {
    if (!enabled
        || (held.isEmpty() && poll.stream().allMatch(record -> KeyChange.of(record) == null))) {
      return poll;
    }
    released.clear();
    List<SinkRecord> admitted = new ArrayList<>();
    for (SinkRecord record : poll) {
      HeldRecord next = new HeldRecord(record, versions.applyAsLong(record), KeyChange.of(record));
      TopicPartition partition = RecordPosition.partition(record);
      if (held.containsKey(partition) || mustWait(next)) {
        held.computeIfAbsent(partition, first -> new ArrayDeque<>()).add(next);
      } else {
        release(next, admitted);
      }
    }
    releaseHeld(admitted);
    if (!held.isEmpty()) {
      findDeletes();
      releaseHeld(admitted);
    }
    noteWait();
    return admitted;
  }

  /** Call this once for each admitted record, in order. */
  long versionOf(SinkRecord record) {
    Long version = released.isEmpty() ? null : released.remove(record);
    return version == null ? versions.applyAsLong(record) : version;
  }

  Set<TopicPartition> waiting() {
    return held.keySet();
  }

  /**
   * The first held record of each partition. The delete that it waits for was captured before it.
   */
  Map<TopicPartition, Unseen> firstHeld() {
    Map<TopicPartition, Unseen> first = new HashMap<>();
    held.forEach(
        (partition, records) -> {
          SinkRecord create = records.element().record;
          first.put(
              partition,
              new Unseen(create.originalKafkaOffset(), Envelope.captureTime(create.value())));
        });
    return first;
  }

  /** Adds the first held record of each partition to those that are not safe to commit. */
  Map<TopicPartition, UncommittedRecord> withHeld(Map<TopicPartition, UncommittedRecord> first) {
    held.forEach(
        (partition, records) ->
            first.merge(
                partition,
                new UncommittedRecord(
                    records.element().record.originalKafkaOffset(), records.element().version),
                UncommittedRecord::earlier));
    return first;
  }

  /** The buffer drops the records of these partitions, and with them perhaps some deletes. */
  void revoke(Set<TopicPartition> partitions) {
    held.keySet().removeAll(partitions);
    waits.keySet().removeAll(partitions);
    deletes.invalidateAll();
    activity.abandon();
  }

  private boolean mustWait(HeldRecord next) {
    KeyChange half = next.half;
    return half != null
        && !half.deletes()
        && deletes.getIfPresent(half.id()) == null
        && partitionCounts.applyAsInt(next.record.originalTopic()) > 1
        && (half.hasPlaceholder()
            || store.get().needsOrder(tableOfTopic.apply(next.record.topic())));
  }

  private void release(HeldRecord next, List<SinkRecord> admitted) {
    if (next.half != null && next.half.deletes()) {
      deletes.put(next.half.id(), true);
    }
    released.put(next.record, next.version);
    admitted.add(next.record);
  }

  /** A released record may be the delete that another partition waits for. */
  private void releaseHeld(List<SinkRecord> admitted) {
    for (int before = -1; before < admitted.size(); ) {
      before = admitted.size();
      held.forEach(
          (partition, records) -> {
            while (!records.isEmpty() && !mustWait(records.element())) {
              release(records.remove(), admitted);
              waits.remove(partition);
              activity.progressed();
            }
          });
      held.values().removeIf(Deque::isEmpty);
    }
  }

  private void findDeletes() {
    List<String> ids =
        held.values().stream()
            .flatMap(Deque::stream)
            .filter(this::mustWait)
            .map(KeyChangeGate::idOf)
            .toList();
    try {
      Set<String> recorded = store.get().recorded(ids);
      held.forEach(
          (partition, records) -> {
            HeldRecord create = records.element();
            if (!recorded.contains(idOf(create))
                && waits
                    .computeIfAbsent(partition, first -> checks.apply(create.record))
                    .isLost()) {
              deletes.put(idOf(create), true);
            }
          });
      recorded.forEach(id -> deletes.put(id, true));
    } catch (OutageException | BrokerUnavailableException e) {
      LOG.debug("Cannot tell yet whether the deletes of changed keys are written", e);
      Activity.noteOutage(e.getMessage());
      held.forEach(
          (partition, records) ->
              waits
                  .computeIfAbsent(partition, first -> checks.apply(records.element().record))
                  .requireProgress());
    }
  }

  private void noteWait() {
    if (held.isEmpty()) {
      activity.finish();
    } else {
      activity.begin(() -> "the delete of a changed key");
      SinkRecord create = held.values().iterator().next().element().record;
      activity.waitsBecause(WaitReason.oldKey(RecordPosition.of(create)));
    }
  }

  private static String idOf(HeldRecord create) {
    return requireNonNull(create.half).id();
  }
}
