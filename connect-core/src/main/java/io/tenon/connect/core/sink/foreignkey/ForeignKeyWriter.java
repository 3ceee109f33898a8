package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.progress.Activity;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.mapping.ChangeMapper;
import io.tenon.connect.core.sink.transactional.OffsetStore;
import io.tenon.connect.core.sink.transactional.Transaction;
import io.tenon.connect.core.sink.transactional.TransactionCommitter;
import io.tenon.connect.core.sink.transactional.TransactionWriter;
import io.tenon.connect.core.sink.watermark.SinkWatermark;
import io.tenon.connect.core.sink.watermark.WatermarkExchange;
import io.tenon.connect.core.sink.writer.BatchWriter;
import io.tenon.connect.core.sink.writer.WriterContext;
import io.tenon.connect.core.store.OffsetsMovedException;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.time.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The writer of a {@link TableStore}. It holds the records of tables that foreign keys tie, and
 * passes all other records to the {@link TransactionWriter}, in their order.
 */
public final class ForeignKeyWriter implements BatchWriter {
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(40);
  private static final Duration WATERMARK_POLL = Duration.ofMillis(5);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

  /** A round that achieves nothing is followed by a pause this many times as long. */
  private static final int PAUSE_FACTOR = 4;

  private final WriterContext context;
  private final ChangeMapper mapper;
  private final OffsetStore offsets;
  private final WatermarkExchange exchange;
  private final TransactionCommitter committer;
  private final TransactionWriter inOrder;
  private final WaitingQueues queues = new WaitingQueues();
  private final CaptureTimes times = new CaptureTimes();
  private final RecordHolder holder;
  private final KeyProbe probe;
  private final WriteRounds rounds;
  private final WaitReport report;
  private final Standstill standstill;
  private final Timer pause;
  private BacklogTally tally = new BacklogTally();
  private @Nullable SinkWatermark lastWatermark;
  private boolean tablesChanged;
  private int refreshesSeen;

  /**
   * The waiting records have an activity of their own, because the writer goes on while they wait.
   */
  public ForeignKeyWriter(
      WriterContext context,
      TableStore store,
      ChangeMapper mapper,
      OffsetStore offsets,
      WatermarkExchange exchange,
      Activity waiting) {
    this.context = context;
    this.mapper = mapper;
    this.offsets = offsets;
    this.exchange = exchange;
    committer = new TransactionCommitter(context, store, mapper.logVersions(), offsets);
    inOrder = new TransactionWriter(context, mapper, offsets, committer);
    holder = new RecordHolder(mapper, store, offsets, queues, times, exchange);
    probe = new KeyProbe(store, context.clock());
    rounds = new WriteRounds(context, committer, queues, probe);
    pause = new Timer(context.clock());
    standstill = new Standstill(context.clock());
    report = new WaitReport(waiting, probe);
    mapper.onTableFound(context.metrics().tables::bind);
  }

  @Override
  public void writeNext() throws InterruptedException {
    giveBackStopped();
    boolean hasBatch = queues.isEmpty() || awaitWork();
    List<BufferedRecord> batch = hasBatch ? context.nextBatch(Duration.ZERO) : List.of();
    if (hasBatch && batch.isEmpty()) {
      // The batch was void. A round could store an offset past its other records.
      return;
    }
    context.activity().begin(() -> "the tables that foreign keys tie");
    mapper.startBatch();
    pause.dueNow();
    exchange.writingSince = context.clock().nanoTime();
    try {
      write(batch);
    } catch (TableChangedException e) {
      mapper.invalidate(e.table());
      tablesChanged = true;
    } catch (OffsetsMovedException e) {
      context.newRetrier().run(offsets::refresh);
    } finally {
      exchange.writingSince = WatermarkExchange.IDLE;
    }
  }

  /** The writer thread must have been stopped if the {@link WatermarkExchange} is in use. */
  @Override
  public void forget(Set<TopicPartition> partitions) {
    if (exchange.isInUse()) {
      queues.removeIf(record -> partitions.contains(record.partition()));
      times.forget(partitions);
      publishBacklog();
      exchange.crowded = Set.of();
      report.abandon();
    }
  }

  /**
   * Waits for records, a new watermark or the end of the pause. Returns whether there are records.
   */
  private boolean awaitWork() throws InterruptedException {
    boolean waits = true;
    boolean hasRecords = false;
    while (waits && !hasRecords) {
      waits = !pause.isDue() && exchange.watermark.equals(lastWatermark);
      hasRecords = context.buffer().awaitUnwritten(waits ? WATERMARK_POLL : Duration.ZERO);
    }
    return hasRecords;
  }

  private void write(List<BufferedRecord> batch) throws InterruptedException {
    if (tablesChanged) {
      context.newRetrier().run(holder::remap);
      tablesChanged = false;
      publishBacklog();
    }
    inOrder.write(holdTied(batch), holder::onForeignKeyViolation);
    if (queues.isEmpty()) {
      return;
    }
    long start = context.clock().nanoTime();
    if (offsets.refreshes() != refreshesSeen) {
      refreshesSeen = offsets.refreshes();
      // Another task may have written held records, or this one in a commit whose reply was lost.
      context.metrics().skipped.add(release(offsets::covers).size());
    }
    SinkWatermark watermark = exchange.watermark;
    lastWatermark = watermark;
    SourceOrder order = SourceOrder.of(watermark, exchange.backlog);
    boolean progressed = rounds.run(watermark, order);
    standstill.markOrphans(queues, watermark, order);
    publishBacklog();
    exchange.crowded = context.buffer().held.crowded();
    context.activity().finish();
    report.update(queues, watermark);
    if (!progressed) {
      long scaled = PAUSE_FACTOR * (context.clock().nanoTime() - start);
      pause.dueIn(SHORTEST_PAUSE.plusNanos(Math.min(scaled, LONGEST_PAUSE.toNanos())));
    }
  }

  /** Returns the records that are not held. */
  private List<BufferedRecord> holdTied(List<BufferedRecord> batch) {
    Retrier retrier = context.newRetrier();
    List<WaitingRecord> tied =
        retrier.call(
            () -> {
              // Log versions are given in a partition's order, so their cursors are stored now.
              Transaction cursors = committer.begin();
              List<WaitingRecord> selected = holder.select(batch);
              if (!selected.isEmpty()) {
                ReusedKeys.mark(selected, queues, probe);
                committer.commit(cursors, retrier);
              }
              return selected;
            });
    if (tied.isEmpty()) {
      return batch;
    }
    tied.forEach(queues::add);
    times.held(tied);
    tally.add(tied, exchange.watermark);
    exchange.backlog = tally.backlog(times);
    context.buffer().hold(tied.stream().flatMap(record -> record.results.stream()).toList());
    return batch.stream().filter(record -> !record.isHeld()).toList();
  }

  /**
   * Held records from a partition's stop on return to the buffer's queue, which drops them with the
   * others.
   */
  private void giveBackStopped() {
    if (queues.isEmpty() || context.stopped().isEmpty()) {
      return;
    }
    List<BufferedRecord> stopped = release(context.stopped()::isStopped);
    if (!stopped.isEmpty()) {
      context.buffer().add(stopped);
      publishBacklog();
      exchange.crowded = context.buffer().held.crowded();
      report.abandon();
    }
  }

  /** Takes the records whose first result passes the test out of the queues and the buffer. */
  private List<BufferedRecord> release(Predicate<BufferedRecord> leaves) {
    List<BufferedRecord> leaving =
        queues.stream()
            .filter(record -> leaves.test(record.first()))
            .flatMap(record -> record.results.stream())
            .toList();
    if (!leaving.isEmpty()) {
      context.buffer().release(leaving);
      queues.removeIf(record -> !record.first().isHeld());
    }
    return leaving;
  }

  private void publishBacklog() {
    tally = new BacklogTally();
    queues.parentsFirst().forEach(queue -> tally.add(queue, exchange.watermark));
    exchange.backlog = tally.backlog(times);
  }
}
