package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.BadRecordException.Violation;
import io.tenon.connect.core.failure.Bisection;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.config.RowOptions;
import io.tenon.connect.core.sink.foreignkey.WaitingChange.RowId;
import io.tenon.connect.core.sink.foreignkey.WriteStep.Purpose;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.transactional.Transaction;
import io.tenon.connect.core.sink.transactional.TransactionCommitter;
import io.tenon.connect.core.sink.writer.WriterContext;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.TableChangedException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Writes a list of steps in order, in as few transactions as it can. When the database refuses a
 * transaction, the writer bisects it until the step at fault stands alone. If that step has to
 * wait, so do the later steps of its rows.
 */
final class StepWriter {
  private final WriterContext context;
  private final TransactionCommitter committer;
  private final KeyProbe probe;
  private final Retrier retrier;
  private final List<WriteStep> steps;
  private final boolean othersWait;
  private final Set<RowId> stoppedRows = new HashSet<>();
  private final Outcome outcome = new Outcome();
  private int done;

  /** What a list of steps has achieved. */
  static final class Outcome {
    /** The steps that have been committed. */
    final List<WriteStep> written = new ArrayList<>();

    /** Whether the database has shown an obstacle that the next round can work around. */
    boolean learned;
  }

  /** With {@code othersWait}, the steps leave earlier changes of their table behind. */
  StepWriter(
      WriterContext context,
      TransactionCommitter committer,
      KeyProbe probe,
      List<WriteStep> steps,
      boolean othersWait) {
    this.context = context;
    this.committer = committer;
    this.probe = probe;
    this.steps = new ArrayList<>(steps);
    this.othersWait = othersWait;
    retrier = context.newRetrier();
  }

  /**
   * Throws {@link io.tenon.connect.core.table.TableChangedException} or {@link
   * io.tenon.connect.core.store.OffsetsMovedException} if the steps no longer hold.
   */
  Outcome write() throws InterruptedException {
    Bisection bisection = new Bisection(context.options().batchSize());
    while (done < steps.size()) {
      boolean errorsTolerated = context.awaitReports();
      if (steps.get(done).needsReport()) {
        report(steps.subList(done, errorsTolerated ? steps.size() : done + 1));
        continue;
      }
      Transaction transaction = committer.begin();
      List<WriteStep> part = new ArrayList<>();
      int end = fill(transaction, part, bisection.next(done));
      try {
        commit(transaction, part);
        done = end;
        bisection.succeeded();
      } catch (BadRecordException e) {
        retrier.succeeded();
        if (startsProbing(part, e)) {
          outcome.learned = true;
          break;
        } else if (part.size() == 1) {
          done = end;
          refused(part.get(0), e, errorsTolerated);
        }
        bisection.retryWith(part.size() / 2);
      } catch (OutageException e) {
        bisection.retryWith(part.size() / 2);
        backOff(part, e);
      }
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
    return outcome;
  }

  /**
   * Adds up to {@code limit} steps to the transaction and to the part, and returns the index after
   * them.
   */
  private int fill(Transaction transaction, List<WriteStep> part, int limit) {
    int end = done;
    while (end < steps.size() && part.size() < limit && !transaction.isFull()) {
      WriteStep step = steps.get(end);
      if (step.needsReport()
          || (!part.isEmpty() && (step.standsAlone() || part.get(0).standsAlone()))) {
        break;
      } else if (!stoppedRows.isEmpty()
          && (step.truncates() || rowsOf(step).anyMatch(stoppedRows::contains))) {
        rowsOf(step).forEach(stoppedRows::add);
      } else {
        add(step, transaction);
        part.add(step);
      }
      end++;
    }
    return end;
  }

  private static void add(WriteStep step, Transaction transaction) {
    for (WaitingRecord record : step.records()) {
      record.results.forEach(transaction::add);
      transaction.countChanges(Math.min(record.changes.size(), record.results.size()));
    }
    if (step.records().isEmpty()) {
      step.changes().forEach(change -> transaction.fence(change.record()));
    }
    step.changes().forEach(transaction::write);
  }

  private void commit(Transaction transaction, List<WriteStep> part) {
    committer.commit(transaction, retrier);
    retrier.succeeded();
    context.buffer().release(transaction.records());
    outcome.written.addAll(part);
  }

  /**
   * An insert that is in doubt must be mapped again, so that it skips the row that it may have
   * written.
   */
  private void backOff(List<WriteStep> part, OutageException outage) {
    retrier.backOff(outage);
    for (WriteStep step : part) {
      for (TableChange change : step.changes()) {
        if (change.kind() == StatementBatch.Kind.INSERT
            && change.record().state() == BufferedRecord.State.IN_DOUBT) {
          throw new TableChangedException(change.target().table());
        }
      }
    }
  }

  private boolean startsProbing(List<WriteStep> part, BadRecordException refusal) {
    boolean started = false;
    for (WriteStep step :
        refusal.violation() == Violation.FOREIGN_KEY ? part : List.<WriteStep>of()) {
      for (WaitingRecord record : step.records()) {
        for (WaitingChange change : record.changes) {
          started |= probe.startAsking(change.ties());
        }
      }
    }
    return started;
  }

  private void refused(WriteStep step, BadRecordException cause, boolean errorsTolerated) {
    if (step.purpose() == Purpose.TENTATIVE) {
      return;
    }
    WaitingRecord record = step.last();
    if (step.truncates()
        && (step.purpose() == Purpose.LAST_TRY || cause.violation() != Violation.FOREIGN_KEY)) {
      throw WriteRounds.refusedTruncate(record, cause.getMessage());
    }
    boolean waits = step.purpose() != Purpose.LAST_TRY && mayPass(record, cause);
    if (waits || step.records().size() > 1) {
      rowsOf(step).forEach(stoppedRows::add);
    }
    outcome.learned |= record.refusal == null;
    if (waits) {
      record.refuse(cause, context.clock().nanoTime());
    } else if (step.records().size() > 1 && step.changes().size() > 1) {
      // Any of the changes may be at fault, so each is to be written on its own.
      step.records().forEach(each -> each.replaceable = false);
    } else {
      record.reject(step.purpose() == Purpose.LAST_TRY ? afterWaiting(cause) : cause);
      // Reporting bad records together saves a wait for the dead-letter queue for each.
      steps.add(errorsTolerated ? steps.size() : done, WriteStep.of(Purpose.ORDINARY, record));
    }
  }

  /**
   * A unique value may be one that another row has yet to give up. The source of a change event has
   * seen to that.
   */
  private boolean mayPass(WaitingRecord record, BadRecordException cause) {
    return switch (cause.violation()) {
      case FOREIGN_KEY -> true;
      case UNIQUE_KEY ->
          record.changes.stream().allMatch(each -> each.change().target().upserts())
              && (record.first().isChangeEvent() || othersWait || !stoppedRows.isEmpty());
      case OTHER -> false;
    };
  }

  private BadRecordException afterWaiting(BadRecordException cause) {
    return cause.violation() == Violation.OTHER
        ? cause
        : new BadRecordException(
            cause.getMessage()
                + "; no other change has mended that within "
                + RowOptions.FOREIGN_KEY_WAIT
                + "="
                + context.options().rows().foreignKeyWait().toMillis());
  }

  private void report(List<WriteStep> some) {
    context.deadLetter(
        some.stream()
            .flatMap(step -> step.records().stream())
            .flatMap(record -> record.results.stream())
            .filter(result -> result.state() == BufferedRecord.State.REJECTED)
            .toList());
  }

  private static Stream<RowId> rowsOf(WriteStep step) {
    return step.records().stream()
        .flatMap(record -> record.changes.stream())
        .flatMap(change -> Stream.of(change.row(), change.keyChange()))
        .filter(Objects::nonNull);
  }
}
