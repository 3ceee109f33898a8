package io.tenon.connect.core.sink.replay;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import io.tenon.connect.core.version.PrunedRange;
import io.tenon.connect.core.version.ReplayLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the entries that a {@link ReplayLog} no longer needs. An entry is needed while its record
 * is in the original topic, from which it can be rejected again and where it follows other dead
 * letters, and while it is in a dead-letter topic. A copy may survive in a topic that this replay
 * does not know, so the log keeps a {@link PrunedRange} in place of the entries.
 *
 * <p>Only a replay adds entries, so each prunes the tables that it is about to write.
 */
final class LogPruner {
  private static final Logger LOG = LoggerFactory.getLogger(LogPruner.class);
  private static final Duration INTERVAL = Duration.ofHours(1);
  private static final int PAGE = 2_000;
  private static final Pattern POSITION = Pattern.compile("(.+)-(\\d{1,9})@(\\d{1,18})");

  private final ReplayLog log;
  private final TopicReader reader;
  private final String ownQueue;
  private final Clock clock;
  private final Map<String, Timer> timers = new HashMap<>();

  /** The last ID that has been looked at, for each table that is being pruned. */
  private final Map<String, String> cursors = new HashMap<>();

  /** What the dead-letter topics hold now. The replay's own index never forgets a record. */
  private @Nullable DeadLetterIndex queued;

  /** The replay's own dead-letter topic is empty if it has none. */
  LogPruner(ReplayLog log, TopicReader reader, String ownQueue, Clock clock) {
    this.log = log;
    this.reader = reader;
    this.ownQueue = ownQueue;
    this.clock = clock;
  }

  /**
   * Prunes those of the tables that are due, and returns false if the time was up first. The log
   * must be {@linkplain ReplayLog#watch watching} them.
   *
   * @param queues the dead-letter topics that the connector's records have passed through
   */
  boolean prune(
      Collection<Table> tables, String connector, Set<String> queues, BooleanSupplier hasTime) {
    for (Table table : tables) {
      Timer timer = timers.computeIfAbsent(table.name(), first -> new Timer(clock));
      if (!timer.isDue()) {
        continue;
      }
      try {
        if (!prune(table, () -> indexOf(connector, queues), hasTime)) {
          return false;
        }
      } catch (MisconfigurationException e) {
        LOG.warn(
            "Cannot prune the dead letters replayed into {}: {}", table.name(), e.getMessage());
      }
      cursors.remove(table.name());
      timer.dueIn(INTERVAL);
    }
    queued = null;
    return true;
  }

  private boolean prune(Table table, Supplier<DeadLetterIndex> index, BooleanSupplier hasTime) {
    while (hasTime.getAsBoolean()) {
      List<VersionStore.Entry> page = log.entriesAfter(table, cursors.get(table.name()), PAGE);
      Map<TopicPartition, Map<String, Long>> gone = goneFromTheirTopics(page);
      if (!gone.isEmpty()) {
        DeadLetterIndex letters = index.get();
        if (!letters.catchUp(hasTime)) {
          return false;
        }
        remove(table, gone, letters);
      }
      if (page.size() < PAGE) {
        return true;
      }
      cursors.put(table.name(), page.get(PAGE - 1).id());
    }
    return false;
  }

  /** The offset of each entry's record by its ID, unless its partition still has it. */
  private Map<TopicPartition, Map<String, Long>> goneFromTheirTopics(
      List<VersionStore.Entry> entries) {
    Map<TopicPartition, Map<String, Long>> offsets = new HashMap<>();
    for (VersionStore.Entry entry : entries) {
      Matcher position = POSITION.matcher(entry.state());
      if (position.matches()) {
        offsets
            .computeIfAbsent(
                new TopicPartition(position.group(1), Integer.parseInt(position.group(2))),
                first -> new HashMap<>())
            .put(entry.id(), Long.parseLong(position.group(3)));
      }
    }
    offsets.forEach(
        (partition, byId) -> {
          long beginning = beginningOf(partition);
          byId.values().removeIf(offset -> offset >= beginning);
        });
    offsets.values().removeIf(Map::isEmpty);
    return offsets;
  }

  /**
   * A range must not cover a dead letter that can still be replayed. So it ends before the first
   * one that a topic has, and in a topic that was created anew it stays until that has passed it.
   */
  private void remove(
      Table table, Map<TopicPartition, Map<String, Long>> gone, DeadLetterIndex letters) {
    Map<TopicPartition, PrunedRange> stored = log.prunedRanges(table);
    List<PrunedRange> ranges = new ArrayList<>();
    List<String> ids = new ArrayList<>();
    gone.forEach(
        (partition, byId) -> {
          long limit = Math.min(beginningOf(partition), letters.lowestOffset(partition));
          PrunedRange before = stored.getOrDefault(partition, new PrunedRange(partition, 0, 0, 0));
          byId.values().removeIf(offset -> offset >= limit);
          if (!byId.isEmpty() && before.end() <= limit) {
            long end = Math.max(before.end(), Collections.max(byId.values()) + 1);
            long time = Math.max(before.time(), clock.millis());
            ranges.add(new PrunedRange(partition, end, time, before.revision() + 1));
            ids.addAll(byId.keySet());
          }
        });
    if (!ids.isEmpty()) {
      log.prune(table, ranges, ids);
    }
  }

  private long beginningOf(TopicPartition partition) {
    return reader.partitions(partition.topic()).contains(partition)
        ? requireNonNull(reader.beginnings(Set.of(partition)).get(partition))
        : Long.MAX_VALUE;
  }

  private DeadLetterIndex indexOf(String connector, Set<String> queues) {
    if (queued == null) {
      queued = new DeadLetterIndex(reader, connector);
    }
    Set<String> all = new HashSet<>(queues);
    if (!ownQueue.isEmpty()) {
      all.add(ownQueue);
    }
    queued.follow(all);
    return queued;
  }
}
