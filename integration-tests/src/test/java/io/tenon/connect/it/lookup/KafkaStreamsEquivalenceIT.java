package io.tenon.connect.it.lookup;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.transforms.TopicLookup;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TestOutputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Seeded tables and streams give the same records in TopicLookup and in Kafka Streams' own test
 * driver. The data avoids the differences that the manual lists: tombstones in the stream, and
 * table records that arrive later than the history's retention.
 */
class KafkaStreamsEquivalenceIT {
  private static final int ROUNDS = 12;
  private static final int KEYS = 12;
  private static final int HISTORY_MS = 400;

  @ParameterizedTest
  @CsvSource({
    "left, false, memory",
    "inner, false, rocksdb",
    "left, true, rocksdb",
    "inner, true, memory"
  })
  void joinsAgree(String type, boolean versioned, String store, @TempDir Path folder) {
    String table = "streams-" + type + "-" + versioned;
    TOPICS.createTable(table, 3, Map.of("min.compaction.lag.ms", "3600000"));
    Random random = new Random(table.hashCode());
    List<String> ours = new ArrayList<>();
    try (TopologyTestDriver streams = driver(type.equals("left"), versioned, folder);
        TopicLookup<SinkRecord> lookup = new TopicLookup<>()) {
      lookup.configure(
          Map.of(
              "topic",
              table,
              "bootstrap.servers",
              STACK.broker().address(),
              "on",
              "key=key",
              "value.format",
              "KAFKA",
              "join.type",
              type,
              "store",
              store,
              "store.dir",
              folder.toString(),
              "history.retention.ms",
              versioned ? HISTORY_MS : 0));
      TestInputTopic<String, String> rows =
          streams.createInputTopic("table", new StringSerializer(), new StringSerializer());
      TestInputTopic<String, String> events =
          streams.createInputTopic("events", new StringSerializer(), new StringSerializer());
      for (int round = 0; round < ROUNDS; round++) {
        long now = 10_000 + round * 100L;
        for (int i = 0; i < 10; i++) {
          put(
              table,
              rows,
              null,
              "k" + random.nextInt(KEYS),
              random.nextInt(5) == 0 ? null : "v" + round + "." + i,
              now - random.nextInt(HISTORY_MS - 100));
        }
        awaitTable(table, rows, lookup, "round" + round, now);
        for (int i = 0; i < 100; i++) {
          String key = random.nextInt(20) == 0 && versioned ? null : "k" + random.nextInt(KEYS + 1);
          long time = now + 50 - random.nextInt(2 * HISTORY_MS);
          events.pipeInput(key, "e" + i, time);
          Optional.ofNullable(join(lookup, key, time))
              .map(row -> key + " " + row)
              .ifPresent(ours::add);
        }
      }
      TestOutputTopic<String, String> output =
          streams.createOutputTopic("joined", new StringDeserializer(), new StringDeserializer());

      assertThat(ours)
          .hasSizeGreaterThan(400)
          .isEqualTo(
              output.readKeyValuesToList().stream()
                  .map(pair -> pair.key + " " + pair.value)
                  .toList());
    }
  }

  /**
   * Appends a marker row to each partition, and waits until the lookup has seen all the markers.
   */
  private static void awaitTable(
      String table,
      TestInputTopic<String, String> rows,
      TopicLookup<SinkRecord> lookup,
      String mark,
      long now) {
    IntStream.range(0, 3)
        .forEach(partition -> put(table, rows, partition, "end" + partition, mark, now));
    TOPICS.flush();
    Await.until(
        mark,
        () ->
            IntStream.range(0, 3)
                .allMatch(partition -> mark.equals(join(lookup, "end" + partition, now))));
  }

  private static void put(
      String table,
      TestInputTopic<String, String> rows,
      Integer partition,
      String key,
      String value,
      long time) {
    TOPICS.send(new ProducerRecord<>(table, partition, time, key, value));
    rows.pipeInput(key, value, time);
  }

  /** The row's value as text, or null if the record is dropped. */
  private static String join(TopicLookup<SinkRecord> lookup, String key, long time) {
    SinkRecord joined =
        lookup.apply(
            new SinkRecord(
                "events", 0, null, key, null, Map.of(), 0, time, TimestampType.CREATE_TIME));
    return joined == null ? null : String.valueOf(((Map<?, ?>) joined.value()).get("value"));
  }

  private static TopologyTestDriver driver(boolean left, boolean versioned, Path folder) {
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String> events = builder.stream("events");
    ValueJoiner<String, String, String> row = (event, value) -> String.valueOf(value);
    if (versioned) {
      KTable<String, String> table =
          builder.table(
              "table",
              Materialized.as(
                  Stores.persistentVersionedKeyValueStore("rows", Duration.ofMillis(HISTORY_MS))));
      (left ? events.leftJoin(table, row) : events.join(table, row)).to("joined");
    } else {
      GlobalKTable<String, String> table =
          builder.globalTable("table", Materialized.as(Stores.inMemoryKeyValueStore("rows")));
      (left
              ? events.leftJoin(table, (key, event) -> key, row)
              : events.join(table, (key, event) -> key, row))
          .to("joined");
    }
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "default.key.serde",
            Serdes.StringSerde.class,
            "default.value.serde",
            Serdes.StringSerde.class,
            "state.dir",
            folder.resolve("streams").toString()));
    return new TopologyTestDriver(builder.build(), settings);
  }
}
