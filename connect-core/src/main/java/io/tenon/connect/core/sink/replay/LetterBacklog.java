package io.tenon.connect.core.sink.replay;

import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** The dead letters that a task has read and not settled. It says when a round of them is due. */
final class LetterBacklog {
  private static final int MAX_LETTERS = 20_000;

  /**
   * A round starts when no dead letter has come for this long, or the first has waited ten times
   * that. Dead letters that were carried over wait the longer time unless a new one comes.
   */
  private static final Duration QUIET = Duration.ofMillis(300);

  private final long maxBytes;
  private final Clock clock;

  /** In the order of their arrival. */
  private final Set<Received> unsettled = new LinkedHashSet<>();

  private final Set<Received> carried = new HashSet<>();
  private long bytes;
  private long carriedBytes;
  private long firstArrival;
  private long lastArrival;
  private boolean gathering = true;
  private boolean hasNewLetters;
  private QueueProgress progress = QueueProgress.NONE;

  /** One record of the dead-letter topic. Two are never equal. */
  static final class Received {
    private final SinkRecord consumed;
    private final DeadLetter letter;
    private final long bytes;

    /** Where the dead-letter topics ended in the round that first refused it. */
    private @Nullable Map<TopicPartition, Long> awaitedEnds;

    private Received(SinkRecord consumed, DeadLetter letter, long bytes) {
      this.consumed = consumed;
      this.letter = letter;
      this.bytes = bytes;
    }

    SinkRecord consumed() {
      return consumed;
    }

    DeadLetter letter() {
      return letter;
    }
  }

  LetterBacklog(long bufferBytes, Clock clock) {
    // A mapped dead letter takes several times the heap of its bytes.
    maxBytes = bufferBytes / 8;
    this.clock = clock;
  }

  /** The heap of a consumed record's key, value and headers. */
  static long sizeOf(ConsumerRecord<byte[], byte[]> read) {
    long size = RecordSize.of(read.key()) + RecordSize.of(read.value());
    for (Header header : read.headers()) {
      size += RecordSize.of(header.value());
    }
    return size;
  }

  void add(SinkRecord consumed, DeadLetter letter, long size) {
    hasNewLetters = true;
    lastArrival = clock.nanoTime();
    firstArrival = unsettled.isEmpty() ? lastArrival : firstArrival;
    bytes += size;
    // The worker reports a record by its bytes, so the converted key and value need not be kept.
    unsettled.add(
        new Received(
            consumed.newRecord(
                consumed.topic(), consumed.kafkaPartition(), null, null, null, null, null, null),
            letter,
            size));
  }

  Set<Received> letters() {
    return Collections.unmodifiableSet(unsettled);
  }

  void remove(Received letter) {
    unsettled.remove(letter);
  }

  void forget(Collection<TopicPartition> partitions) {
    unsettled.removeIf(each -> partitions.contains(RecordPosition.partition(each.consumed)));
  }

  /** Whether a round is due or under way. */
  boolean isDue() {
    if (gathering) {
      long now = clock.nanoTime();
      boolean isFull = unsettled.size() >= MAX_LETTERS || bytes >= maxBytes;
      boolean isQuiet = hasNewLetters && now - lastArrival >= QUIET.toNanos();
      gathering = !isFull && !isQuiet && now - firstArrival < 10 * QUIET.toNanos();
    }
    return !gathering && !unsettled.isEmpty();
  }

  boolean isGathering() {
    return gathering;
  }

  void startRound(QueueProgress now) {
    progress = now;
    carried.clear();
    carriedBytes = 0;
  }

  /**
   * Keeps a dead letter for the next round, which may bring what it waits for. Returns false if
   * such dead letters would take more than half of that round, or once the task has read all that
   * was unread when this one was first refused. Later records do not count, or an orphan would wait
   * for as long as the topic grows.
   */
  boolean carryOver(Received letter) {
    if (letter.awaitedEnds == null) {
      letter.awaitedEnds = progress.ends();
    }
    if (!progress.isBelow(letter.awaitedEnds)
        || 2 * carried.size() >= MAX_LETTERS
        || 2 * (carriedBytes + letter.bytes) > maxBytes) {
      return false;
    }
    carriedBytes += letter.bytes;
    return carried.add(letter);
  }

  /** Whether the round has settled all but the dead letters that are carried over. */
  boolean isSettled() {
    return carried.containsAll(unsettled);
  }

  void gatherMore() {
    bytes = unsettled.stream().mapToLong(each -> each.bytes).sum();
    firstArrival = clock.nanoTime();
    hasNewLetters = false;
    gathering = true;
  }

  /** The first offset of each partition whose dead letter is not settled. */
  Map<TopicPartition, Long> firstOffsets() {
    Map<TopicPartition, Long> first = new HashMap<>();
    unsettled.forEach(
        each ->
            first.merge(
                RecordPosition.partition(each.consumed),
                each.consumed.originalKafkaOffset(),
                Math::min));
    return first;
  }
}
