package io.tenon.connect.it;

import static io.tenon.connect.it.Cluster.POSTGRES;
import static io.tenon.connect.it.Cluster.STACK;
import static io.tenon.connect.it.Cluster.TOPICS;
import static io.tenon.connect.it.Cluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.Await;
import io.tenon.connect.localstack.ConnectWorker;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A fault strikes an enriched changelog in mid-stream, and the table must still be the model's. */
class FaultIT {
  private static final int KEYS = 20_000;

  @RegisterExtension final Cluster cluster = new Cluster();

  private final Map<Integer, String> model = new HashMap<>();
  private final Set<String> badValues = new HashSet<>();
  private final AtomicBoolean ending = new AtomicBoolean();
  private CompletableFuture<Integer> sent;

  @BeforeEach
  void startStream() {
    cluster.database.execute(
        "CREATE TABLE t (id int PRIMARY KEY, seq int CHECK (seq >= 0), customer_id int, name"
            + " text);CREATE TABLE customers AS SELECT id, 'c' || id AS name FROM"
            + " generate_series(0, 99) id");
    TOPICS.create(cluster.name, 4);
    WORKER.api().submit(cluster.name, config(2));
    sent = CompletableFuture.supplyAsync(this::produce, work -> new Thread(work).start());
    awaitProgress();
  }

  @AfterEach
  void endStream() {
    ending.set(true);
  }

  @Test
  void workerIsKilled() {
    WORKER.kill();
    WORKER.start();
    checkResult();
  }

  @Test
  void tasksAndPartitionsAreRebalanced() {
    ConnectWorker second = STACK.startWorker(Cluster.OPTIONS);
    try {
      WORKER.api().submit(cluster.name, config(4));
      String address = second.api().address().getAuthority();
      Await.until(
          "a task on the second worker",
          () ->
              WORKER
                  .api()
                  .call("GET", "/connectors/" + cluster.name + "/status", null)
                  .path("tasks")
                  .findValuesAsText("worker_id")
                  .contains(address));
      awaitProgress();
    } finally {
      second.stop();
    }
    checkResult();
  }

  @Test
  void databaseIsKilledAndThenRestarted() {
    POSTGRES.kill();
    POSTGRES.start();
    awaitProgress();
    POSTGRES.stop();
    POSTGRES.start();
    checkResult();
  }

  private Map<String, String> config(int tasks) {
    return cluster.withLookup(
        cluster.sink("tasks.max=" + tasks),
        "lookup.cache=PARTIAL",
        "lookup.partial-cache.expire-after-write=500 ms");
  }

  /** Most keys are not written again, so that a later change does not hide a lost one. */
  private int produce() {
    Random random = new Random(1);
    int seq = 0;
    for (; !ending.get(); seq++) {
      int id = random.nextBoolean() ? KEYS + seq : random.nextInt(KEYS);
      if (seq % 1000 == 999) {
        String bad = "{\"seq\":-" + seq + "}";
        badValues.add(bad);
        cluster.send(-seq, bad);
      } else if (random.nextInt(10) == 0) {
        model.remove(id);
        cluster.send(id, null);
      } else {
        model.put(id, id + "|" + seq + "|c" + seq % 100);
        cluster.send(id, "{'seq':" + seq + ",'customer_id':" + seq % 100 + "}");
      }
      if (seq % 50 == 0) {
        Await.pause(Duration.ofMillis(10));
      }
    }
    return seq;
  }

  private void awaitProgress() {
    long before = TOPICS.committedBy(cluster.name);
    Await.until(
        "more offsets to be committed", () -> TOPICS.committedBy(cluster.name) > before + 3_000);
  }

  private void checkResult() {
    awaitProgress();
    endStream();
    cluster.awaitCommitted(WORKER, sent.join());
    assertThat(cluster.database.rows("SELECT id, seq, name FROM t ORDER BY id"))
        .isEqualTo(List.copyOf(new TreeMap<>(model).values()));
    assertThat(
            cluster.deadLetters().stream().map(ConsumerRecord::value).collect(Collectors.toSet()))
        .isNotEmpty()
        .isEqualTo(badValues);
  }
}
