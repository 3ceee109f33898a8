package io.tenon.connect.it.sink;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.ExampleSubmissions;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SubmitsExamples;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The example that keeps account balances, and the offsets that it stores. */
class AccountBalancesIT {
  private static final int ACCOUNTS = 5;

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private final Random random = new Random(1);
  private Map<String, String> sink;
  private long cents;

  @BeforeEach
  void createTable() throws IOException {
    cluster.database.execute(
        "CREATE TABLE t (account int PRIMARY KEY, amount numeric(14, 2), transfers bigint, at"
            + " timestamptz)");
    sink = cluster.example("account-balances.json");
  }

  @Test
  @SubmitsExamples("account-balances.json")
  void offsetsAgreeAfterAStopAndChangeThroughTheRestApi() {
    TOPICS.create(cluster.name, 1);
    ExampleSubmissions.submit(WORKER, cluster.name, sink);
    IntStream.range(0, 3).forEach(this::send);
    cluster.awaitCommitted(WORKER, 3);
    assertThat(cluster.database.number("SELECT (100 * sum(amount))::bigint FROM t"))
        .isEqualTo(cents);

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
  }

  private void send(int number) {
    int account = random.nextInt(ACCOUNTS);
    int amount = random.nextInt(-10_000, 10_000);
    cents += amount;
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
}
