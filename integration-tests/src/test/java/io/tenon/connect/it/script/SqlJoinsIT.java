package io.tenon.connect.it.script;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.ExampleSubmissions;
import io.tenon.connect.it.fixture.ScriptUnderTest;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SubmitsExamples;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Joins on a real worker. */
class SqlJoinsIT {
  private static final String ENRICH =
      """
      CREATE STREAM $orders (product STRING) WITH (VALUE_FORMAT='JSON');
      CREATE TABLE $products (id STRING PRIMARY KEY, name STRING) WITH (VALUE_FORMAT='JSON');
      CREATE STREAM $joined AS SELECT product, name FROM $orders LEFT JOIN $products ON product = id;
      """;

  @RegisterExtension final SharedCluster cluster = new SharedCluster();
  private final ScriptUnderTest script = new ScriptUnderTest(cluster, WORKER);

  @Test
  void streamWaitsForALargeTableOnOtherPartitionsThanKafkasPartitionerWouldChoose() {
    TOPICS.create(script.named("$orders"), 2);
    TOPICS.create(script.named("$products"), 3);
    long now = System.currentTimeMillis();
    script.send("$orders", 1, now - 60_000, null, "{'product':'p99999'}");
    for (int i = 0; i < 100_000; i++) {
      script.send("$products", i % 3, now, "p" + i, "{'name':'n" + i + "'}");
    }
    TOPICS.flush();

    script.submit(ENRICH, "tasks.max=2");

    script.awaitEqual(() -> script.records("$joined"), List.of("p99999 {'name':'n99999'}"));
  }

  /** The table's partitions end in transaction markers, which are no records. */
  @Test
  void recordMeetsTheRowThatWasCommittedJustBeforeIt() {
    TOPICS.create(script.named("$orders"), 1);
    TOPICS.create(script.named("$products"), 2);
    script.submit(ENRICH, "tasks.max=2");
    List<String> expected = new ArrayList<>();

    try (KafkaProducer<String, String> products = TOPICS.transaction()) {
      for (int i = 0; i < 40; i++) {
        products.send(
            new ProducerRecord<>(script.named("$products"), "p" + i, "{\"name\":\"kept\"}"));
        products.commitTransaction();
        products.beginTransaction();
        products.send(
            new ProducerRecord<>(script.named("$products"), "p" + i, "{\"name\":\"aborted\"}"));
        products.flush();
        products.abortTransaction();
        products.beginTransaction();
        script.send("$orders", null, "{'product':'p" + i + "'}");
        expected.add("p" + i + " {'name':'kept'}");
        if (i % 20 == 0) {
          script.awaitEqual(() -> script.records("$joined").size(), i + 1);
        }
      }
    }

    script.awaitEqual(() -> Set.copyOf(script.records("$joined")), Set.copyOf(expected));
  }

  @Test
  void everyOtherKindOfJoinInOneScript() {
    Stream.of("$s", "$t", "$u").forEach(topic -> TOPICS.create(script.named(topic), 1));
    long now = System.currentTimeMillis() - 60_000;
    script.send("$t", 0, now, "1", "{'n':5}");
    script.send("$t", 0, now + 20, "1", "{'n':6}");
    script.send("$t", 0, now + 50_000, "2", "{'n':1}");
    script.send("$u", "{'a':1,'b':7}", "{'name':'x'}");
    script.send("$s", 0, now + 10, "1", "{'n':3}");
    script.send("$s", 0, now + 40_000, "9", "{'n':0}");
    TOPICS.flush();

    script.submit(
        """
        CREATE STREAM $s (k INT KEY, n INT) WITH (FORMAT='JSON');
        CREATE TABLE $t (k INT PRIMARY KEY, n INT) WITH (FORMAT='JSON');
        CREATE TABLE $u (a INT PRIMARY KEY, b INT PRIMARY KEY, name STRING) WITH (FORMAT='JSON');
        CREATE STREAM $former AS SELECT s.k, t.n AS n FROM $s s JOIN $t t FOR SYSTEM_TIME AS OF s.ROWTIME ON s.k = t.k;
        CREATE STREAM $full AS SELECT ROWKEY, a.n AS n FROM $s a FULL JOIN $s b WITHIN 1 SECOND GRACE PERIOD 1 SECOND ON a.k = b.n;
        CREATE STREAM $right AS SELECT b.n, b.k AS k FROM $s a RIGHT JOIN $s b WITHIN 1 SECOND GRACE PERIOD 1 SECOND ON a.k = b.n;
        CREATE TABLE $same AS SELECT a.k, b.n AS n FROM $t a JOIN $t b ON a.k = b.k;
        CREATE TABLE $chain AS SELECT x.k, name FROM $t x JOIN $t y ON x.n = y.k JOIN $u u ON u.a = y.k AND u.b = y.n + 1;
        """);

    script.awaitTable("$former", "1 {'n':5}");
    script.awaitTable("$full", "1 {'n':3}", "3 {'n':null}");
    script.awaitTable("$right", "3 {'k':1}");
    script.awaitTable("$same", "1 {'n':6}", "2 {'n':1}");
    script.awaitTable("$chain", "2 {'name':'x'}");
  }

  @Test
  @SubmitsExamples("orders-with-payments.json")
  void ordersWithTheirPayments() throws IOException {
    ExampleSubmissions.submit(WORKER, cluster.name, cluster.asWritten("orders-with-payments.json"));
    Await.until("the topics", () -> TOPICS.names().containsAll(List.of("placed", "received")));
    long now = System.currentTimeMillis();

    script.send("placed", 0, now, "1", "{'total':5,'at':'2026-01-01T10:00:00Z'}");
    script.send("placed", 1, now, "2", "{'total':7,'at':'2026-01-01T10:01:00Z'}");
    script.send("received", null, "{'order_id':'1','method':'card','at':'2026-01-01T10:20:00Z'}");
    script.awaitEqual(() -> script.records("settled"), List.of("1 {'total':5.00,'method':'card'}"));
    script.send("placed", 0, now, "3", "{'total':1,'at':'2026-01-01T11:10:00Z'}");
    script.send("placed", 1, now, "4", "{'total':1,'at':'2026-01-01T11:10:00Z'}");
    script.send("received", null, "{'order_id':'3','method':'card','at':'2026-01-01T11:11:00Z'}");

    script.awaitEqual(() -> script.records("unpaid"), List.of("2 {'total':7.00}"));
  }

  /**
   * A poll interval that the change of all those orders would exceed, if it were one piece of work.
   * The campaign has a million.
   */
  @Test
  void customerWithVeryManyOrdersStaysWithinASmallHeapAndAShortPollInterval() {
    int orders = Boolean.getBoolean("campaign.long") ? 1_000_000 : 150_000;
    ConnectWorker worker =
        STACK.startWorker(
            WorkerOptions.quick(cluster.name, List.of(PluginArchive.suite()))
                .withJvmOptions(List.of("-Xmx256m", "-XX:TieredStopAtLevel=4")));
    try {
      ScriptUnderTest hot = new ScriptUnderTest(cluster, worker);
      TOPICS.create(hot.named("$orders"), 1);
      TOPICS.create(hot.named("$customers"), 1);
      IntStream.range(0, orders)
          .forEach(id -> hot.send("$orders", Integer.toString(id), "{'customer':'c'}"));
      hot.send("$customers", "c", "{'country':'DE'}");
      hot.submit(
          """
          CREATE TABLE $orders (id STRING PRIMARY KEY, customer STRING) WITH (VALUE_FORMAT='JSON');
          CREATE TABLE $customers (id STRING PRIMARY KEY, country STRING) WITH (VALUE_FORMAT='JSON');
          CREATE TABLE $counts AS SELECT country, COUNT(*) AS n FROM $orders o JOIN $customers c ON customer = c.id GROUP BY country;
          """,
          "state.memory.bytes=67108864",
          "kafka.max.poll.interval.ms=4000");
      hot.awaitTable("$counts", "DE {'n':" + orders + "}");

      hot.send("$customers", "c", "{'country':'FR'}");

      hot.awaitTable("$counts", "FR {'n':" + orders + "}");
      assertThat(worker.log())
          .doesNotContain("poll timeout has expired", "OutOfMemoryError", "TaskMigratedException");
    } finally {
      worker.kill();
    }
  }
}
