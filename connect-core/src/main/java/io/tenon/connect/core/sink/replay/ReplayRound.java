package io.tenon.connect.core.sink.replay;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.Bisection;
import io.tenon.connect.core.sink.config.ReplayOptions;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.time.Clock;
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
  private final Map<MappedRecord, Replayer.Received> pending = new LinkedHashMap<>();
  private final Map<String, TopicHistory> histories = new HashMap<>();
  private final Deque<MappedRecord> queue = new ArrayDeque<>();
  private final Bisection bisection;

  /**
   * The dead letters that the database has refused. Another may yet supply a missing parent row.
   */
  private final Map<MappedRecord, BadRecordException> refused = new LinkedHashMap<>();

  private boolean wroteSinceRefusal;

  /** What one write was planned to do. */
  private static final class Decisions {
    final Map<MappedRecord, List<TableChange>> remainders = new LinkedHashMap<>();
    final Map<MappedRecord, String> doubts = new LinkedHashMap<>();
    final List<MappedRecord> postponed = new ArrayList<>();
  }

  /** How a call of {@link #advance} has ended. */
  enum Step {
    UNFINISHED,
    FINISHED,
    /** The log has more than the round knew, as after a commit whose reply was lost. */
    OUTDATED
  }

  ReplayRound(
      List<Replayer.Received> letters,
      ReplayContext context,
      Replayer.Outcomes outcomes,
      Clock clock) {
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
    settleUnwritable();
    if (!pending.isEmpty()) {
      postponeUnpassed(letters.get(0).letter().connector());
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

  Step advance(BooleanSupplier hasTime) {
    while (!queue.isEmpty() || retryRefused()) {
      List<MappedRecord> batch = queue.stream().limit(bisection.next(0)).toList();
      List<TopicHistory> ofBatch =
          batch.stream()
              .filter(this::isContested)
              .map(letter -> requireNonNull(histories.get(letter.bytes.topic())))
              .distinct()
              .toList();
      Set<TopicPartition> partitions = new HashSet<>();
      ofBatch.forEach(history -> partitions.addAll(history.partitions()));
      if (!hasTime.getAsBoolean() || !catchUp(ofBatch, target.progress(partitions), hasTime)) {
        return Step.UNFINISHED;
      } else if (!write(batch, ofBatch, partitions)) {
        return Step.OUTDATED;
      }
    }
    refused.forEach(
        (letter, cause) -> outcomes.rejected(settle(letter), cause.at(letter.position())));
    refused.clear();
    return Step.FINISHED;
  }

  private boolean write(
      List<MappedRecord> batch, List<TopicHistory> ofBatch, Set<TopicPartition> partitions) {
    Decisions decisions = new Decisions();
    try {
      boolean written =
          target.write(
              partitions,
              progress -> {
                long deadline = clock.nanoTime() + LOCK_LIMIT.toNanos();
                if (!progress.isExact()
                    || catchUp(ofBatch, progress, () -> clock.nanoTime() - deadline < 0)) {
                  batch.forEach(letter -> decide(letter, decisions));
                }
                return new ReplayTarget.Remainders(decisions.remainders);
              });
      if (written) {
        finish(decisions);
      }
      return written;
    } catch (BadRecordException e) {
      bisection.retryWith(batch.size() / 2);
      if (batch.size() == 1) {
        refused.put(queue.remove(), e);
      }
      return true;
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

  private boolean addsEachTime(TableChange change) {
    return change.kind() == StatementBatch.Kind.INSERT || context.options().rows().adds();
  }

  private void finish(Decisions decisions) {
    decisions.remainders.forEach(
        (letter, changes) -> {
          queue.remove(letter);
          TopicHistory history = histories.get(letter.bytes.topic());
          if (history != null) {
            history.replayed(letter);
          }
          wroteSinceRefusal |= !refused.isEmpty() && !changes.isEmpty();
          outcomes.written(settle(letter), changes);
        });
    decisions.doubts.forEach(
        (letter, doubt) -> {
          queue.remove(letter);
          outcomes.inDoubt(settle(letter), letter.position() + ": " + doubt);
        });
    for (MappedRecord letter : decisions.postponed) {
      queue.remove(letter);
      outcomes.postponed(settle(letter));
    }
    bisection.succeeded();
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
  private void postponeUnpassed(String connector) {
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

  private Replayer.Received settle(MappedRecord letter) {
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
