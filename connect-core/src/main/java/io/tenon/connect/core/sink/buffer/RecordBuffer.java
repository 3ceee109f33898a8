package io.tenon.connect.core.sink.buffer;

import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.stage.StageChain;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * All that the task's thread, the stages and the writer share. A record stays here, in order of
 * arrival, until it is durable or its rejection has been reported, so what is here is what may not
 * be committed.
 */
public final class RecordBuffer {
  private final int batchSize;
  private final LongSupplier maxBytes;
  private final Deque<PendingRecord> unstaged = new ArrayDeque<>();
  private final Deque<BufferedRecord> unwritten = new ArrayDeque<>();
  private final Deque<BufferedRecord> rejected = new ArrayDeque<>();
  private long bytes;
  private boolean errorsTolerated;
  private boolean reportsUndelivered;
  private boolean writerAwaitsDelivery;

  /**
   * The first unwritten events wait for further records. They do not count against any limit, lest
   * they keep those out.
   */
  private int parked;

  private long parkedBytes;

  /** When the oldest event that the writer has not seen came, and whether someone waits for it. */
  private long openedAt;

  private int seen;
  private boolean hurried;
  private boolean stalled;
  private @Nullable Throwable failure;

  public RecordBuffer(int batchSize, LongSupplier maxBytes) {
    this.batchSize = batchSize;
    this.maxBytes = maxBytes;
  }

  // The task's side.

  public synchronized void add(List<BufferedRecord> records) {
    if (unwritten.size() == seen) {
      openedAt = System.nanoTime();
    }
    for (BufferedRecord record : records) {
      unwritten.add(record);
      bytes += record.bytes;
    }
    notifyAll();
  }

  public synchronized void addPending(List<PendingRecord> records) {
    for (PendingRecord pending : records) {
      unstaged.add(pending);
      bytes += pending.bytes;
    }
    notifyAll();
  }

  /** There is room for the batch that is being staged or written, and for the next one. */
  public synchronized boolean isFull() {
    return isFullForStages() || unstaged.size() >= 2 * StageChain.BATCH;
  }

  public synchronized boolean isEmpty() {
    return unstaged.isEmpty() && unwritten.isEmpty() && rejected.isEmpty();
  }

  /** Whether all that can be written without further records has been. */
  public synchronized boolean isDrained() {
    return unstaged.isEmpty() && unwritten.size() == parked && rejected.isEmpty();
  }

  public synchronized long bytes() {
    return bytes;
  }

  /** Waits until there is room, or something for the task to report. */
  public synchronized void awaitRoom(Duration limit) {
    await(() -> !isFull() || isWriterAwaitingTask(), limit);
  }

  /**
   * Waits until the writer has done all that it can. The wait is short if it has done nothing since
   * the last was in vain, for two whole ones would outlast the time that a task has to stop.
   */
  public synchronized void flush(Duration limit) {

    hurried = true;
    notifyAll();
    stalled =
        !await(
            () ->
                (unstaged.isEmpty() && unwritten.size() == parked)
                    || isWriterHeld()
                    || writerAwaitsDelivery,
            stalled ? limit.dividedBy(4) : limit);
    hurried = false;
  }

  public synchronized @Nullable BufferedRecord firstRejected() {
    return rejected.peek();
  }

  /** The worker took the report without failing the task, so it tolerates errors. */
  public synchronized void firstRejectedReported() {
    bytes -= rejected.remove().bytes;
    errorsTolerated = true;
    reportsUndelivered = true;
    notifyAll();
  }

  /** The worker has sent dead letters of its own, which no stored offset may pass yet. */
  public synchronized void reportsPending() {
    reportsUndelivered = true;
  }

  public synchronized void reportsDelivered() {
    if (reportsUndelivered) {
      reportsUndelivered = false;
      notifyAll();
    }
  }

  public synchronized @Nullable Throwable failure() {
    return failure;
  }

  /** The first record of each partition that is neither durable nor reported. */
  public synchronized Map<TopicPartition, UncommittedRecord> firstUncommitted() {
    Map<TopicPartition, UncommittedRecord> first = new HashMap<>();
    Stream.concat(rejected.stream(), unwritten.stream().filter(record -> !record.handled))
        .forEach(
            record ->
                first.merge(
                    record.route.source(), record.asUncommitted(), UncommittedRecord::earlier));
    unstaged.forEach(
        pending ->
            first.merge(
                RecordPosition.partition(pending.record),
                new UncommittedRecord(pending.record.originalKafkaOffset(), pending.kafkaVersion),
                UncommittedRecord::earlier));
    return first;
  }

  /**
   * Only while no writer runs. The stages go on, and what they make of these records is left out.
   */
  public synchronized void discard(Set<TopicPartition> revoked) {
    unstaged.forEach(
        pending -> pending.revoked = revoked.contains(RecordPosition.partition(pending.record)));
    unstaged.removeIf(pending -> pending.revoked);
    unwritten.removeIf(record -> revoked.contains(record.route.source()));
    rejected.removeIf(record -> revoked.contains(record.route.source()));
    parked = 0;
    parkedBytes = 0;
    seen = 0;
    stalled = false;
    bytes =
        Stream.concat(unwritten.stream(), rejected.stream()).mapToLong(record -> record.bytes).sum()
            + unstaged.stream().mapToLong(pending -> pending.bytes).sum();
    notifyAll();
  }

  // The stages' side.

  /** Waits for records, and returns the oldest without removing them. */
  public synchronized List<PendingRecord> nextPending() throws InterruptedException {
    while (unstaged.isEmpty()) {
      wait();
    }
    return unstaged.stream().limit(StageChain.BATCH).toList();
  }

  /** Waits for room, since one record may have become many. Each event has its origin's index. */
  public synchronized void addStaged(List<PendingRecord> origins, List<BufferedRecord> records)
      throws InterruptedException {
    while (!records.isEmpty()
        && isFullForStages()
        && !(unwritten.size() == parked && rejected.isEmpty())) {
      wait();
    }
    add(
        IntStream.range(0, records.size())
            .filter(i -> !origins.get(i).revoked)
            .mapToObj(records::get)
            .toList());
  }

  /** All that the batch has become has been added. */
  public synchronized void removePending(List<PendingRecord> batch) {
    for (PendingRecord pending : batch) {
      bytes -= pending.revoked ? 0 : unstaged.remove().bytes;
    }
    notifyAll();
  }

  // The writer's side.

  /**
   * Waits for records, and for up to the linger for a batch of them. Returns the oldest without
   * removing them.
   *
   * @param wholeRecords whether to pass the limits rather than part the events of one record
   */
  public synchronized List<BufferedRecord> nextBatch(Duration linger, boolean wholeRecords)
      throws InterruptedException {
    while (unwritten.size() == parked) {
      wait();
    }
    long room = maxBytes.getAsLong() / 2;
    long left;
    while (!hurried
        && seen == parked
        && unwritten.size() - parked < batchSize
        && bytes - parkedBytes < room
        && (left = openedAt + linger.toNanos() - System.nanoTime()) > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    List<BufferedRecord> batch = new ArrayList<>(Math.min(unwritten.size(), batchSize));
    room += parkedBytes;
    for (BufferedRecord record : unwritten) {
      boolean full = batch.size() > parked && (batch.size() - parked >= batchSize || room <= 0);
      if (full && !(wholeRecords && record.isOfSameRecord(batch.get(batch.size() - 1)))) {
        break;
      }
      batch.add(record);
      room -= record.bytes;
    }
    seen = batch.size();
    return batch;
  }

  /**
   * Waits while a rejection may yet fail the task, so that a task that tolerates no errors writes
   * nothing past its bad record. Returns whether errors are known to be tolerated.
   *
   * @param delivered whether also to wait until the dead-letter queue has every rejected record
   */
  public synchronized boolean awaitReports(boolean delivered) throws InterruptedException {
    try {
      while (isWriterHeld() || (delivered && (reportsUndelivered || !rejected.isEmpty()))) {
        if (delivered && !writerAwaitsDelivery) {
          writerAwaitsDelivery = true;
          notifyAll();
        }
        wait();
      }
    } finally {
      writerAwaitsDelivery = false;
    }
    return errorsTolerated;
  }

  /** These events no longer hold back their offsets, though they stay until they are settled. */
  public synchronized void handled(List<BufferedRecord> records) {
    records.forEach(record -> record.handled = true);
  }

  /** Passes rejected events on to be reported, ahead of those before them. */
  public synchronized void reportAhead(List<BufferedRecord> records) {
    for (BufferedRecord record : records) {
      record.handled = true;
      rejected.add(record);
      bytes += record.bytes;
    }
    notifyAll();
  }

  /** Of the oldest {@code count} events, the handled ones leave, and the others are parked. */
  public synchronized void settleHandled(int count) {
    Deque<BufferedRecord> waiting = new ArrayDeque<>();
    parkedBytes = 0;
    for (int i = 0; i < count; i++) {
      BufferedRecord record = unwritten.remove();
      if (record.handled) {
        bytes -= record.bytes;
      } else {
        waiting.push(record);
        parkedBytes += record.bytes;
      }
    }
    waiting.forEach(unwritten::push);
    parked = waiting.size();
    seen -= count - parked;
    stalled = false;
    notifyAll();
  }

  /** The oldest {@code count} records are durable, but for those that carry a rejection. */
  public synchronized void settle(int count) {
    for (int i = 0; i < count; i++) {
      BufferedRecord record = unwritten.remove();
      if (record.rejection == null || record.handled) {
        bytes -= record.bytes;
      } else {
        rejected.add(record);
      }
    }
    seen -= count;
    stalled = false;
    notifyAll();
  }

  public synchronized void fail(Throwable cause) {
    failure = cause;
    notifyAll();
  }

  private boolean isFullForStages() {
    return bytes - parkedBytes >= maxBytes.getAsLong()
        || unwritten.size() - parked >= 2L * batchSize;
  }

  private boolean isWriterAwaitingTask() {
    return !rejected.isEmpty() || writerAwaitsDelivery;
  }

  private boolean isWriterHeld() {
    return !errorsTolerated && !rejected.isEmpty();
  }

  /** Returns whether the condition holds. */
  private boolean await(BooleanSupplier condition, Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    try {
      while (failure == null && !condition.getAsBoolean() && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return condition.getAsBoolean();
  }
}
