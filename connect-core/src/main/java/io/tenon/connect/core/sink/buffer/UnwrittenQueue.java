package io.tenon.connect.core.sink.buffer;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The records that the writer has yet to write, in order. The {@link RecordBuffer}'s lock guards
 * it.
 *
 * <p>The records at its head may be <i>parked</i>. A parked record was part of an insert in doubt,
 * and waits for the rest of that insert to be consumed. It counts against no limit, because a full
 * buffer would keep out the records that it waits for.
 */
final class UnwrittenQueue {
  private final Deque<BufferedRecord> records = new ArrayDeque<>();
  private long bytes;
  private int parked;
  private long parkedBytes;

  /** How many records at the head the writer has already been given. */
  private int taken;

  /** When the oldest record arrived that the writer has not been given. */
  private long lingerStartNanos;

  void add(List<BufferedRecord> arrived, long nowNanos) {
    if (records.size() == taken) {
      lingerStartNanos = nowNanos;
    }
    for (BufferedRecord record : arrived) {
      records.add(record);
      bytes += record.bytes;
    }
  }

  Stream<BufferedRecord> stream() {
    return records.stream();
  }

  int size() {
    return records.size();
  }

  long bytes() {
    return bytes;
  }

  int unparked() {
    return records.size() - parked;
  }

  long unparkedBytes() {
    return bytes - parkedBytes;
  }

  /**
   * How much of the linger is left. Records that the writer has been given before do not linger.
   */
  long lingerLeft(Duration linger, long nowNanos) {
    return taken == parked ? lingerStartNanos + linger.toNanos() - nowNanos : 0;
  }

  /** Returns the oldest records without removing them. The limits leave the parked ones out. */
  List<BufferedRecord> take(int maxRecords, long maxBytes, RecordBoundaries boundaries) {
    List<BufferedRecord> batch = new ArrayList<>(Math.min(records.size(), maxRecords));
    long room = maxBytes + parkedBytes;
    for (BufferedRecord record : records) {
      boolean full = batch.size() > parked && (batch.size() - parked >= maxRecords || room <= 0);
      if (full && boundaries.allowsCut(batch.get(batch.size() - 1), record)) {
        break;
      }
      batch.add(record);
      room -= record.bytes;
    }
    taken = batch.size();
    return batch;
  }

  /** Removes the oldest record, which the writer has been given. */
  BufferedRecord remove() {
    BufferedRecord record = records.remove();
    bytes -= record.bytes;
    taken--;
    return record;
  }

  /** Removes these records of the last batch, which have just been marked as held. */
  void removeHeld(List<BufferedRecord> held) {
    bytes -= held.stream().mapToLong(record -> record.bytes).sum();
    records.removeIf(BufferedRecord::isHeld);
    taken -= held.size();
  }

  /** Removes the settled records among the oldest {@code count}, and parks the others. */
  void removeSettled(int count) {
    Deque<BufferedRecord> unsettled = new ArrayDeque<>();
    parkedBytes = 0;
    for (int i = 0; i < count; i++) {
      BufferedRecord record = remove();
      if (!record.isSettled()) {
        unsettled.push(record);
        parkedBytes += record.bytes;
      }
    }
    unsettled.forEach(records::push);
    parked = unsettled.size();
    taken += parked;
    bytes += parkedBytes;
  }

  /** Removes and returns the unwanted records. The others are then neither taken nor parked. */
  List<BufferedRecord> drop(Predicate<BufferedRecord> unwanted) {
    List<BufferedRecord> dropped = records.stream().filter(unwanted).toList();
    records.removeIf(unwanted);
    bytes = records.stream().mapToLong(record -> record.bytes).sum();
    parked = 0;
    parkedBytes = 0;
    taken = 0;
    return dropped;
  }
}
