package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SimulatedShop;
import io.tenon.connect.localstack.fixture.SimulatedShop.Deletes;
import io.tenon.connect.localstack.fixture.SimulatedShop.ShopEvent;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterTry;
import org.apache.kafka.common.TopicPartition;

/**
 * However a source's changes are spread over partitions and delivered, the target ends equal to it.
 */
class ForeignKeyEquivalenceTest {
  private final Map<TopicPartition, List<ShopEvent>> log = new LinkedHashMap<>();
  private int partitions;
  private TestDatabase db;

  @AfterTry
  void close() {
    db.closePlugins();
    log.clear();
  }

  @Provide
  Arbitrary<Engine> engines() {
    return Arbitraries.of(Engine.all());
  }

  /** The partitions are read at any pace, and the task is replaced while changes wait. */
  @Property(seed = "20270101", tries = 12, shrinking = ShrinkingMode.OFF)
  void partitionsAtAnyPaceAndRestarts(@ForAll("engines") Engine engine, @ForAll long seed) {
    Random random = new Random(seed);
    SimulatedShop shop = start(engine, Deletes.RESTRICTED, random);
    append(shop.run(300));
    SinkRun sink = sink();
    Map<TopicPartition, Integer> read = new HashMap<>();
    List<TopicPartition> unread = new ArrayList<>(log.keySet());
    while (!unread.isEmpty()) {
      TopicPartition partition = unread.get(random.nextInt(unread.size()));
      int from = read.getOrDefault(partition, 0);
      int to = Math.min(log.get(partition).size(), from + random.nextInt(40));
      add(sink, partition, from, to).put().committable();
      read.put(partition, to);
      unread.removeIf(each -> read.getOrDefault(each, 0) == log.get(each).size());
      if (random.nextInt(8) == 0) {
        assertThat(sink.deadLetters()).isEmpty();
        db.closePlugins();
        sink = sink();
        for (TopicPartition each : read.keySet()) {
          add(sink, each, 0, read.get(each));
        }
      }
    }
    assertEqual(sink, shop);
  }

  /** One poll brings the partitions one after another, and the sink takes it in small batches. */
  @Property(seed = "20270102", tries = 12, shrinking = ShrinkingMode.OFF)
  void backlogsWithCascades(
      @ForAll("engines") Engine engine,
      @ForAll Deletes deletes,
      @ForAll boolean versioned,
      @ForAll long seed) {
    Random random = new Random(seed);
    SimulatedShop shop = start(engine, deletes, random);
    if (versioned) {
      SimulatedShop.TABLES.forEach(table -> db.execute("ALTER TABLE " + table + " ADD lsn bigint"));
    }
    SinkRun sink = sink("batch.size=50", "version.field=" + (versioned ? "source.lsn" : ""));
    Map<TopicPartition, Integer> read = new HashMap<>();
    for (int backlog = 0; backlog < 2; backlog++) {
      append(shop.run(120));
      // Only a worker can order a truncate among several partitions.
      if (partitions == 1) {
        shop.truncate();
        append(shop.run(60));
      }
      List<TopicPartition> order = new ArrayList<>(log.keySet());
      Collections.shuffle(order, random);
      for (TopicPartition partition : order) {
        add(sink, partition, read.getOrDefault(partition, 0), log.get(partition).size());
        read.put(partition, log.get(partition).size());
      }
      assertEqual(sink, shop);
    }
  }

  private SimulatedShop start(Engine engine, Deletes deletes, Random random) {
    db = new TestDatabase(engine);
    db.reset();
    partitions = 1 + random.nextInt(2);
    SimulatedShop shop = new SimulatedShop(deletes, 15, 150, random);
    db.execute(shop.ddl(engine == Engine.SQLITE));
    return shop;
  }

  private SinkRun sink(String... settings) {
    return db.sink(
        Stream.concat(Stream.of("name=shop"), Stream.of(settings)).toArray(String[]::new));
  }

  private void append(List<ShopEvent> events) {
    for (ShopEvent event : events) {
      log.computeIfAbsent(
              new TopicPartition("shop.public." + event.table(), event.id() % partitions),
              first -> new ArrayList<>())
          .add(event);
    }
  }

  private SinkRun add(SinkRun sink, TopicPartition partition, int from, int to) {
    sink.consume(partition).seek(from);
    log.get(partition).subList(from, to).forEach(event -> sink.add(event.key(), event.json()));
    return sink;
  }

  private void assertEqual(SinkRun sink, SimulatedShop shop) {
    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(db.rows("SELECT id, favourite_id, n, referrer_id FROM customers ORDER BY id"))
        .isEqualTo(shop.rows("customers"));
    assertThat(db.rows("SELECT id, customer_id, n FROM orders ORDER BY id"))
        .isEqualTo(shop.rows("orders"));
    assertThat(db.rows("SELECT id, n, order_id FROM items ORDER BY id"))
        .isEqualTo(shop.rows("items"));
  }
}
