package io.tenon.connect.core.offset;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.time.ManualClock;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.worker.FakeTopic;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A source truncates its table now and then, and sends its latest events again, while one task for
 * each partition reads, writes, commits and crashes in a random order.
 */
class TruncateCoordinatorTest {
  private static final int PARTITIONS = 3;
  private static final int KEYS = 9;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void tableEndsEqualToItsSource(boolean appends) {
    for (int seed = 0; seed < 400; seed++) {
      Simulation simulation = new Simulation(new Random(seed), appends);
      simulation.run();
      assertThat(simulation.target()).as("seed %d", seed).isEqualTo(simulation.source);
    }
  }

  /** A row's value is the position of its change, and is null once the row is deleted. */
  private record Change(long offset, @Nullable Integer key, @Nullable Long value, long version) {}

  private static final class Simulation {
    final Map<Integer, Long> source = new TreeMap<>();
    private final Random random;
    private final boolean appends;
    private final ManualClock clock = new ManualClock(Instant.parse("2026-01-01T00:00:00Z"));
    private final FakeTopic topic = new FakeTopic(PARTITIONS);
    private final List<Map<String, Object>> log = new ArrayList<>();
    private final List<List<SinkRecord>> partitions = new ArrayList<>();
    private final List<SimulatedTask> tasks = new ArrayList<>();
    private final Deque<Change> ofZombies = new ArrayDeque<>();
    private final Map<Integer, Change> table = new HashMap<>();

    Simulation(Random random, boolean appends) {
      this.random = random;
      this.appends = appends;
      for (int number = 0; number < PARTITIONS; number++) {
        partitions.add(new ArrayList<>());
        tasks.add(new SimulatedTask(number));
      }
    }

    void run() {
      for (int step = 0; step < 400; step++) {
        clock.advance(Duration.ofMillis(List.of(0, 0, 0, 1, 300, 30_000).get(random.nextInt(6))));
        int number = random.nextInt(PARTITIONS);
        SimulatedTask task = tasks.get(number);
        int dice = random.nextInt(100);
        if (dice < 20) {
          change();
        } else if (dice < 21) {
          log.subList(random.nextInt(log.size() + 1), log.size()).forEach(this::send);
        } else if (dice < 24) {
          ofZombies.addAll(appends ? task.buffer : List.of());
          tasks.set(number, new SimulatedTask(number));
        } else if (dice < 26 && !ofZombies.isEmpty()) {
          write(ofZombies.remove());
        } else {
          List.<Runnable>of(task::put, task::put, task::flush, task::commit).get(dice % 4).run();
        }
      }
      for (int round = 0; round < 100; round++) {
        clock.advance(Duration.ofSeconds(2));
        for (SimulatedTask task : tasks) {
          task.put();
          task.flush();
          task.commit();
        }
      }
      ofZombies.forEach(this::write);
    }

    Map<Integer, Long> target() {
      Map<Integer, Long> rows = new TreeMap<>();
      table.forEach((key, change) -> rows.compute(key, (same, none) -> change.value));
      return rows;
    }

    private void change() {
      long lsn = log.size() + 1L;
      Map<String, Object> event = new HashMap<>();
      event.put("source", Map.of("table", "t", "lsn", lsn, "ts_ms", clock.millis()));
      int key = random.nextInt(KEYS);
      int dice = random.nextInt(16);
      if (dice == 0) {
        event.put("op", "t");
        source.clear();
      } else {
        event.put("op", dice < 3 ? "d" : "u");
        event.put("after", Map.of("id", key));
        source.compute(key, (same, former) -> dice < 3 ? null : lsn);
      }
      log.add(event);
      send(event);
    }

    private void send(Map<String, Object> event) {
      Integer key = (Integer) Rows.get(event.get("after"), "id");
      int number = key == null ? random.nextInt(PARTITIONS) : key % PARTITIONS;
      List<SinkRecord> records = partitions.get(number);
      topic.append(number, clock.millis());
      records.add(
          new SinkRecord(
              "t", number, null, key, null, event, records.size(), clock.millis(), null));
    }

    /** With no versions, the last write wins and a truncate removes every row. */
    private void write(Change change) {
      if (change.key == null) {
        table.replaceAll(
            (key, row) -> row.version <= change.version && row.value != null ? change : row);
      } else {
        table.merge(change.key, change, (row, next) -> row.version <= next.version ? next : row);
      }
    }

    private final class SimulatedTask {
      final List<Change> buffer = new ArrayList<>();
      private final TopicPartition partition;
      private final RecordVersions versions = new RecordVersions(clock);
      private final ConsumerGroup group;
      private boolean paused = true;

      SimulatedTask(int number) {
        partition = FakeTopic.partition(number);
        TruncateOrdering ordering = new TruncateOrdering(true, appends, (leader, offset) -> {});
        group = new ConsumerGroup(topic.consumer(clock), null, versions, false, ordering, clock);
        assign(Map.of());
      }

      void put() {
        List<SinkRecord> records = partitions.get(partition.partition());
        int from = (int) topic.position(partition);
        int to = paused ? from : Math.min(records.size(), from + random.nextInt(12));
        topic.seek(Map.of(partition, (long) to));
        for (SinkRecord record : group.accept(records.subList(from, to), topic::seek)) {
          Object event = record.value();
          Object lsn =
              "u".equals(Rows.get(event, "op")) ? Rows.get(Envelope.source(event), "lsn") : null;
          buffer.add(
              new Change(
                  record.kafkaOffset(),
                  (Integer) record.key(),
                  (Long) lsn,
                  appends ? versions.next(record) : 0));
        }
        Map<TopicPartition, Rewind> rewinds =
            group.orderTruncates(
                new UnwrittenOffsets(
                    () -> first(Change::offset), Map::of, (partition, time) -> true));
        if (!rewinds.isEmpty()) {
          buffer.clear();
          group.revoke(Set.of(partition));
          assign(rewinds);
        }
        paused = !group.waiting(() -> first(Change::offset)).isEmpty();
      }

      void flush() {
        List<Change> batch = buffer.subList(0, Math.min(buffer.size(), 1 + random.nextInt(12)));
        batch.forEach(Simulation.this::write);
        batch.clear();
      }

      void commit() {
        long read = topic.position(partition);
        long safe = first(Change::offset).getOrDefault(partition, read);
        topic.commit(
            group.withMetadata(
                Map.of(partition, new OffsetAndMetadata(read)),
                Map.of(partition, new OffsetAndMetadata(safe)),
                first(Change::version)));
      }

      private void assign(Map<TopicPartition, Rewind> rewinds) {
        StartPosition start =
            requireNonNull(group.assign(Set.of(partition), rewinds).get(partition));
        topic.seek(Map.of(partition, start.offset()));
      }

      private Map<TopicPartition, Long> first(ToLongFunction<Change> part) {
        return buffer.isEmpty() ? Map.of() : Map.of(partition, part.applyAsLong(buffer.get(0)));
      }
    }
  }
}
