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
  private final ChangeMapper mapper;
  private final Retrier.Policy retryPolicy;
  private final SinkMetrics metrics;
  private final @Nullable StoredOffsetTracker ledger;

  /** The front of a batch, read and merged. */
  private record Transaction(
      List<BufferedRecord> records,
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
    this.mapper = new ChangeMapper(options, store);
    this.retryPolicy = options.retry();
    this.metrics = metrics;
    this.ledger = ledger;
  }

  @Override
  public void writeNext() throws InterruptedException {
    List<BufferedRecord> batch = buffer.nextBatch(Duration.ZERO, ledger != null);
    mapper.startBatch();
    Retrier retrier = new Retrier(retryPolicy, Clock.SYSTEM, metrics.retries::increment);
    int done = 0;
    int length = batch.size();
    while (done < batch.size()) {
      boolean errorsTolerated = buffer.awaitReports(ledger != null);
      List<BufferedRecord> rest = batch.subList(done, batch.size());
      List<BufferedRecord> records = rest.subList(0, cut(rest, length));
      try {
        Transaction transaction = read(records, errorsTolerated);
        records = transaction.records;
        if (ledger != null && !transaction.rejections.isEmpty()) {
          length = reportFirst(transaction, errorsTolerated);
          continue;
        }
        commit(transaction, retrier);
        done += records.size();
        length = Math.min(2 * length, batch.size());
        retrier.succeeded();
      } catch (BadRecordException e) {
        retrier.succeeded();
        length = half(records);
        if (cut(records, 1) == records.size()) {
          records.forEach(record -> record.reject(e));
        }
      } catch (TableChangedException e) {
        mapper.invalidate(e.table());
      } catch (OffsetsMovedException e) {
        retrier.run(requireNonNull(ledger)::refresh);
      } catch (OutageException e) {
        // A shorter transaction holds fewer locks, and may meet a deadline that this one missed.
        length = half(records);
        retrier.backOff(e);
      }
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  /** Reads as many of the events as may be written now. */
  private Transaction read(List<BufferedRecord> records, boolean errorsTolerated) {
    BatchPlanner planner = new BatchPlanner(options.remembersDeletes());
    mapper.logVersions().startAttempt();
    Map<BufferedRecord, BadRecordException> rejections = new LinkedHashMap<>();
    StoredOffsetTracker.OffsetUpdate offsets = ledger == null ? null : ledger.begin();
    int count = 0;
    int changes = 0;
    int end = records.size();
    while (count < end) {
      BufferedRecord record = records.get(count++);
      if (offsets != null && offsets.add(record)) {
        // It was dealt with before, whatever seems wrong with it now.
        record.rejection = record.handled ? record.rejection : null;
      } else if (!record.handled) {
        changes += plan(record, planner, rejections) ? 1 : 0;
      }
      if (planner.isFull() || (!errorsTolerated && !rejections.isEmpty())) {
        end = cut(records, count);
      }
    }
    TransactionPlan plan = TransactionPlan.of(planner, options, store, mapper.logVersions());
    return new Transaction(
        records.subList(0, count), plan, changes - plan.ignored(), rejections, offsets);
  }

  /** Returns whether the event asks for a change. */
  private boolean plan(
      BufferedRecord record,
      BatchPlanner planner,
      Map<BufferedRecord, BadRecordException> rejections) {
    if (record.rejection != null) {
      rejections.put(record, record.rejection);
      return false;
    }
    try {
      TableChange change = mapper.map(record);
      if (change != null) {
        TableChange retraction = change.retraction();
        if (retraction != null) {
          planner.add(retraction);
        }
        planner.add(change);
      }
      return change != null;
    } catch (BadRecordException e) {
      mapper.checkTablesOnce();
      rejections.put(record, e.at(record.position()));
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
        transaction.records.stream()
            .takeWhile(record -> !record.isOfSameRecord(bad.get(0)))
            .count();
    if (!errorsTolerated && before > 0) {
      return (int) before;
    }
    transaction.rejections.forEach((record, cause) -> record.rejection = cause);
    metrics.rejected.add(bad.size());
    buffer.reportAhead(bad);
    return transaction.records.size();
  }

  private void commit(Transaction transaction, Retrier retrier) {
    StoredOffsetTracker.OffsetUpdate offsets = transaction.offsets;
    List<StoredOffset.Move> moves = offsets == null ? List.of() : offsets.moves();
    try {
      if (!transaction.plan.isEmpty() || !moves.isEmpty()) {
        long start = System.nanoTime();
        store.write(transaction.plan.batches(), moves, transaction.plan.versions());
        metrics.wrote(transaction.records.size(), System.nanoTime() - start);
      }
    } catch (CommitInDoubtException doubt) {
      resolve(doubt, transaction.records, retrier);
    }
    mapper.logVersions().committed();
    if (offsets != null) {
      offsets.committed();
    }
    transaction.rejections.forEach((record, cause) -> record.rejection = cause);
    int rejected =
        (int) transaction.records.stream().filter(record -> record.rejection != null).count();
    int size = transaction.records.size();
    metrics.committed(
        transaction.plan.batches(),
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
      CommitInDoubtException doubt, List<BufferedRecord> records, Retrier retrier) {
    CommitInDoubtException.Outcome outcome = CommitInDoubtException.Outcome.UNKNOWN;
    try {
      outcome = retrier.call(doubt::inquire);
    } finally {
      if (outcome == CommitInDoubtException.Outcome.UNKNOWN) {
        records.forEach(record -> record.maybeWritten = true);
      }
    }
    if (outcome != CommitInDoubtException.Outcome.COMMITTED) {
      throw new OutageException(String.valueOf(doubt.getMessage()), doubt);
    }
  }

  private int cut(List<BufferedRecord> records, int length) {
    return ledger == null
        ? Math.min(length, records.size())
        : RecordBoundaries.atLeast(records, record -> record, length);
  }

  private int half(List<BufferedRecord> records) {
    int half = records.size() / 2;
    return Math.max(
        1, ledger == null ? half : RecordBoundaries.atMost(records, record -> record, half));
  }
}
