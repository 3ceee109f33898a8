package io.tenon.connect.core.sink.foreignkey;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.foreignkey.WriteStep.Purpose;
import io.tenon.connect.core.sink.transactional.TransactionCommitter;
import io.tenon.connect.core.sink.watermark.SinkWatermark;
import io.tenon.connect.core.sink.writer.WriterContext;
import io.tenon.connect.core.time.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes what it can of the waiting records, and gives up on those that have waited long enough.
 */
final class WriteRounds {
  private static final Duration CYCLE_INTERVAL = Duration.ofMillis(200);

  /** Each last try is a transaction, so this bounds how long they can delay other work. */
  private static final int MAX_LAST_TRIES = 500;

  private final WriterContext context;
  private final TransactionCommitter committer;
  private final WaitingQueues queues;
  private final KeyProbe probe;
  private final CycleBreaker cycles;
  private final Timer cycleTimer;

  // These describe the current round.
  private boolean progressed;
  private long oldestWritten;

  WriteRounds(
      WriterContext context, TransactionCommitter committer, WaitingQueues queues, KeyProbe probe) {
    this.context = context;
    this.committer = committer;
    this.queues = queues;
    this.probe = probe;
    cycles = new CycleBreaker(probe, context.clock());
    cycleTimer = new Timer(context.clock());
  }

  /** Runs one round, and returns whether another may achieve more at once. */
  boolean run(SinkWatermark watermark, SourceOrder order) throws InterruptedException {
    progressed = false;
    oldestWritten = Long.MAX_VALUE;
    probe.expire();
    for (List<WaitingRecord> queue : queues.parentsFirst()) {
      List<WriteStep> steps =
          context
              .newRetrier()
              .call(() -> StepSelector.select(queue, probe, order, context.clock().nanoTime()));
      write(steps, steps.size() < queue.size());
    }
    if (!queues.isEmpty() && (cycleTimer.isDue() || hasExpired(watermark))) {
      cycleTimer.dueIn(CYCLE_INTERVAL);
      if (!write(context.newRetrier().call(() -> cycles.steps(queues, watermark)), true)
          .isEmpty()) {
        probe.forget();
        return true;
      }
    }
    if (hasExpired(watermark)) {
      giveUp(watermark);
    }
    return progressed;
  }

  /** While records of that age are still being written, they may be what the others wait for. */
  private boolean hasExpired(SinkWatermark watermark) {
    return oldestWritten > watermark.expired()
        && queues.parentsFirst().stream()
            .anyMatch(queue -> queue.get(0).sequence <= watermark.expired());
  }

  /**
   * The database has the last word, since a trigger or a version may make the missing row
   * irrelevant.
   */
  private void giveUp(SinkWatermark watermark) throws InterruptedException {
    List<WaitingRecord> expired =
        queues.stream().filter(record -> record.sequence <= watermark.expired()).toList();
    boolean onlyHeldBack = expired.stream().noneMatch(WriteRounds::breaksConstraint);
    List<WaitingRecord> tried =
        expired.stream()
            .filter(record -> record.isFirstOfRow && (onlyHeldBack || breaksConstraint(record)))
            .limit(MAX_LAST_TRIES)
            .toList();
    Map<WaitingRecord, WaitingChange> provisional = new HashMap<>();
    for (WaitingRecord record : tried) {
      requireTrueOrphan(record, watermark);
      if (record.truncates() && record.obstacle == WaitingRecord.Obstacle.HAS_CHILDREN) {
        throw refusedTruncate(
            record,
            probe.remainingChildren(record.changes.get(0)).stream()
                .map(end -> end.key().child() + " still refers to the table")
                .collect(joining(", ")));
      }
      rejectIfItWouldCascade(record);
      if (record.hasProvisionalRow && record.changes.size() == 1) {
        provisional.put(record, record.changes.get(0));
      }
    }
    write(tried.stream().map(record -> WriteStep.of(Purpose.LAST_TRY, record)).toList(), true);
    provisional.keySet().removeIf(record -> !record.changes.isEmpty());
    write(
        context
            .newRetrier()
            .call(() -> provisional.values().stream().flatMap(cycles::retract).toList()),
        true);
  }

  /** A truncate that became a dead letter would leave its rows for good, so it stops the task. */
  static MisconfigurationException refusedTruncate(WaitingRecord truncate, @Nullable String cause) {
    return new MisconfigurationException(
        (truncate.first().position()
                + ": the source has truncated "
                + truncate.home.table.name()
                + ", but "
                + cause)
            + ". Remove the obstacle and restart the task, or set truncate.enabled=false");
  }

  /**
   * Only the delete of a changed key waits for children that it would cascade to. The database
   * would accept it.
   */
  private void rejectIfItWouldCascade(WaitingRecord record) {
    record.changes.stream()
        .flatMap(change -> probe.remainingChildren(change).stream())
        .filter(end -> end.key().cascadesDeletes())
        .findFirst()
        .ifPresent(
            end ->
                record.reject(
                    new BadRecordException(
                        "the source has changed the row's key, but "
                            + end.key().child()
                            + " still refers to the old one; move those rows to the new key, and"
                            + " delete the old row")));
  }

  private static boolean breaksConstraint(WaitingRecord record) {
    return record.obstacle != null
        && record.obstacle != WaitingRecord.Obstacle.SOURCE_ORDER
        && record.obstacle != WaitingRecord.Obstacle.EARLIER_CHANGE;
  }

  /**
   * Stops the task if the record's parent may exist, and only the sink's limits keep it from being
   * written.
   */
  private void requireTrueOrphan(WaitingRecord record, SinkWatermark watermark) {
    if (watermark.blocked() && cycles.lacksParentInCycle(record)) {
      throw new MisconfigurationException(
          record.first().position()
              + ": the parent of this row of "
              + record.home.table.name()
              + " may come later, but the rows that wait for later parents fill the buffer; raise"
              + " buffer.max.bytes, of which a worker's sink tasks together get up to a quarter of"
              + " its heap, or drop the foreign key until the table is loaded");
    }
    if (!watermark.onlyTask() && cycles.needsOneTransaction(record)) {
      throw new MisconfigurationException(
          record.first().position()
              + ": the row of "
              + record.home.table.name()
              + " lacks a parent that a deferred cycle of NOT NULL foreign keys lets only the same"
              + " transaction write, and another task may have that parent; set tasks.max=1");
    }
  }

  private List<WriteStep> write(List<WriteStep> steps, boolean othersWait)
      throws InterruptedException {
    if (steps.isEmpty()) {
      return steps;
    }
    StepWriter.Outcome outcome;
    try {
      outcome = new StepWriter(context, committer, probe, steps, othersWait).write();
    } finally {
      queues.removeIf(record -> !record.first().isHeld());
    }
    Set<TableTies> tables = new HashSet<>();
    for (WriteStep step : outcome.written) {
      for (WaitingRecord record : step.records()) {
        oldestWritten = Math.min(oldestWritten, record.sequence);
        tables.add(record.home);
      }
    }
    tables.forEach(probe::wrote);
    progressed |= outcome.learned || !outcome.written.isEmpty();
    oldestWritten = outcome.learned ? 0 : oldestWritten;
    return outcome.written;
  }
}
