package io.tenon.connect.core.sink.transactional;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordBoundaries;
import io.tenon.connect.core.sink.buffer.RecordBuffer;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.mapping.ChangeMapper;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.writer.BatchWriter;
import io.tenon.connect.core.sink.writer.SinkMetrics;
import io.tenon.connect.core.store.CommitInDoubtException;
import io.tenon.connect.core.store.OffsetsMovedException;
import io.tenon.connect.core.store.StoredOffset;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a batch from its front, a transaction at a time. The first transaction is the whole batch.
 * When the database refuses one, the next is half as long, until the record at fault stands alone;
 * each success doubles the length again. Every try is merged anew from its own records, so the
 * change that a rejected one had replaced lands after all.
 *
 * <p>With a ledger, each transaction also moves the stored offsets. It then holds all the events of
 * a record or none, and passes a bad record only once that is in the dead-letter queue.
 */
public final class TransactionWriter implements BatchWriter {
  private final SinkOptions options;
  private final RecordBuffer buffer;
  private final TableStore store;
  private final ChangeMapper reader;
  private final Retrier.Policy retries;
  private final SinkMetrics metrics;
  private final @Nullable StoredOffsetTracker ledger;

  /** The front of a batch, read and merged. */
  private record Transaction(
      List<BufferedRecord> events,
      TransactionPlan plan,
      int changes,
      Map<BufferedRecord, BadRecordException> rejections,
      StoredOffsetTracker.@Nullable OffsetUpdate offsets) {}

  public TransactionWriter(
      SinkOptions options,
      RecordBuffer buffer,
      TableStore store,
      SinkMetrics metrics,
      @Nullable StoredOffsetTracker ledger) {
    this.options = options;
    this.buffer = buffer;
    this.store = store;
    this.reader = new ChangeMapper(options, store);
    this.retries = options.retry();
    this.metrics = metrics;
    this.ledger = ledger;
  }

  @Override
  public void writeNext() throws InterruptedException {
    List<BufferedRecord> batch = buffer.nextBatch(Duration.ZERO, ledger != null);
    reader.startBatch();
    Retrier retry = new Retrier(retries, Clock.SYSTEM, metrics.retries::increment);
    int done = 0;
    int length = batch.size();
    while (done < batch.size()) {
      boolean errorsTolerated = buffer.awaitReports(ledger != null);
      List<BufferedRecord> rest = batch.subList(done, batch.size());
      List<BufferedRecord> events = rest.subList(0, cut(rest, length));
      try {
        Transaction transaction = read(events, errorsTolerated);
        events = transaction.events;
        if (ledger != null && !transaction.rejections.isEmpty()) {
          length = reportFirst(transaction, errorsTolerated);
          continue;
        }
        commit(transaction, retry);
        done += events.size();
        length = Math.min(2 * length, batch.size());
        retry.succeeded();
      } catch (BadRecordException e) {
        retry.succeeded();
        length = half(events);
        if (cut(events, 1) == events.size()) {
          events.forEach(event -> event.reject(e));
        }
      } catch (TableChangedException e) {
        reader.forget(e.table());
      } catch (OffsetsMovedException e) {
        retry.run(requireNonNull(ledger)::refresh);
      } catch (OutageException e) {
        // A shorter transaction holds fewer locks, and may meet a deadline that this one missed.
        length = half(events);
        retry.backOff(e);
      }
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  /** Reads as many of the events as may be written now. */
  private Transaction read(List<BufferedRecord> events, boolean errorsTolerated) {
    BatchPlanner planner = new BatchPlanner(options.remembersDeletes());
    reader.logVersions().startPass();
    Map<BufferedRecord, BadRecordException> rejections = new LinkedHashMap<>();
    StoredOffsetTracker.OffsetUpdate offsets = ledger == null ? null : ledger.pass();
    int count = 0;
    int changes = 0;
    int end = events.size();
    while (count < end) {
      BufferedRecord event = events.get(count++);
      if (offsets != null && offsets.add(event)) {
        // It was dealt with before, whatever seems wrong with it now.
        event.rejection = event.handled ? event.rejection : null;
      } else if (!event.handled) {
        changes += plan(event, planner, rejections) ? 1 : 0;
      }
      if (planner.isFull() || (!errorsTolerated && !rejections.isEmpty())) {
        end = cut(events, count);
      }
    }
    TransactionPlan plan = TransactionPlan.of(planner, options, store, reader.logVersions());
    return new Transaction(
        events.subList(0, count), plan, changes - plan.ignored(), rejections, offsets);
  }

  /** Returns whether the event asks for a change. */
  private boolean plan(
      BufferedRecord event,
      BatchPlanner planner,
      Map<BufferedRecord, BadRecordException> rejections) {
    if (event.rejection != null) {
      rejections.put(event, event.rejection);
      return false;
    }
    try {
      TableChange change = reader.read(event);
      if (change != null) {
        TableChange retraction = change.retraction();
        if (retraction != null) {
          planner.add(retraction);
        }
        planner.add(change);
      }
      return change != null;
    } catch (BadRecordException e) {
      reader.checkTablesOnce();
      rejections.put(event, e.at(event.position()));
      return false;
    }
  }

  /**
   * Passes the bad records on, and returns the length of the next try. If they may fail the task,
   * the records before them are written first.
   */
  private int reportFirst(Transaction transaction, boolean errorsTolerated) {
    List<BufferedRecord> bad = List.copyOf(transaction.rejections.keySet());
    long before =
        transaction.events.stream().takeWhile(event -> !event.isOfSameRecord(bad.get(0))).count();
    if (!errorsTolerated && before > 0) {
      return (int) before;
    }
    transaction.rejections.forEach((event, cause) -> event.rejection = cause);
    metrics.rejected.add(bad.size());
    buffer.reportAhead(bad);
    return transaction.events.size();
  }

  private void commit(Transaction transaction, Retrier retry) {
    StoredOffsetTracker.OffsetUpdate offsets = transaction.offsets;
    List<StoredOffset.Move> moves = offsets == null ? List.of() : offsets.moves();
    try {
      if (!transaction.plan.isEmpty() || !moves.isEmpty()) {
        long start = System.nanoTime();
        store.write(transaction.plan.steps(), moves, transaction.plan.versions());
        metrics.wrote(transaction.events.size(), System.nanoTime() - start);
      }
    } catch (CommitInDoubtException doubt) {
      resolve(doubt, transaction.events, retry);
    }
    reader.logVersions().committed();
    if (offsets != null) {
      offsets.committed();
    }
    transaction.rejections.forEach((event, cause) -> event.rejection = cause);
    int rejected =
        (int) transaction.events.stream().filter(event -> event.rejection != null).count();
    int size = transaction.events.size();
    metrics.committed(
        transaction.plan.steps(),
        transaction.changes,
        size - transaction.changes - rejected,
        ledger == null ? rejected : 0);
    buffer.settle(size);
  }

  /**
   * Returns only if the commit took effect. Sent again, its changes could clash with their own
   * rows.
   */
  private static void resolve(
      CommitInDoubtException doubt, List<BufferedRecord> events, Retrier retry) {
    CommitInDoubtException.Outcome outcome = CommitInDoubtException.Outcome.UNKNOWN;
    try {
      outcome = retry.call(doubt::inquire);
    } finally {
      if (outcome == CommitInDoubtException.Outcome.UNKNOWN) {
        events.forEach(event -> event.maybeWritten = true);
      }
    }
    if (outcome != CommitInDoubtException.Outcome.COMMITTED) {
      throw new OutageException(String.valueOf(doubt.getMessage()), doubt);
    }
  }

  private int cut(List<BufferedRecord> events, int length) {
    return ledger == null
        ? Math.min(length, events.size())
        : RecordBoundaries.atLeast(events, event -> event, length);
  }

  private int half(List<BufferedRecord> events) {
    int half = events.size() / 2;
    return Math.max(
        1, ledger == null ? half : RecordBoundaries.atMost(events, event -> event, half));
  }
}
