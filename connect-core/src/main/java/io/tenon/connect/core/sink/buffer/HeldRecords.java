package io.tenon.connect.core.sink.buffer;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/**
 * The buffered records that the writer has taken out of their order, because a foreign key ties
 * their tables. Records enter and leave under the {@link RecordBuffer}'s lock, which is taken
 * before this one.
 */
public final class HeldRecords {
  /** The estimated heap of what the writer keeps about a held record. */
  private static final int OVERHEAD = 240;

  /**
   * A database that checks foreign keys is the slower side, so the queue stays full. A longer one
   * would make no batch faster, and the garbage collector would copy it again and again.
   */
  private static final int MAX_QUEUED = 20_000;

  private final Map<TopicPartition, List<BufferedRecord>> byPartition = new HashMap<>();
  private final LongSupplier maxBytes;
  private long bytes;

  HeldRecords(LongSupplier maxBytes) {
    this.maxBytes = maxBytes;
  }

  synchronized void add(List<BufferedRecord> records) {
    for (BufferedRecord record : records) {
      record.setHeld(true);
      byPartition.computeIfAbsent(record.route.source(), first -> new ArrayList<>()).add(record);
      bytes += sizeOf(record);
    }
  }

  synchronized void release(List<BufferedRecord> records) {
    Set<TopicPartition> partitions = new HashSet<>();
    for (BufferedRecord record : records) {
      if (record.isHeld()) {
        record.setHeld(false);
        bytes -= sizeOf(record);
        partitions.add(record.route.source());
      }
    }
    for (TopicPartition partition : partitions) {
      List<BufferedRecord> held = requireNonNull(byPartition.get(partition));
      held.removeIf(record -> !record.isHeld());
      if (held.isEmpty()) {
        byPartition.remove(partition);
      }
    }
  }

  synchronized void discard(Set<TopicPartition> partitions) {
    partitions.forEach(partition -> release(byPartition.getOrDefault(partition, List.of())));
  }

  public synchronized boolean isEmpty() {
    return byPartition.isEmpty();
  }

  public synchronized boolean hasAny(Set<TopicPartition> partitions) {
    return partitions.stream().anyMatch(byPartition::containsKey);
  }

  /** The heap of the held records, and what holding so many more would add to their own. */
  synchronized long bytesWith(int more) {
    return isEmpty() ? 0 : bytes + (long) more * OVERHEAD;
  }

  /** How many records may wait behind the held ones, given the usual limit. */
  synchronized long limitQueue(long usual) {
    return isEmpty() ? usual : Math.min(usual, MAX_QUEUED);
  }

  synchronized long bytes() {
    return bytes;
  }

  synchronized List<BufferedRecord> all() {
    return byPartition.values().stream().flatMap(List::stream).toList();
  }

  public synchronized long[] offsets(TopicPartition partition) {
    return byPartition.getOrDefault(partition, List.of()).stream()
        .mapToLong(record -> record.offset)
        .toArray();
  }

  /**
   * The partitions to stop reading, once held records take half of the buffer. A partition that
   * holds little is still read, because it may bring what the others wait for.
   */
  public synchronized Set<TopicPartition> crowded() {
    long limit = maxBytes.getAsLong();
    if (isEmpty() || bytes < limit / 2) {
      return Set.of();
    }
    long share = limit / 4 / byPartition.size();
    return byPartition.entrySet().stream()
        .filter(held -> held.getValue().stream().mapToLong(HeldRecords::sizeOf).sum() >= share)
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  private static long sizeOf(BufferedRecord record) {
    return record.bytes + OVERHEAD;
  }
}
