package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.table.CommitInDoubtException;
import io.tenon.connect.core.table.Step;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.table.TableStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes a batch from its front, a transaction at a time. The first transaction is the whole batch.
 * When the database refuses one, the next is half as long, until the record at fault stands alone;
 * each success doubles the length again. Every try is merged anew from its own records, so the
 * change that a rejected one had replaced lands after all.
 */
final class TransactionWriter implements BatchWriter {
  private final RecordBuffer buffer;
  private final TableStore store;
  private final ChangeReader reader;
  private final Retry.Policy retries;
  private final SinkMetrics metrics;

  /** The front of a batch, read and merged. */
  private record Transaction(
      List<Event> events,
      List<Step> steps,
      int changes,
      Map<Event, BadRecordException> rejections) {}

  TransactionWriter(
      SinkOptions options, RecordBuffer buffer, TableStore store, SinkMetrics metrics) {
    this.buffer = buffer;
    this.store = store;
    this.reader = new ChangeReader(options, store);
    this.retries = options.retry();
    this.metrics = metrics;
  }

  @Override
  public void writeNext() throws InterruptedException {
    List<Event> batch = buffer.nextBatch(Duration.ZERO, false);
    reader.startBatch();
    Retry retry = new Retry(retries, metrics.retries::increment);
    int done = 0;
    int length = batch.size();
    while (done < batch.size()) {
      boolean errorsTolerated = buffer.awaitReports(false);
      List<Event> events = batch.subList(done, Math.min(done + length, batch.size()));
      try {
        Transaction transaction = read(events, errorsTolerated);
        events = transaction.events;
        commit(transaction, retry);
        done += events.size();
        length = Math.min(2 * length, batch.size());
        retry.succeeded();
      } catch (BadRecordException e) {
        retry.succeeded();
        length = Math.max(1, events.size() / 2);
        if (events.size() == 1) {
          events.get(0).reject(e);
        }
      } catch (TableChangedException e) {
        reader.forget(e.table());
      } catch (OutageException e) {

        // A shorter transaction holds fewer locks, and may meet a deadline that this one missed.
        length = Math.max(1, events.size() / 2);

        retry.backOff(e);
      }
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  /** Reads as many of the events as may be written now. */
  private Transaction read(List<Event> events, boolean errorsTolerated) {
    StepPlanner planner = new StepPlanner();
    Map<Event, BadRecordException> rejections = new HashMap<>();
    int count = 0;
    int changes = 0;
    boolean stopped = false;
    while (count < events.size() && !stopped && !planner.isFull()) {
      Event event = events.get(count++);
      stopped = event.rejection != null && !errorsTolerated;
      try {
        Change change = event.rejection == null ? reader.read(event) : null;
        if (change != null) {
          planner.add(change);
          changes++;
        }
      } catch (BadRecordException e) {
        reader.checkTablesOnce();
        rejections.put(event, e);
        stopped = !errorsTolerated;
      }
    }
    return new Transaction(events.subList(0, count), planner.steps(), changes, rejections);
  }

  private void commit(Transaction transaction, Retry retry) {
    try {
      if (!transaction.steps.isEmpty()) {
        long start = System.nanoTime();
        store.write(transaction.steps);
        metrics.wrote(transaction.events.size(), System.nanoTime() - start);
      }
    } catch (CommitInDoubtException doubt) {
      resolve(doubt, transaction.events, retry);
    }
    transaction.rejections.forEach(Event::reject);
    int rejected =
        (int) transaction.events.stream().filter(event -> event.rejection != null).count();
    int size = transaction.events.size();
    metrics.committed(
        transaction.steps, transaction.changes, size - transaction.changes - rejected, rejected);
    buffer.settle(size);
  }

  /**
   * Returns only if the commit took effect. Sent again, its changes could clash with their own
   * rows.
   */
  private void resolve(CommitInDoubtException doubt, List<Event> events, Retry retry) {
    CommitInDoubtException.Outcome outcome = CommitInDoubtException.Outcome.UNKNOWN;
    try {
      while (true) {
        try {
          outcome = doubt.inquire();
          break;
        } catch (OutageException e) {

          retry.backOff(e);
        }
      }
    } finally {
      if (outcome == CommitInDoubtException.Outcome.UNKNOWN) {
        events.forEach(event -> event.maybeWritten = true);
      }
    }
    if (outcome != CommitInDoubtException.Outcome.COMMITTED) {
      throw new OutageException(String.valueOf(doubt.getMessage()), doubt);
    }
  }
}
