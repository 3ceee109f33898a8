package io.tenon.connect.core.sink.append;

import static io.tenon.connect.core.sink.Sinks.FIRST;
import static io.tenon.connect.core.sink.Sinks.SECOND;
import static io.tenon.connect.core.sink.Sinks.buffered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.progress.Activity;
import io.tenon.connect.core.progress.StallMonitor;
import io.tenon.connect.core.sink.Sinks;
import io.tenon.connect.core.sink.buffer.DeadLetterHandshake;
import io.tenon.connect.core.sink.buffer.RecordBoundaries;
import io.tenon.connect.core.sink.buffer.RecordBuffer;
import io.tenon.connect.core.sink.config.AppendOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.mapping.ChangeMapper;
import io.tenon.connect.core.sink.writer.SinkMetrics;
import io.tenon.connect.core.sink.writer.StoppedPartitions;
import io.tenon.connect.core.sink.writer.WriterContext;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.ManualClock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tasks take turns on one thread, so each crash and each stall falls exactly where it is put. */
@Timeout(30)
class ExactlyOnceAppenderTest {
  private static final SinkOptions OPTIONS =
      Sinks.appending(Map.of("insert.mode", "insert", "linger.ms", "0"));

  private MemoryAppendStore store = new MemoryAppendStore();

  private static final class Crash extends RuntimeException {}

  static Stream<String> points() {
    return Stream.of("claim", "insert", "finish")
        .flatMap(call -> Stream.of("before " + call, "after " + call));
  }

  @Test
  void healthyBatchOfTwoPartitionsTakesThreeRequests() {
    List<String> points = new ArrayList<>();
    store.hook = points::add;

    new Task().consume(0, 3, FIRST, SECOND);

    assertThat(points).containsExactlyElementsOf(points().toList());
    assertThat(store.rows).isEqualTo(Map.of(0, ids(3), 1, ids(3)));
  }

  @ParameterizedTest
  @MethodSource("points")
  void successorsOfACrashedTaskRepeatNothingThoughTheyDivideItsPartitions(String point) {
    once(
        point,
        () -> {
          throw new Crash();
        });
    assertThatThrownBy(() -> new Task().consume(0, 4, FIRST, SECOND)).isInstanceOf(Crash.class);

    new Task().consume(0, 2, FIRST).consume(2, 6, FIRST);
    new Task().consume(0, 5, SECOND);

    assertThat(store.rows).isEqualTo(Map.of(0, ids(6), 1, ids(5)));
  }

  @ParameterizedTest
  @MethodSource("points")
  void lostReplyRepeatsNothing(String point) {
    once(
        point,
        () -> {
          throw new OutageException("the connection was cut", null);
        });

    Task task = new Task().consume(0, 4, FIRST).consume(4, 6, FIRST);

    assertThat(store.rows).isEqualTo(Map.of(0, ids(6)));
    assertThat(task.buffer.isEmpty()).isTrue();
  }

  @ParameterizedTest
  @MethodSource("points")
  void zombieRepeatsNothingAndDoesNotFailItsSuccessor(String point) {
    Task successor = new Task();
    once(point, () -> successor.consume(0, 6, FIRST));

    new Task().consume(0, 4, FIRST).consume(4, 8, FIRST);
    successor.consume(6, 10, FIRST);

    assertThat(store.rows).isEqualTo(Map.of(0, ids(10)));
  }

  @Test
  void recordsOfAnInsertInDoubtHoldTheirOffsetsUntilAllHaveBeenConsumed() {
    once(
        "before insert",
        () -> {
          throw new Crash();
        });
    assertThatThrownBy(() -> new Task().consume(0, 4, FIRST)).isInstanceOf(Crash.class);

    Task successor = new Task().consume(0, 3, FIRST);

    assertThat(store.rows).isEmpty();
    assertThat(successor.buffer.firstUncommitted().get(FIRST).offset()).isZero();
    successor.consume(3, 4, FIRST);
    assertThat(store.rows).isEqualTo(Map.of(0, ids(4)));
    assertThat(successor.buffer.isEmpty()).isTrue();
  }

  @Property(tries = 300, seed = "20")
  void anyMixOfCrashesOutagesAndZombiesStoresEachRecordOnce(@ForAll long seed) {
    Random random = new Random(seed);
    int[] faults = {6};
    store = new MemoryAppendStore();
    store.hook =
        point -> {
          if (faults[0] > 0 && random.nextInt(4) == 0) {
            faults[0]--;
            switch (random.nextInt(3)) {
              case 0 -> throw new Crash();
              case 1 -> throw new OutageException("the connection was cut", null);
              default -> consumeUntilCrash(random);
            }
          }
        };

    consumeUntilCrash(random);
    consumeUntilCrash(random);
    faults[0] = 0;
    consumeUntilCrash(random);

    assertThat(store.rows).isEqualTo(Map.of(0, ids(12), 1, ids(12)));
  }

  private void consumeUntilCrash(Random random) {
    Task task = new Task();
    try {
      for (int from = 0, to; from < 12; from = to) {
        to = Math.min(12, from + 1 + random.nextInt(5));
        task.consume(from, to, FIRST, SECOND);
      }
    } catch (Crash expected) {
      // The next task starts from the beginning, since no offset was committed.
    }
  }

  private void once(String point, Runnable action) {
    store.hook =
        reached -> {
          if (reached.equals(point)) {
            store.hook = later -> {};
            action.run();
          }
        };
  }

  private static List<Long> ids(int count) {
    return LongStream.range(0, count).boxed().toList();
  }

  private final class Task {
    private final Clock clock = new ManualClock(Instant.EPOCH);
    private final RecordBuffer buffer =
        new RecordBuffer(100, () -> 1 << 20, RecordBoundaries.KEPT, clock);
    private final AppendWriter writer;

    Task() {
      AppendOptions appends = (AppendOptions) OPTIONS.store();
      SinkMetrics metrics = new SinkMetrics(buffer, clock);
      StallMonitor stalls = new StallMonitor("test", clock);
      writer =
          new AppendWriter(
              new WriterContext(
                  OPTIONS,
                  buffer,
                  new DeadLetterHandshake(buffer, true),
                  metrics,
                  new StoppedPartitions(buffer, store, metrics.tables, stalls, clock),
                  new Activity(clock),
                  clock),
              appends,
              store,
              new ChangeMapper(OPTIONS, store, ReplacingStamper.factory(appends), List::of, clock));
    }

    /** Writes these offsets of each partition as one batch. */
    Task consume(long from, long to, TopicPartition... partitions) {
      for (TopicPartition partition : partitions) {
        buffer.add(buffered(partition, LongStream.range(from, to).toArray()));
      }
      try {
        writer.writeNext();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
      return this;
    }
  }
}
