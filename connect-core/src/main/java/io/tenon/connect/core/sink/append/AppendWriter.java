package io.tenon.connect.core.sink.append;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.Bisection;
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
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes batches to an {@link AppendStore}, one insert for each {@link Appender}. There is no
 * transaction to roll back, so each event is marked as soon as it is dealt with, and a batch that
 * starts over leaves those out. A bad record is reported before any insert that passes it.
 */
public final class AppendWriter implements BatchWriter {
  private static final Logger LOG = LoggerFactory.getLogger(AppendWriter.class);

  private final RecordBuffer buffer;
  private final AppendStore store;
  private final ChangeMapper mapper;
  private final Retrier.Policy retryPolicy;
  private final SinkMetrics metrics;
  private final Duration linger;
  private final @Nullable StreamStates intents;

  public AppendWriter(
      SinkOptions options, RecordBuffer buffer, AppendStore store, SinkMetrics metrics) {
    this.buffer = buffer;
    this.store = store;
    this.metrics = metrics;
    mapper = new ChangeMapper(options, store);
    retryPolicy = options.retry();
    linger = requireNonNull(options.appends()).linger();
    intents = options.keepsIntents() ? new StreamStates(store) : null;
  }

  @Override
  public void writeNext() throws InterruptedException {
    List<BufferedRecord> batch = buffer.nextBatch(linger, intents != null);
    try {
      writeWithRetries(batch);
    } catch (ConnectException e) {
      if (intents != null && !Thread.currentThread().isInterrupted()) {
        intents.finishAfter(e);
      }
      throw e;
    }
  }

  private void writeWithRetries(List<BufferedRecord> batch) throws InterruptedException {
    Retrier retrier = new Retrier(retryPolicy, Clock.SYSTEM, metrics.retries::increment);
    mapper.startBatch();
    mapper.logVersions().startAttempt();
    while (!Thread.interrupted()) {
      try {
        write(batch, retrier);
        return;
      } catch (TableChangedException e) {
        mapper.invalidate(e.table());
      } catch (FencedException e) {
        LOG.debug("Another task has claimed a stream, so the batch starts over", e);
      } catch (OutageException e) {
        retrier.backOff(e);
      }
    }
    throw new InterruptedException();
  }

  @Override
  public void forget(Set<TopicPartition> partitions) {
    if (intents != null) {
      intents.forget(partitions);
    }
  }

  private void write(List<BufferedRecord> batch, Retrier retrier) throws InterruptedException {
    boolean errorsTolerated = buffer.awaitReports(intents != null);
    List<TableChange> changes = new ArrayList<>(batch.size());
    List<BufferedRecord> bad = new ArrayList<>();
    if (intents != null) {
      intents.expect(batch);
    }
    int end = read(batch, errorsTolerated, changes, bad);
    if (errorsTolerated) {
      report(bad);
    }
    // An upsert needs no intent, since a repeat of it changes nothing.
    Map<Boolean, List<TableChange>> byNeed =
        changes.stream()
            .collect(partitioningBy(each -> intents != null && !each.target().upserts()));
    if (intents != null) {
      intents.startBatch(batch.subList(0, end));
    }
    write(byTable(requireNonNull(byNeed.get(false))), errorsTolerated, retrier);
    if (intents != null) {
      List<TableChange> unsent =
          new InDoubtRecovery(store, intents, retrier, this::skip)
              .resolve(requireNonNull(byNeed.get(true)));
      write(ExactlyOnceAppender.claim(store, intents, unsent), errorsTolerated, retrier);
      intents.finish();
    }
    mapper.logVersions().moved().forEach(cursors -> retrier.run(() -> store.storeCursors(cursors)));
    mapper.logVersions().committed();
    retrier.succeeded();
    buffer.settleHandled(end);
    if (!errorsTolerated) {
      report(bad);
    }
  }

  /**
   * Returns how many events may be dealt with now: until errors are tolerated, none from a bad
   * record on.
   */
  private int read(
      List<BufferedRecord> batch,
      boolean errorsTolerated,
      List<TableChange> changes,
      List<BufferedRecord> bad) {
    for (int i = 0; i < batch.size(); i++) {
      BufferedRecord record = batch.get(i);
      if (!record.handled && record.rejection == null) {
        readInto(changes, record);
      }
      if (!record.handled && record.rejection != null) {
        bad.add(record);
        if (!errorsTolerated) {
          changes.removeIf(change -> change.record().isOfSameRecord(record));
          return RecordBoundaries.atMost(batch, same -> same, i);
        }
      }
    }
    return batch.size();
  }

  private void readInto(List<TableChange> changes, BufferedRecord record) {
    try {
      Table table = intents == null ? null : mapper.insertedInto(record);
      TableChange change =
          table != null && requireNonNull(intents).of(record, table.name()).isStored(record)
              ? null
              : mapper.map(record);
      if (change == null) {
        skip(record);
      } else {
        TableChange retraction = change.retraction();
        if (retraction != null) {
          changes.add(retraction);
        }
        changes.add(change);
      }
    } catch (BadRecordException e) {
      mapper.checkTablesOnce();
      record.reject(e);
    }
  }

  private Map<Appender, List<TableChange>> byTable(List<TableChange> changes) {
    Map<Appender, List<TableChange>> appenders = new LinkedHashMap<>();
    for (TableChange change : changes) {
      appenders
          .computeIfAbsent(
              new AtLeastOnceAppender(store, change.target().table().name()),
              appender -> new ArrayList<>())
          .add(change);
    }
    return appenders;
  }

  private void write(
      Map<Appender, List<TableChange>> appenders, boolean errorsTolerated, Retrier retrier)
      throws InterruptedException {
    for (Map.Entry<Appender, List<TableChange>> appender : appenders.entrySet()) {
      write(appender.getKey(), appender.getValue(), errorsTolerated, retrier);
    }
  }

  /** Only a record that is refused alone is rejected. */
  private void write(
      Appender appender, List<TableChange> changes, boolean errorsTolerated, Retrier retrier)
      throws InterruptedException {
    int done = 0;
    Bisection cuts = new Bisection(changes.size());
    while (done < changes.size()) {
      List<TableChange> rest = changes.subList(done, changes.size());
      List<TableChange> part = rest.subList(0, wholeRecords(rest, cuts.next(done)));
      try {
        send(appender, part, retrier);
        done += part.size();
        cuts.accepted();
      } catch (BadRecordException e) {
        if (wholeRecords(part, 1) == part.size()) {
          part.forEach(change -> change.record().reject(e));
          if (intents != null && !errorsTolerated) {
            // The report may end the task, whose successor should find no intent in doubt.
            intents.finish();
          }
          report(records(part).stream().distinct().toList());
          done += part.size();
        } else {
          int named = cuts.heedsNames(done) ? indexOfNamed(part, e) : -1;
          cuts.refused(done, startOfRecord(part, named < 0 ? part.size() / 2 : named), named >= 0);
        }
      }
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  private void send(Appender appender, List<TableChange> part, Retrier retrier) {
    List<TableChange> rows = InsertBuilder.latestPerKey(part);
    long start = System.nanoTime();
    appender.send(rows, retrier);
    metrics.wrote(part.size(), System.nanoTime() - start);
    metrics.appended(rows, part.size());
    buffer.handled(records(part));
  }

  private void skip(BufferedRecord record) {
    metrics.skipped.increment();
    buffer.handled(List.of(record));
  }

  private void report(List<BufferedRecord> bad) throws InterruptedException {
    metrics.rejected.add(bad.size());
    buffer.reportAhead(bad);
    buffer.awaitReports(intents != null);
  }

  /** About this many changes: more if that would part the rows of one record. */
  private int wholeRecords(List<TableChange> changes, int length) {
    return keepsRecordsWhole(changes)
        ? RecordBoundaries.atLeast(changes, TableChange::record, length)
        : Math.min(length, changes.size());
  }

  private int startOfRecord(List<TableChange> changes, int index) {
    return keepsRecordsWhole(changes)
        ? RecordBoundaries.atMost(changes, TableChange::record, index)
        : index;
  }

  /**
   * The deletes and the upserts of one record have one version, so only their order tells them
   * apart.
   */
  private boolean keepsRecordsWhole(List<TableChange> changes) {
    return intents != null || changes.get(0).target().upserts();
  }

  /** The store counts the rows that it was sent, which were merged. It is -1 if none was named. */
  private static int indexOfNamed(List<TableChange> part, BadRecordException refusal) {
    List<TableChange> rows = InsertBuilder.latestPerKey(part);
    int row = refusal.row().orElse(rows.size());
    return row < rows.size() ? records(part).indexOf(rows.get(row).record()) : -1;
  }

  private static List<BufferedRecord> records(List<TableChange> changes) {
    return changes.stream().map(TableChange::record).toList();
  }
}
