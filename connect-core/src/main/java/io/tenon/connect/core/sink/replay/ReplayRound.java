package io.tenon.connect.core.sink.replay;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.Bisection;
import io.tenon.connect.core.sink.config.ReplayOptions;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.replay.LetterBacklog.Received;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.version.PrunedRange;
import io.tenon.connect.core.version.ReplayLog;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/**
 * Replays the dead letters that a task has gathered. It maps them, waits until the first connector
 * is past them, reads what followed them, and writes what is left of them. A round may be given up
 * and begun again at any point, because the {@link ReplayLog} keeps what it has written.
 */
final class ReplayRound {
  /** How long the first connector may be kept waiting while the round reads its latest records. */
  private static final Duration LOCK_LIMIT = Duration.ofSeconds(1);

  private final ReplayContext context;
  private final ReplayTarget target;
  private final Replayer.Outcomes outcomes;
  private final Clock clock;
  private final Map<MappedRecord, Received> pending = new LinkedHashMap<>();
  private final Map<String, TopicHistory> histories = new HashMap<>();
  private final Deque<MappedRecord> queue = new ArrayDeque<>();
  private final Bisection bisection;

  private final String connector;
  private final Set<String> queues = new HashSet<>();
  private final Map<String, Table> tables = new HashMap<>();
  private final Map<String, Map<TopicPartition, PrunedRange>> pruned = new HashMap<>();

  /**
   * The dead letters that the database has refused. Another may yet supply a missing parent row.
   */
  private final Map<MappedRecord, Refusal> refused = new LinkedHashMap<>();

  /** The groups of refused dead letters that are yet to be tried in one transaction each. */
  private final Deque<List<MappedRecord>> cycles = new ArrayDeque<>();

  private boolean wroteSinceRefusal;
  private boolean refusedSinceCycleSearch;

  private record Refusal(BadRecordException cause, List<TableChange> changes) {
    boolean isByForeignKey() {
      return cause.violation() == BadRecordException.Violation.FOREIGN_KEY;
    }
  }

  /** What one write was planned to do. */
  private static final class Decisions {
    final Map<MappedRecord, List<TableChange>> remainders = new LinkedHashMap<>();
    final Map<MappedRecord, String> doubts = new LinkedHashMap<>();
    final List<MappedRecord> postponed = new ArrayList<>();
  }

  ReplayRound(
      List<Received> letters, ReplayContext context, Replayer.Outcomes outcomes, Clock clock) {
    this.context = context;
    this.outcomes = outcomes;
    this.clock = clock;
    target = context.target();
    bisection = new Bisection(target.batchSize());
    List<MappedRecord> mapped =
        context.records().map(letters.stream().map(each -> each.letter().first()).toList());
    for (int i = 0; i < letters.size(); i++) {
      pending.put(mapped.get(i), letters.get(i));
    }
    connector = letters.get(0).letter().connector();
    letters.forEach(each -> queues.addAll(each.letter().queues()));
    settleUnwritable();
    watchTables();
    if (!pending.isEmpty()) {
      postponeUnpassed();
      settleUnwritable();
    }
    Predicate<ReplayLog.Replayed> isReplayed =
        ReplayTarget.lookUp(target.log(), List.copyOf(pending.keySet()));
    for (MappedRecord letter : List.copyOf(pending.keySet())) {
      letter.changes.removeIf(change -> isReplayed.test(letter.entryFor(change.target().table())));
      if (letter.changes.isEmpty()) {
        outcomes.skipped(settle(letter));
      }
    }
    pending.keySet().stream()
        .filter(this::isContested)
        .collect(Collectors.groupingBy(letter -> letter.bytes.topic()))
        .forEach((topic, ofTopic) -> histories.put(topic, new TopicHistory(ofTopic, context)));
    queue.addAll(inOrderOfOffsets(pending.keySet()));
  }

  /** Returns false if the time was up before the round was finished. */
  boolean advance(BooleanSupplier hasTime) {
    if (!context.pruner().prune(tables.values(), connector, queues, hasTime)) {
      return false;
    }
    while (!cycles.isEmpty() || !queue.isEmpty() || retryRefused() || findCycles()) {
      List<MappedRecord> batch =
          cycles.isEmpty() ? queue.stream().limit(bisection.next(0)).toList() : cycles.element();
      List<TopicHistory> ofBatch =
          batch.stream()
              .filter(this::isContested)
              .map(letter -> requireNonNull(histories.get(letter.bytes.topic())))
              .distinct()
              .toList();
      Set<TopicPartition> partitions = new HashSet<>();
      ofBatch.forEach(history -> partitions.addAll(history.partitions()));
      if (!hasTime.getAsBoolean() || !catchUp(ofBatch, target.progress(partitions), hasTime)) {
        return false;
      }
      write(batch, ofBatch, partitions);
    }
    refused.forEach(
        (letter, refusal) -> {
          Received received = settle(letter);
          if (!refusal.isByForeignKey() || !outcomes.carriesOver(received)) {
            outcomes.rejected(received, refusal.cause.at(letter.position()));
          }
        });
    refused.clear();
    return true;
  }

  private void watchTables() {
    for (MappedRecord letter : pending.keySet()) {
      letter.changes.forEach(
          change -> tables.put(change.target().table().name(), change.target().table()));
    }
    tables.forEach(
        (name, table) -> {
          target.log().watch(table);
          pruned.put(name, target.log().prunedRanges(table));
        });
  }

  private void write(
      List<MappedRecord> batch, List<TopicHistory> ofBatch, Set<TopicPartition> partitions) {
    Decisions decisions = new Decisions();
    boolean isCycle = !cycles.isEmpty();
    try {
      target.write(
          partitions,
          progress -> {
            long deadline = clock.nanoTime() + LOCK_LIMIT.toNanos();
            if (!progress.isExact()
                || catchUp(ofBatch, progress, () -> clock.nanoTime() - deadline < 0)) {
              batch.forEach(letter -> decide(letter, decisions));
            }
            return new ReplayTarget.Remainders(decisions.remainders, isCycle);
          });
    } catch (BadRecordException e) {
      if (isCycle) {
        cycles.remove();
      } else {
        bisection.retryWith(batch.size() / 2);
        if (batch.size() == 1) {
          MappedRecord letter = queue.remove();
          refused.put(letter, new Refusal(e, requireNonNull(decisions.remainders.get(letter))));
          refusedSinceCycleSearch = true;
        }
      }
      return;
    }
    finish(decisions);
    // Nothing was decided if the first connector's latest records took too long to read.
    if (isCycle && !pending.containsKey(batch.get(0))) {
      cycles.remove();
    }
  }

  private boolean catchUp(
      List<TopicHistory> some, WrittenOffsets progress, BooleanSupplier hasTime) {
    return some.isEmpty()
        || (context.deadLetters().catchUp(hasTime)
            && some.stream().allMatch(history -> history.catchUp(progress, hasTime)));
  }

  private void decide(MappedRecord letter, Decisions decisions) {
    List<TableChange> changes = new ArrayList<>();
    String doubt = null;
    boolean premature = false;
    for (TableChange change : letter.changes) {
      RowHistory.Remainder rest =
          TopicHistory.canBeOvertaken(letter, change, context.options())
              ? requireNonNull(histories.get(letter.bytes.topic())).remainderOf(letter, change)
              : RowHistory.Remainder.of(change);
      changes.addAll(rest.changes());
      doubt = doubt == null ? rest.doubt() : doubt;
      if (!rest.changes().isEmpty() && isPruned(letter, change.target().table())) {
        doubt =
            "it may have been replayed already, since the list of replayed records no longer goes"
                + " back that far";
      }
      premature |= rest.premature();
    }
    if (letter.results.size() > 1
        && requireNonNull(pending.get(letter)).letter().reachedSink()
        && changes.stream().anyMatch(this::addsEachTime)) {
      doubt =
          "a stage makes several rows of it, and those that were good have been written already";
    }
    if (premature) {
      decisions.postponed.add(letter);
    } else if (doubt == null
        || context.options().replay().onDoubt() == ReplayOptions.OnDoubt.WRITE) {
      decisions.remainders.put(letter, changes);
    } else {
      decisions.doubts.put(letter, doubt);
    }
  }

  private boolean isPruned(MappedRecord letter, Table table) {
    PrunedRange range = requireNonNull(pruned.get(table.name())).get(letter.partition());
    return range != null && range.covers(letter.bytes.offset(), letter.bytes.timestamp());
  }

  private boolean addsEachTime(TableChange change) {
    return change.kind() == StatementBatch.Kind.INSERT || context.options().rows().adds();
  }

  private void finish(Decisions decisions) {
    decisions.remainders.forEach(
        (letter, changes) -> {
          dequeue(letter);
          TopicHistory history = histories.get(letter.bytes.topic());
          if (history != null) {
            history.replayed(letter);
          }
          wroteSinceRefusal |= !refused.isEmpty() && !changes.isEmpty();
          outcomes.written(settle(letter), changes);
        });
    decisions.doubts.forEach(
        (letter, doubt) -> {
          dequeue(letter);
          outcomes.inDoubt(settle(letter), letter.position() + ": " + doubt);
        });
    for (MappedRecord letter : decisions.postponed) {
      dequeue(letter);
      outcomes.postponed(settle(letter));
    }
    bisection.succeeded();
  }

  private void dequeue(MappedRecord letter) {
    if (refused.remove(letter) == null) {
      queue.remove(letter);
    }
  }

  private boolean findCycles() {
    if (refusedSinceCycleSearch) {
      List<MappedRecord> letters =
          refused.keySet().stream()
              .filter(letter -> requireNonNull(refused.get(letter)).isByForeignKey())
              .toList();
      target
          .cyclesAmong(
              letters.stream().map(letter -> requireNonNull(refused.get(letter)).changes).toList())
          .forEach(cycle -> cycles.add(cycle.stream().map(letters::get).toList()));
      refusedSinceCycleSearch = false;
    }
    return !cycles.isEmpty();
  }

  private boolean retryRefused() {
    if (wroteSinceRefusal) {
      queue.addAll(refused.keySet());
      refused.clear();
      wroteSinceRefusal = false;
    }
    return !queue.isEmpty();
  }

  private void settleUnwritable() {
    for (MappedRecord letter : List.copyOf(pending.keySet())) {
      if (letter.truncates) {
        letter.fail(
            new BadRecordException(
                    "a truncate cannot be replayed, because it would remove the rows that were"
                        + " written after it; load the table afresh")
                .at(letter.position()));
      }
      if (letter.failure != null) {
        outcomes.rejected(settle(letter), letter.failure);
      } else if (letter.changes.isEmpty()) {
        outcomes.skipped(settle(letter));
      }
    }
  }

  /**
   * A dead letter is sent before the records around it are written. Until the first connector is
   * past it, that connector may still write an earlier change of its row, or the record itself.
   */
  private void postponeUnpassed() {
    Map<TopicPartition, Long> written =
        target.start(
            connector,
            List.copyOf(pending.keySet()),
            pending.keySet().stream()
                .filter(this::isContested)
                .map(MappedRecord::partition)
                .collect(Collectors.toSet()));
    Map<TopicPartition, Long> ends = new HashMap<>();
    for (MappedRecord letter : List.copyOf(pending.keySet())) {
      long offset = letter.bytes.offset();
      if (written.getOrDefault(letter.partition(), Long.MAX_VALUE) <= offset
          && ends.computeIfAbsent(letter.partition(), this::endOf) > offset) {
        outcomes.postponed(settle(letter));
      }
    }
  }

  private long endOf(TopicPartition partition) {
    return context.reader().partitions(partition.topic()).contains(partition)
        ? requireNonNull(context.reader().ends(Set.of(partition)).get(partition))
        : 0;
  }

  private boolean isContested(MappedRecord letter) {
    return letter.changes.stream()
        .anyMatch(change -> TopicHistory.canBeOvertaken(letter, change, context.options()));
  }

  private Received settle(MappedRecord letter) {
    return requireNonNull(pending.remove(letter));
  }

  /**
   * A converter's dead letter can overtake the sink's. This sorts each partition's by their
   * offsets, and keeps the order in which the partitions take turns.
   */
  private static List<MappedRecord> inOrderOfOffsets(Collection<MappedRecord> letters) {
    Map<TopicPartition, PriorityQueue<MappedRecord>> byPartition = new HashMap<>();
    for (MappedRecord letter : letters) {
      byPartition
          .computeIfAbsent(
              letter.partition(),
              first -> new PriorityQueue<>(Comparator.comparingLong(each -> each.bytes.offset())))
          .add(letter);
    }
    return letters.stream()
        .map(letter -> requireNonNull(byPartition.get(letter.partition())).remove())
        .toList();
  }
}
