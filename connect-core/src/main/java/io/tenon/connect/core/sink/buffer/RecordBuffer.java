package io.tenon.connect.core.sink.buffer;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.tenon.connect.core.stage.StageChain;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The records that a task has consumed and may not yet commit, in order of arrival. A record moves
 * through three queues:
 *
 * <ol>
 *   <li>{@code pending}, from the task's thread to the stage thread, if the sink has stages;
 *   <li>{@code unwritten}, to the writer thread, until the record is durable;
 *   <li>{@code rejected}, if it is a bad record, back to the task's thread until that has reported
 *       it.
 * </ol>
 *
 * <p>The writer may also take records out of {@code unwritten} into the {@link HeldRecords}, from
 * which it writes them in an order of its own.
 *
 * <p>A thread reads a queue without removing from it, and removes a record only when its work on
 * the record is done. So {@link #firstUncommitted} never misses a record that is in flight. The
 * methods are grouped by the thread that calls them. {@link DeadLetterHandshake} decides when the
 * writer may go past a bad record.
 */
public final class RecordBuffer {
  public final HeldRecords held;

  private final int batchSize;
  private final LongSupplier maxBytes;
  private final RecordBoundaries boundaries;
  private final Clock clock;

  @GuardedBy("this")
  private final Deque<PendingRecord> pending = new ArrayDeque<>();

  @GuardedBy("this")
  private final UnwrittenQueue unwritten = new UnwrittenQueue();

  @GuardedBy("this")
  private final Deque<BufferedRecord> rejected = new ArrayDeque<>();

  /** Whether the writer has been given records, and has not come back for more. */
  @GuardedBy("this")
  private boolean writing;

  /** The estimated heap of the pending and the rejected records. */
  @GuardedBy("this")
  private long bytes;

  @GuardedBy("this")
  private boolean flushing;

  /** Whether the last flush timed out, and the writer has made no progress since. */
  @GuardedBy("this")
  private boolean stalled;

  /** Whether the writer waits in the {@link DeadLetterHandshake} for the task's thread. */
  @GuardedBy("this")
  private boolean writerBlocked;

  @GuardedBy("this")
  private @Nullable Throwable failure;

  public RecordBuffer(
      int batchSize, LongSupplier maxBytes, RecordBoundaries boundaries, Clock clock) {
    this.batchSize = batchSize;
    this.maxBytes = maxBytes;
    this.boundaries = boundaries;
    this.clock = clock;
    held = new HeldRecords(maxBytes);
  }

  /** Where a batch, or a part of a batch, may end. */
  public RecordBoundaries boundaries() {
    return boundaries;
  }

  // The task's thread.

  public synchronized void add(List<BufferedRecord> records) {
    unwritten.add(records, clock.nanoTime());
    notifyAll();
  }

  public synchronized void addPending(List<PendingRecord> records) {
    for (PendingRecord record : records) {
      pending.add(record);
      bytes += record.bytes;
    }
    notifyAll();
  }

  /** Each queue has room for two batches: the one that is being worked on, and the next. */
  public synchronized boolean isFull() {
    return isFullForStages() || pending.size() >= 2 * StageChain.BATCH;
  }

  public synchronized boolean isEmpty() {
    return pending.isEmpty() && unwritten.size() == 0 && rejected.isEmpty() && held.isEmpty();
  }

  /** Whether only parked and held records remain. */
  public synchronized boolean isDrained() {
    return isWritten() && rejected.isEmpty();
  }

  public synchronized long bytes() {
    return bytes + unwritten.bytes() + held.bytes();
  }

  /** The records that the writer has yet to write. Any thread may call this. */
  public synchronized List<BufferedRecord> unsettled() {
    return Stream.concat(held.all().stream(), unwritten.stream())
        .filter(record -> !record.isSettled())
        .toList();
  }

  /** The first offset of each partition that the writer has neither written nor held. */
  public synchronized Map<TopicPartition, Long> firstQueued() {
    Map<TopicPartition, Long> first = new HashMap<>();
    unwritten.stream().forEach(record -> first.putIfAbsent(record.route.source(), record.offset));
    pending.forEach(
        record -> first.putIfAbsent(record.partition(), record.asUncommitted().offset()));
    return first;
  }

  /** Waits until the buffer has room, or until the task's thread has dead letters to attend to. */
  public synchronized void awaitRoom(Duration timeout) {
    long deadline = clock.nanoTime() + timeout.toNanos();
    while (isFull() && rejected.isEmpty() && !writerBlocked) {
      if (!awaitChange(deadline)) {
        return;
      }
    }
  }

  /**
   * Ends the linger, and waits until the writer has written all that it can. If the last flush
   * timed out and the writer has not progressed, this waits a quarter of the timeout. Two full
   * waits would exceed {@code task.shutdown.graceful.timeout.ms}.
   */
  public synchronized void flush(Duration timeout) {
    long deadline = clock.nanoTime() + (stalled ? timeout.dividedBy(4) : timeout).toNanos();
    flushing = true;
    notifyAll();
    boolean inTime = true;
    while (inTime && (!isWritten() || (writing && !held.isEmpty())) && !writerBlocked) {
      inTime = awaitChange(deadline);
    }
    stalled = !inTime;
    flushing = false;
  }

  /** The first record of each partition that is neither durable nor reported. */
  public synchronized Map<TopicPartition, UncommittedRecord> firstUncommitted() {
    Map<TopicPartition, UncommittedRecord> first = new HashMap<>();
    Stream.concat(rejected.stream(), unsettled().stream())
        .forEach(
            record ->
                first.merge(
                    record.route.source(), record.asUncommitted(), UncommittedRecord::earlier));
    for (PendingRecord record : pending) {
      first.merge(record.partition(), record.asUncommitted(), UncommittedRecord::earlier);
    }
    return first;
  }

  /** The exception that has ended the writer thread or the stage thread, if one has. */
  public synchronized @Nullable Throwable failure() {
    return failure;
  }

  /**
   * Drops the records of revoked partitions. The writer thread must have been stopped. The stage
   * thread goes on, and {@link #addStaged} drops its results for these records.
   */
  public synchronized void discard(Set<TopicPartition> revoked) {
    pending.forEach(record -> record.revoked = revoked.contains(record.partition()));
    pending.removeIf(record -> record.revoked);
    rejected.removeIf(record -> revoked.contains(record.route.source()));
    bytes =
        rejected.stream().mapToLong(record -> record.bytes).sum()
            + pending.stream().mapToLong(record -> record.bytes).sum();
    held.discard(revoked);
    drop(record -> revoked.contains(record.route.source()));
  }

  /** Drops unwritten records, and returns them. The writer must have no batch in hand. */
  public synchronized List<BufferedRecord> drop(Predicate<BufferedRecord> unwanted) {
    stalled = false;
    notifyAll();
    return unwritten.drop(unwanted);
  }

  // The stage thread.

  /** Waits for pending records, and returns the oldest ones without removing them. */
  public synchronized List<PendingRecord> nextPending() throws InterruptedException {
    while (pending.isEmpty()) {
      wait();
    }
    return pending.stream().limit(StageChain.BATCH).toList();
  }

  /**
   * Adds the results of the stages. It waits for room first, because one record may have become
   * many. Each result was made from the origin at the same index.
   */
  public synchronized void addStaged(List<PendingRecord> origins, List<BufferedRecord> results)
      throws InterruptedException {
    while (!results.isEmpty()
        && isFullForStages()
        && !(unwritten.unparked() == 0 && rejected.isEmpty())) {
      wait();
    }
    add(
        IntStream.range(0, results.size())
            .filter(i -> !origins.get(i).revoked)
            .mapToObj(results::get)
            .toList());
  }

  /** Removes a batch of pending records, once all of its results have been added. */
  public synchronized void removePending(List<PendingRecord> batch) {
    for (PendingRecord record : batch) {
      bytes -= record.revoked ? 0 : pending.remove().bytes;
    }
    notifyAll();
  }

  // The writer thread.

  /**
   * Waits for a record, and then for up to the linger for a full batch. Returns the oldest records,
   * the parked ones included, without removing them.
   */
  public synchronized List<BufferedRecord> nextBatch(Duration linger) throws InterruptedException {
    while (unwritten.unparked() == 0) {
      wait();
    }
    long room = maxBytes.getAsLong() / 2;
    long left;
    while (!flushing
        && unwritten.unparked() < batchSize
        && bytes + unwritten.unparkedBytes() < room
        && (left = unwritten.lingerLeft(linger, clock.nanoTime())) > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    writing = true;
    return unwritten.take(batchSize, room, boundaries);
  }

  /** Returns whether {@link #nextBatch} has a record to give, after waiting for one. */
  public synchronized boolean awaitUnwritten(Duration timeout) throws InterruptedException {
    if (unwritten.size() == 0 && !timeout.isZero()) {
      writing = false;
      notifyAll();
      TimeUnit.NANOSECONDS.timedWait(this, timeout.toNanos());
    }
    return unwritten.size() > 0;
  }

  /** Holds these records of the last batch, from then on until they are released. */
  public synchronized void hold(List<BufferedRecord> records) {
    held.add(records);
    unwritten.removeHeld(records);
    progressed();
  }

  /** Removes held records whose transaction has committed. */
  public synchronized void release(List<BufferedRecord> records) {
    held.release(records);
    progressed();
  }

  /** These records no longer hold back their offsets. They stay until {@link #removeSettled}. */
  public synchronized void markDone(List<BufferedRecord> records) {
    records.forEach(BufferedRecord::markDone);
  }

  /** Passes bad records to the task's thread at once, before earlier records have been written. */
  public synchronized void deadLetter(List<BufferedRecord> records) {
    for (BufferedRecord record : records) {
      record.markDeadLetter();
      rejected.add(record);
      bytes += record.bytes;
    }
    notifyAll();
  }

  /** Removes the settled records among the oldest {@code count}, and parks the others. */
  public synchronized void removeSettled(int count) {
    unwritten.removeSettled(count);
    progressed();
  }

  /**
   * Removes the oldest {@code count} records, whose transaction has committed. The bad records
   * among them go to the task's thread.
   */
  public synchronized void removeCommitted(int count) {
    for (int i = 0; i < count; i++) {
      BufferedRecord record = unwritten.remove();
      if (record.state() == BufferedRecord.State.REJECTED) {
        record.markDeadLetter();
        rejected.add(record);
        bytes += record.bytes;
      }
    }
    progressed();
  }

  /** The stage thread calls this too. The task's thread throws the cause from its next put. */
  public synchronized void fail(Throwable cause) {
    failure = cause;
    notifyAll();
  }

  // For the DeadLetterHandshake, which takes its own lock before this one.

  synchronized @Nullable BufferedRecord firstRejected() {
    return rejected.peek();
  }

  synchronized void removeFirstRejected() {
    bytes -= rejected.remove().bytes;
    notifyAll();
  }

  synchronized void setWriterBlocked(boolean blocked) {
    if (blocked != writerBlocked) {
      writerBlocked = blocked;
      notifyAll();
    }
  }

  @GuardedBy("this")
  private void progressed() {
    stalled = false;
    notifyAll();
  }

  @GuardedBy("this")
  private boolean isWritten() {
    return pending.isEmpty() && unwritten.unparked() == 0;
  }

  /** Held records never keep all others out, since they may be waiting for one of those. */
  @GuardedBy("this")
  private boolean isFullForStages() {
    return bytes + unwritten.unparkedBytes()
            >= Math.max(1, maxBytes.getAsLong() - held.bytesWith(unwritten.size()))
        || unwritten.unparked() >= held.limitQueue(2L * batchSize);
  }

  /** Returns false after the deadline, a failure of another thread or an interrupt. */
  @GuardedBy("this")
  private boolean awaitChange(long deadline) {
    long left = deadline - clock.nanoTime();
    if (failure != null || left <= 0) {
      return false;
    }
    try {
      TimeUnit.NANOSECONDS.timedWait(this, left);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
