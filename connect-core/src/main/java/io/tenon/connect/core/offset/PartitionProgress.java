package io.tenon.connect.core.offset;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.stream.LongStream;

/**
 * What a task tells the connector's other tasks about one of its partitions, so that they can order
 * their changes to tables with foreign keys. Times are the nanoseconds at which changes were
 * captured.
 *
 * @param cascades whether the partition may have deletes that cascade
 * @param streams whether the last record that the writer has seen is not a row of a snapshot
 * @param position the first offset that the task's writer has not seen
 * @param time the time of the last record that it has seen
 * @param oldestWrite the time of the oldest waiting write to a row that a delete could cascade to
 * @param oldestCascade the time of the oldest waiting delete that may cascade
 * @param oldestBarrier the time of the oldest waiting change that no later write of a child may
 *     pass
 * @param oldestKeyChange the time of the oldest waiting change of key that no later change may pass
 * @param oldest the time of the oldest waiting change other than a truncate
 */
public record PartitionProgress(
    State state,
    boolean cascades,
    boolean streams,
    long position,
    long time,
    long oldestWrite,
    long oldestCascade,
    long oldestBarrier,
    long oldestKeyChange,
    long oldest) {
  /** The time of the oldest change when there is none. */
  public static final long NONE = Long.MAX_VALUE;

  static final String PATTERN = "[a-z]+(?:,true|,false){2}(?:,-?\\d+){7}";

  /** How the partition concerns the other tasks. */
  public enum State {
    /** The writer has seen no record of the partition. */
    UNKNOWN,
    /** None of its records has gone to a table with a foreign key. */
    UNTIED,
    TIED,
    /** The writer has been busy for a while, so what it has seen may not be written. */
    WRITING,
    /** The partition is paused until changes that wait have been written. */
    BLOCKED,
    /**
     * The partition is paused until the other partitions of its topic have written their older
     * records.
     */
    FOLLOWING,
    /**
     * A truncate waits in the partition, or the partition is paused for one in another of its
     * topic.
     */
    TRUNCATING
  }

  public static PartitionProgress of(State state, long position) {
    return new PartitionProgress(
        state, true, false, position, Long.MIN_VALUE, NONE, NONE, NONE, NONE, NONE);
  }

  public PartitionProgress at(State newState, long newPosition, long readUpTo) {
    return new PartitionProgress(
        newState,
        cascades,
        streams,
        newPosition,
        Math.max(time, readUpTo),
        oldestWrite,
        oldestCascade,
        oldestBarrier,
        oldestKeyChange,
        oldest);
  }

  static PartitionProgress parse(String text) {
    String[] parts = text.split(",", -1);
    return new PartitionProgress(
        State.valueOf(parts[0].toUpperCase(Locale.ROOT)),
        Boolean.parseBoolean(parts[1]),
        Boolean.parseBoolean(parts[2]),
        Long.parseLong(parts[3]),
        Long.parseLong(parts[4]),
        Long.parseLong(parts[5]),
        Long.parseLong(parts[6]),
        Long.parseLong(parts[7]),
        Long.parseLong(parts[8]),
        Long.parseLong(parts[9]));
  }

  String text() {
    return state.name().toLowerCase(Locale.ROOT)
        + ","
        + cascades
        + ","
        + streams
        + LongStream.of(
                position, time, oldestWrite, oldestCascade, oldestBarrier, oldestKeyChange, oldest)
            .mapToObj(number -> "," + number)
            .collect(joining());
  }
}
