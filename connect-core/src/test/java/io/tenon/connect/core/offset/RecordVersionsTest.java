package io.tenon.connect.core.offset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.store.PartitionStore.VersionBase;
import io.tenon.connect.core.time.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.sink.SinkRecord;

class RecordVersionsTest {
  private static final TopicPartition FIRST = new TopicPartition("t", 0);
  private static final long NOW = 1_700_000_000_000L;

  private final ManualClock clock = new ManualClock(Instant.ofEpochMilli(NOW));

  /** The timestamps are in any order, and some are far in the future. */
  @Property(seed = "1", tries = 200)
  void versionsRiseAreTheSameAfterARestartAndStayBelowTheNextGeneration(
      @ForAll @Size(20) List<@LongRange(max = 5 * NOW) Long> timestamps,
      @ForAll @IntRange(min = 1, max = 19) int committed) {
    List<Long> versions = versionsFrom(0, timestamps, started(VersionBase.NONE, -1));

    assertThat(versions).isSorted().doesNotHaveDuplicates();
    for (long last : List.of(versions.get(committed - 1), versions.get(committed) - 1)) {
      assertThat(versionsFrom(committed, timestamps, started(VersionBase.NONE, last)))
          .isEqualTo(versions.subList(committed, 20));
    }
    assertThat(started(new VersionBase(1, 0), -1).next(record(0, 0, 0)))
        .isGreaterThan(versions.get(19));
  }

  @Example
  void laterRecordOfAnotherPartitionWinsOverAHigherOffset() {
    RecordVersions versions = new RecordVersions(clock);

    assertThat(versions.next(record(0, 1_000_000, NOW)))
        .isLessThan(versions.next(record(1, 0, NOW + 1)));
  }

  @Example
  void timestampInTheFutureLiftsNoLaterRecordOfItsPartition() {
    RecordVersions versions = new RecordVersions(clock);
    versions.next(record(0, 0, NOW + 1_800_000));

    assertThat(versions.next(record(0, 1, NOW))).isLessThan(versions.next(record(1, 0, NOW + 1)));
  }

  @Example
  void timestampCountsOnceItIsAtMostAMinuteAheadOfTheClock() {
    RecordVersions versions = new RecordVersions(clock);
    long present = versions.next(record(0, 0, NOW));

    assertThat(versions.next(record(1, 0, NOW + 60_000))).isGreaterThan(present);
    assertThat(versions.next(record(2, 0, NOW + 60_001))).isLessThan(present);
    clock.advance(Duration.ofMillis(1));
    assertThat(versions.next(record(3, 0, NOW + 60_001))).isGreaterThan(present);
  }

  @Example
  void plainOffsetsEndWithAGrowthThatKeepsKeysOutOfTheOldPartitions() {
    RecordVersions versions = started(new VersionBase(0, 2), -1);
    versions.onPartitionCount(FIRST, 2, 2);
    assertThat(versions.next(record(0, 7, NOW))).isEqualTo(7);

    assertThatThrownBy(() -> versions.onPartitionCount(FIRST, 2, 3))
        .hasMessageContaining("from 2 to 3");

    versions.onPartitionCount(FIRST, 2, 4);
    assertThat(versions.next(record(0, 8, NOW + 1)))
        .isGreaterThan(versions.next(record(3, 0, NOW)));
  }

  private RecordVersions started(VersionBase base, long last) {
    RecordVersions versions = new RecordVersions(clock);
    versions.start(FIRST, base, last);
    return versions;
  }

  private static List<Long> versionsFrom(
      int offset, List<Long> timestamps, RecordVersions versions) {
    return IntStream.range(offset, timestamps.size())
        .mapToObj(i -> versions.next(record(0, i, timestamps.get(i))))
        .toList();
  }

  private static SinkRecord record(int partition, long offset, long timestamp) {
    return new SinkRecord(
        "t", partition, null, null, null, null, offset, timestamp, TimestampType.CREATE_TIME);
  }
}
