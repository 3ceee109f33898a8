package io.tenon.connect.it;

import static io.tenon.connect.it.Cluster.POSTGRES;
import static io.tenon.connect.it.Cluster.TOPICS;
import static io.tenon.connect.it.Cluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.Await;
import io.tenon.connect.localstack.FaultProxy;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The example that keeps account balances, and the offsets that it stores. */
class BalancesIT {
  private static final int ACCOUNTS = 5;

  @RegisterExtension final Cluster cluster = new Cluster();

  private final long[] cents = new long[ACCOUNTS];
  private final Random random = new Random(1);
  private Map<String, String> sink;

  @BeforeEach
  void createTable() throws IOException {
    cluster.database.execute(
        "CREATE TABLE t (account int PRIMARY KEY, amount numeric(14, 2), transfers bigint, at"
            + " timestamptz)");
    sink = cluster.example("account-balances.json");
  }

  @Test
  void sumsOfTwoTasksStayExactThroughEveryFault() {
    TOPICS.create(cluster.name, 4);
    AtomicBoolean ending = new AtomicBoolean();
    try (FaultProxy proxy = new FaultProxy(POSTGRES.port())) {
      WORKER
          .api()
          .submit(
              cluster.name,
              Cluster.with(
                  sink, "tasks.max=2", "connection.url=" + cluster.database.url(proxy.port())));
      CompletableFuture<Integer> sent =
          CompletableFuture.supplyAsync(() -> produce(ending), work -> new Thread(work).start());
      try {
        for (int lost = 1; lost <= 3; lost++) {
          awaitProgress();
          proxy.loseReplyTo("COMMIT\0");
        }
        WORKER.kill();
        WORKER.start();
        awaitProgress();
        POSTGRES.kill();
        POSTGRES.start();
        WORKER.api().submit(cluster.name, Cluster.with(sink, "tasks.max=3"));
        awaitProgress();
      } finally {
        ending.set(true);
      }
      cluster.awaitCommitted(WORKER, sent.join());

      assertThat(proxy.repliesLost()).isPositive();
      assertThat(transfers()).isEqualTo(sent.join().longValue());
      assertThat(cluster.database.rows("SELECT amount FROM t ORDER BY account"))
          .isEqualTo(
              LongStream.of(cents).mapToObj(sum -> BigDecimal.valueOf(sum, 2).toString()).toList());
    }
  }

  @Test
  void offsetsAgreeAfterAStopAndChangeThroughTheRestApi() {
    TOPICS.create(cluster.name, 1);
    WORKER.api().submit(cluster.name, sink);
    IntStream.range(0, 3).forEach(this::send);
    cluster.awaitCommitted(WORKER, 3);

    cluster.whileStopped(
        () -> {
          assertThat(
                  WORKER
                      .api()
                      .call("GET", cluster.offsetsPath(), null)
                      .findValuesAsText("kafka_offset"))
              .isEqualTo(cluster.database.rows("SELECT next_offset FROM tenon_offsets"));
          cluster.alterOffset(2);
        });
    cluster.awaitCommitted(WORKER, 3);
    assertThat(transfers()).isEqualTo(4);

    cluster.whileStopped(() -> WORKER.api().call("DELETE", cluster.offsetsPath(), null));
    cluster.awaitCommitted(WORKER, 3);
    assertThat(transfers()).isEqualTo(7);

    // As after a restore from a backup, the database is behind Kafka.
    cluster.whileStopped(
        () ->
            cluster.database.execute("UPDATE tenon_offsets SET next_offset = 1, last_offset = -1"));
    Await.until("the replay", () -> transfers() == 9);

    cluster.whileStopped(
        () -> {
          TOPICS.delete(cluster.name);
          Await.until("the topic to go", () -> TOPICS.committedBy(cluster.name) == 0);
          TOPICS.create(cluster.name, 1);
          IntStream.range(0, 9).forEach(this::send);
        });
    assertThat(cluster.awaitFailure(WORKER)).contains("created anew");
    assertThat(transfers()).isEqualTo(9);
  }

  private int produce(AtomicBoolean ending) {
    int count = 0;
    for (; !ending.get(); count++) {
      send(count);
      Await.pause(Duration.ofMillis(count % 2));
    }
    return count;
  }

  private void send(int number) {
    int account = random.nextInt(ACCOUNTS);
    int amount = random.nextInt(-10_000, 10_000);
    cents[account] += amount;
    cluster.send(
        number,
        "{'account':"
            + account
            + ",'amount':"
            + BigDecimal.valueOf(amount, 2)
            + ",'at':"
            + number
            + "}");
  }

  private long transfers() {
    return cluster.database.number("SELECT coalesce(sum(transfers), 0) FROM t");
  }

  private void awaitProgress() {
    long before = transfers();
    Await.until("more transfers", () -> transfers() > before + 500);
  }
}
