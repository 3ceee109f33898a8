package io.tenon.connect.it;

import static io.tenon.connect.it.Cluster.STACK;
import static io.tenon.connect.it.Cluster.TOPICS;
import static io.tenon.connect.it.Cluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.Await;
import io.tenon.connect.localstack.ClickHouse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The ClickHouse sink from the archive, on a real worker. */
class ClickHouseIT {
  private static final ClickHouse SERVER = STACK.clickHouse();

  @RegisterExtension final Cluster cluster = new Cluster();

  @Test
  void exampleFollowsATableThatDebeziumCaptures() throws IOException {
    cluster.database.execute(
        "CREATE TABLE orders (id int PRIMARY KEY, price numeric(10, 2), at timestamptz);INSERT INTO"
            + " orders VALUES (1, 12.34, '2025-03-01 10:00:00.123456Z'), (2, 2, NULL), (3, 3,"
            + " NULL)");
    String topic = cluster.name + ".public.orders";
    TOPICS.create(topic, 2);
    WORKER
        .api()
        .submit(
            cluster.name + "-source",
            cluster.debezium(
                "orders",
                Cluster.json(true).entrySet().stream()
                    .map(String::valueOf)
                    .toArray(String[]::new)));
    WORKER
        .api()
        .submit(
            cluster.name,
            cluster.onClickHouse(cluster.example("clickhouse-changelog.json"), "topics=" + topic));
    cluster.awaitCommitted(WORKER, 3);

    cluster.database.execute(
        "ALTER TABLE orders ADD note text; DELETE FROM orders WHERE id = 2; UPDATE orders SET id ="
            + " 4, price = -0.05, note = 'n' WHERE id = 3");
    cluster.awaitCommitted(WORKER, 8);

    assertThat(rows("SELECT id, price, at, note FROM t FINAL ORDER BY id"))
        .containsExactly("1|12.34|2025-03-01 10:00:00.123456|null", "4|-0.05|null|n");
  }

  @Test
  void exampleAppendsExactlyOnceThroughKillsAndARebalance() throws IOException {
    Map<String, String> sink = eventsSink("tasks.max=2", "linger.ms=20");
    TOPICS.create(cluster.name, 3);
    WORKER.api().submit(cluster.name, sink);
    AtomicBoolean ending = new AtomicBoolean();
    CompletableFuture<Integer> sent =
        CompletableFuture.supplyAsync(() -> produce(ending), work -> new Thread(work).start());
    try {
      awaitProgress();
      WORKER.kill();
      WORKER.start();
      awaitProgress();
      SERVER.kill();
      SERVER.start();
      WORKER
          .api()
          .submit(
              cluster.name,
              Cluster.with(sink, "tasks.max=3", "consumer.override.max.poll.records=7"));
      awaitProgress();
    } finally {
      ending.set(true);
    }
    int records = sent.join();
    cluster.awaitCommitted(WORKER, records);

    int good = records - records / 500;
    assertThat(rows("SELECT count(), uniqExact(id) FROM t")).containsExactly(good + "|" + good);
    assertThat(cluster.deadLetters().stream().map(ConsumerRecord::value).distinct())
        .hasSize(records / 500)
        .allMatch(value -> value.contains("bad"));
  }

  @Test
  void offsetsThatAreAlteredOrResetAreWrittenAgain() throws IOException {
    TOPICS.create(cluster.name, 1);
    WORKER.api().submit(cluster.name, eventsSink());
    IntStream.range(0, 3).forEach(id -> cluster.send(id, "{'id':" + id + "}"));
    cluster.awaitCommitted(WORKER, 3);

    cluster.whileStopped(() -> cluster.alterOffset(2));
    cluster.awaitCommitted(WORKER, 3);
    assertThat(rows("SELECT id FROM t ORDER BY id")).containsExactly("0", "1", "2", "2");
    cluster.whileStopped(() -> WORKER.api().call("DELETE", cluster.offsetsPath(), null));
    cluster.awaitCommitted(WORKER, 3);
    assertThat(rows("SELECT count() FROM t")).containsExactly("7");

    WORKER.api().delete(cluster.name);
    Await.until(
        "the threads to end",
        () -> WORKER.threadNames().stream().noneMatch(name -> name.startsWith("tenon-")));
  }

  @Test
  void workerThatIsKilledInAnOutageHasCommittedNothing() {
    Map<String, String> sink =
        cluster.onClickHouse(cluster.sink("insert.mode=insert", "linger.ms=60000"));
    rows("CREATE TABLE t (id Int32) ENGINE = MergeTree ORDER BY id");
    TOPICS.create(cluster.name, 1);
    WORKER.api().submit(cluster.name, sink);
    SERVER.kill();
    int logged = WORKER.log().length();
    cluster.send(1, "{'id':1}");
    cluster.send(2, "{'id':2}");
    TOPICS.flush();

    Await.until(
        "a commit to hurry the writer", () -> WORKER.log().indexOf("Try 3 failed", logged) > 0);
    WORKER.kill();
    assertThat(TOPICS.committedBy(cluster.name)).isZero();
    SERVER.start();
    WORKER.start();
    cluster.awaitCommitted(WORKER, 2);

    assertThat(rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
  }

  private Map<String, String> eventsSink(String... settings) throws IOException {
    Map<String, String> sink =
        cluster.onClickHouse(cluster.example("clickhouse-events.json"), "insert.mode=insert");
    rows(
        "CREATE TABLE t (id Int32) ENGINE = MergeTree ORDER BY id SETTINGS"
            + " non_replicated_deduplication_window = 1000");
    return Cluster.with(sink, settings);
  }

  private int produce(AtomicBoolean ending) {
    int id = 0;
    for (; !ending.get(); id++) {
      cluster.send(id, id % 500 == 499 ? "{'id':'bad " + id + "'}" : "{'id':" + id + "}");
      Await.pause(Duration.ofMillis(id % 2));
    }
    return id;
  }

  private void awaitProgress() {
    long before = Long.parseLong(rows("SELECT count() FROM t").get(0));
    Await.until(
        "more rows", () -> Long.parseLong(rows("SELECT count() FROM t").get(0)) > before + 1000);
  }

  private List<String> rows(String sql) {
    return SERVER.rows(cluster.name, sql);
  }
}
