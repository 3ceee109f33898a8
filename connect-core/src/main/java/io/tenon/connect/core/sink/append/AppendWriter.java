package io.tenon.connect.core.sink.append;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.Bisection;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.progress.Activity;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordBoundaries;
import io.tenon.connect.core.sink.buffer.RecordBuffer;
import io.tenon.connect.core.sink.config.AppendOptions;
import io.tenon.connect.core.sink.mapping.ChangeMapper;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.writer.BatchWriter;
import io.tenon.connect.core.sink.writer.WriterContext;
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes batches to an {@link AppendStore}, one insert for each {@link Appender}. There is no
 * transaction to roll back, so each record is marked as soon as it is written, and a batch that
 * starts over leaves the marked records out. A bad record is reported before any insert passes it.
 */
public final class AppendWriter implements BatchWriter {
  private static final Logger LOG = LoggerFactory.getLogger(AppendWriter.class);

  private final WriterContext context;
  private final RecordBuffer buffer;
  private final AppendStore store;
  private final ChangeMapper mapper;
  private final Duration linger;
  private final AppendProtocol protocol;

  public AppendWriter(
      WriterContext context, AppendOptions options, AppendStore store, ChangeMapper mapper) {
    this.context = context;
    this.store = store;
    this.mapper = mapper;
    buffer = context.buffer();
    mapper.onTableFound(context.metrics().tables::bind);
    linger = options.linger();
    protocol =
        options.keepsIntents()
            ? new IntentProtocol(store, mapper, context.clock())
            : AppendProtocol.AT_LEAST_ONCE;
  }

  @Override
  public void writeNext() throws InterruptedException {
    List<BufferedRecord> batch = context.nextBatch(linger);
    try {
      writeWithRetries(batch);
    } catch (ConnectException failure) {
      if (!Thread.currentThread().isInterrupted()) {
        try {
          protocol.finish();
        } catch (ConnectException further) {
          failure.addSuppressed(further);
        }
      }
      throw failure;
    }
  }

  @Override
  public void forget(Set<TopicPartition> partitions) {
    protocol.forget(partitions);
  }

  private void writeWithRetries(List<BufferedRecord> batch) throws InterruptedException {
    Retrier retrier = context.newRetrier();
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

  private void write(List<BufferedRecord> batch, Retrier retrier) throws InterruptedException {
    boolean errorsTolerated = context.awaitReports();
    List<TableChange> changes = new ArrayList<>(batch.size());
    List<BufferedRecord> bad = new ArrayList<>();
    protocol.expect(batch);
    int end = map(batch, errorsTolerated, changes, bad);
    if (errorsTolerated) {
      report(bad);
    }
    Activity.noteNoTable();
    protocol.startWriting(batch.subList(0, end));
    TableChange truncate =
        changes.isEmpty() || !changes.get(changes.size() - 1).truncates()
            ? null
            : changes.remove(changes.size() - 1);
    Map<Boolean, List<TableChange>> byNeed =
        changes.stream().collect(partitioningBy(protocol::needsIntent));
    write(byTable(requireNonNull(byNeed.get(false))), errorsTolerated, retrier);
    write(
        protocol.claim(requireNonNull(byNeed.get(true)), retrier, this::skip),
        errorsTolerated,
        retrier);
    protocol.finish();
    if (truncate != null) {
      truncate(truncate, retrier);
    }
    mapper.logVersions().moved().forEach(cursors -> retrier.run(() -> store.storeCursors(cursors)));
    mapper.logVersions().committed();
    retrier.succeeded();
    buffer.removeSettled(end);
    if (!errorsTolerated) {
      report(bad);
    }
  }

  /**
   * Fills the two lists, and returns how many records may be written now. Until errors are known to
   * be tolerated, that excludes the first bad record and all after it. A truncate is the last of
   * them.
   */
  private int map(
      List<BufferedRecord> batch,
      boolean errorsTolerated,
      List<TableChange> changes,
      List<BufferedRecord> bad) {
    Consumer<TableChange> toChanges = changes::add;
    for (int i = 0; i < batch.size(); i++) {
      BufferedRecord record = batch.get(i);
      if (record.state() == BufferedRecord.State.UNWRITTEN) {
        map(record, toChanges);
      }
      if (record.state() == BufferedRecord.State.REJECTED) {
        bad.add(record);
        if (!errorsTolerated) {
          changes.removeIf(change -> change.record().isOfSameRecord(record));
          return RecordBoundaries.KEPT.atMost(batch, same -> same, i);
        }
      } else if (record.truncated() != null && !record.isSettled()) {
        return i + 1;
      }
    }
    return batch.size();
  }

  private void map(BufferedRecord record, Consumer<TableChange> changes) {
    try {
      if (protocol.isStored(record) || !mapper.map(record, changes)) {
        skip(record);
      }
    } catch (BadRecordException e) {
      mapper.checkTablesOnce();
      record.reject(e);
    }
  }

  private Map<Appender, List<TableChange>> byTable(List<TableChange> changes) {
    return changes.stream()
        .collect(
            groupingBy(
                change ->
                    new AtLeastOnceAppender(store, change.target().table().name(), context.clock()),
                LinkedHashMap::new,
                toList()));
  }

  private void write(
      Map<Appender, List<TableChange>> appenders, boolean errorsTolerated, Retrier retrier)
      throws InterruptedException {
    for (Map.Entry<Appender, List<TableChange>> appender : appenders.entrySet()) {
      List<TableChange> changes = appender.getValue();
      if (changes.get(0).target().hasNoKey()
          && changes.stream().anyMatch(TableChange::deletesEqualRow)) {
        writeInSegments(
            new EqualRows(store.storedRows().byValue()),
            appender.getKey(),
            changes,
            errorsTolerated,
            retrier);
      } else if (changes.stream().anyMatch(UnchangedValues::concerns)) {
        writeInSegments(
            new UnchangedValues(store.storedRows()),
            appender.getKey(),
            changes,
            errorsTolerated,
            retrier);
      } else {
        write(appender.getKey(), changes, errorsTolerated, retrier);
      }
    }
  }

  private void writeInSegments(
      Segment.Source segments,
      Appender appender,
      List<TableChange> changes,
      boolean errorsTolerated,
      Retrier retrier)
      throws InterruptedException {
    for (int done = 0; done < changes.size(); ) {
      Activity.noteTable(changes.get(done).target().table().name());
      Segment segment = segments.next(changes.subList(done, changes.size()), errorsTolerated);
      segment.skipped.stream().distinct().forEach(this::skip);
      if (errorsTolerated) {
        reject(segment, true);
      }
      if (!segment.rows.isEmpty()) {
        write(appender, segment.rows, errorsTolerated, retrier);
      }
      if (!errorsTolerated) {
        reject(segment, false);
      }
      done += segment.length;
    }
  }

  /** Bisects a refused insert. Only a record that the store refuses on its own is rejected. */
  private void write(
      Appender appender, List<TableChange> changes, boolean errorsTolerated, Retrier retrier)
      throws InterruptedException {
    // The deletes and the upserts of one record have the same version. Only their order within one
    // insert decides between them.
    RecordBoundaries boundaries =
        changes.get(0).target().upserts() ? RecordBoundaries.KEPT : buffer.boundaries();
    Bisection bisection = new Bisection(changes.size());
    int done = 0;
    while (done < changes.size()) {
      List<TableChange> rest = changes.subList(done, changes.size());
      List<TableChange> part =
          rest.subList(0, boundaries.atLeast(rest, TableChange::record, bisection.next(done)));
      try {
        send(appender, part, retrier);
        done += part.size();
        bisection.succeeded();
      } catch (BadRecordException e) {
        if (boundaries.atLeast(part, TableChange::record, 1) == part.size()) {
          reject(part, e, errorsTolerated);
          done += part.size();
        } else {
          int named = bisection.takesHint(done) ? indexOfNamed(part, e) : -1;
          if (named < 0) {
            bisection.retryWith(boundaries.atMost(part, TableChange::record, part.size() / 2));
          } else {
            bisection.retryBefore(done, boundaries.atMost(part, TableChange::record, named));
          }
        }
      }
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  private void send(Appender appender, List<TableChange> part, Retrier retrier) {
    List<TableChange> rows = InsertBuilder.latestPerKey(part);
    long start = context.clock().nanoTime();
    Activity.noteTable(rows.get(0).target().table().name());
    appender.send(rows, retrier);
    context.activity().progressed();
    context.metrics().wrote(part.size(), context.clock().nanoTime() - start);
    context.metrics().appended(rows, part.size());
    List<BufferedRecord> records = records(part);
    context.metrics().tables.stored(records);
    buffer.markDone(records);
  }

  private void truncate(TableChange truncate, Retrier retrier) {
    Table table = truncate.target().table();
    retrier.run(() -> store.truncate(table, requireNonNull(truncate.version())));
    context.activity().progressed();
    context.metrics().appended(List.of(truncate), 1);
    context.metrics().tables.stored(List.of(truncate.record()));
    buffer.markDone(List.of(truncate.record()));
  }

  private void skip(BufferedRecord record) {
    context.metrics().skipped.increment();
    buffer.markDone(List.of(record));
  }

  private void reject(List<TableChange> part, BadRecordException cause, boolean errorsTolerated)
      throws InterruptedException {
    part.forEach(change -> change.record().reject(cause));
    if (!errorsTolerated) {
      // The report may end the task, whose successor should find no intent in doubt.
      protocol.finish();
    }
    report(records(part).stream().distinct().toList());
  }

  private void reject(Segment segment, boolean errorsTolerated) throws InterruptedException {
    for (Map.Entry<TableChange, BadRecordException> refusal : segment.refused.entrySet()) {
      reject(List.of(refusal.getKey()), refusal.getValue(), errorsTolerated);
    }
  }

  private void report(List<BufferedRecord> bad) throws InterruptedException {
    context.deadLetter(bad);
    context.awaitReports();
  }

  /**
   * The index of the change whose row the store's error names, or -1. The store counts the rows
   * that it was sent, of which there is one for each key.
   */
  private static int indexOfNamed(List<TableChange> part, BadRecordException refusal) {
    List<TableChange> rows = InsertBuilder.latestPerKey(part);
    int row = refusal.row().orElse(rows.size());
    return row < rows.size() ? records(part).indexOf(rows.get(row).record()) : -1;
  }

  private static List<BufferedRecord> records(List<TableChange> changes) {
    return changes.stream().map(TableChange::record).toList();
  }
}
