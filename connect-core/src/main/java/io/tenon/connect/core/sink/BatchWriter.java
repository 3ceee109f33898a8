package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.record.Position;
import io.tenon.connect.core.table.Step;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.table.TableStore;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes a batch from its front, a transaction at a time. The first transaction is the whole batch.
 * When the database refuses one, the next is half as long, until the record at fault stands alone;
 * each success doubles the length again. Every try is merged anew from its own records, so the
 * change that a rejected one had replaced lands after all.
 */
final class BatchWriter {
  private final RecordBuffer buffer;
  private final TableStore store;
  private final ChangeReader reader;
  private final Retry retry;
  private final SinkMetrics metrics;
  private boolean tablesChecked;

  BatchWriter(SinkOptions options, RecordBuffer buffer, TableStore store, SinkMetrics metrics) {
    this.buffer = buffer;
    this.store = store;
    this.reader = new ChangeReader(options, store);
    this.retry = new Retry(options.retry());
    this.metrics = metrics;
  }

  void write(List<Pending> batch) throws InterruptedException {
    forgetReadings(batch);
    tablesChecked = false;
    List<Pending> rest = batch;
    int length = batch.size();
    while (!rest.isEmpty()) {
      boolean errorsTolerated = buffer.awaitLeaveToWrite();
      List<Pending> window = rest.subList(0, Math.min(length, rest.size()));
      try {
        window = read(window, errorsTolerated);
        commit(window);
        rest = batch.subList(batch.size() - rest.size() + window.size(), batch.size());
        length = (int) Math.min(2L * length, batch.size());
        retry.succeeded();
      } catch (BadRecordException e) {
        retry.succeeded();
        length = Math.max(1, window.size() / 2);
        if (window.size() == 1) {
          reject(window.get(0), e);
        }
      } catch (TableChangedException e) {
        reader.forget(e.table());
        forgetReadings(rest);
      } catch (OutageException e) {
        if (e.commitInDoubt()) {
          window.forEach(pending -> pending.maybeWritten = true);
          forgetReadings(window);
        }
        // A shorter transaction holds fewer locks, and may meet a deadline that this one missed.
        length = Math.max(1, window.size() / 2);
        metrics.retries.increment();
        retry.backOff(e);
      }
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  /** Reads each record, and returns as much of the window as may be written now. */
  private List<Pending> read(List<Pending> window, boolean errorsTolerated) {
    for (int i = 0; i < window.size(); i++) {
      Pending pending = window.get(i);
      if (pending.change == null && pending.rejection == null) {
        read(pending);
      }
      if (pending.rejection != null && !errorsTolerated) {
        return window.subList(0, i + 1);
      }
    }
    return window;
  }

  private void read(Pending pending) {
    try {
      pending.change = reader.read(pending.record, pending.maybeWritten);
    } catch (BadRecordException e) {
      // The record may be right for a table that was altered after we described it.
      if (!tablesChecked) {
        reader.checkTables();
        tablesChecked = true;
      }
      reject(pending, e);
    }
  }

  private void commit(List<Pending> window) {
    List<Change> changes = new ArrayList<>(window.size());
    int rejected = 0;
    for (Pending pending : window) {
      if (pending.rejection != null) {
        rejected++;
      } else if (pending.change != null) {
        changes.add(pending.change);
      }
    }
    List<Step> steps = StepPlanner.plan(changes);
    if (!steps.isEmpty()) {
      store.write(steps);
    }
    metrics.committed(steps, changes.size(), window.size() - changes.size() - rejected, rejected);
    buffer.settle(window.size());
  }

  private static void reject(Pending pending, BadRecordException cause) {
    pending.rejection = cause.at(Position.of(pending.record));
  }

  private static void forgetReadings(List<Pending> records) {
    for (Pending pending : records) {
      pending.change = null;
      pending.rejection = null;
    }
  }
}
