package io.tenon.connect.it.query;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.ExampleSubmissions;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SubmitsExamples;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** StreamQueryConnector and TopicLookup from the archive, on real workers. */
class StreamQueryIT {
  private static final int KEYS = 500;

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @Test
  @SubmitsExamples("joined-orders.json")
  void exampleFiltersAndJoinsAndKeepsAllThatARecordHas() throws IOException {
    TOPICS.create("orders", 2);
    TOPICS.create("large-orders", 2);
    TOPICS.createTable("customers", 1, Map.of());
    TOPICS.send("customers", "7", "{\"name\":\"Acme\"}");
    byte[] binary = {0, -1, 7};
    List<String> values =
        Arrays.asList(
            "{\"customer_id\":7,\"total\":100}",
            "{\"total\":99}",
            "{\"total\":\"many\"}",
            null,
            "{\"customer_id\":8,\"total\":1e3}");
    for (int i = 0; i < values.size(); i++) {
      byte[] value = values.get(i) == null ? null : values.get(i).getBytes(UTF_8);
      TOPICS.sendBytes(
          new ProducerRecord<>(
              "orders",
              1,
              System.currentTimeMillis() / 1000 * 1000 - i,
              binary,
              value,
              new RecordHeaders().add("h", binary).add("h", null)));
    }
    TOPICS.flush();

    ExampleSubmissions.submit(WORKER, "joined-orders", cluster.asWritten("joined-orders.json"));
    awaitSize(WORKER, "joined-orders", "large-orders", 3);

    List<ConsumerRecord<byte[], byte[]>> in = TOPICS.readBytes("orders");
    assertThat(TOPICS.readBytes("large-orders"))
        .usingRecursiveFieldByFieldElementComparatorOnFields("partition", "key", "timestamp")
        .containsExactly(in.get(0), in.get(3), in.get(4))
        .allSatisfy(
            record -> assertThat(record.headers()).containsExactlyElementsOf(in.get(0).headers()));
    assertThat(TOPICS.read("large-orders"))
        .extracting(ConsumerRecord::value)
        .containsExactly(
            "{\"customer_id\":7,\"total\":100,\"customer_name\":\"Acme\"}",
            null,
            "{\"customer_id\":8,\"total\":1000.0,\"customer_name\":null}");
    assertThat(TOPICS.read("joined-orders-dead"))
        .extracting(ConsumerRecord::value)
        .containsExactly(values.get(2));
  }

  /**
   * As with Flink's upsert-kafka, each key's last record in the output is the query's row or a
   * tombstone.
   */
  @Test
  void keyedChangelogGivesTheChangelogOfTheQueryAndANewKeyGoesToItsOwnPartition() {
    TOPICS.create(cluster.name, 2);
    TOPICS.create(cluster.output(), 3);
    Random random = new Random(1);
    Map<String, String> model = new HashMap<>();
    for (int i = 0; i < 1000; i++) {
      int id = random.nextInt(50);
      int n = random.nextInt(10);
      cluster.send(id, n == 0 ? null : "{'n':" + n + "}");
      model.put("k" + id, n > 4 ? "{\"twice\":" + 2 * n + "}" : null);
    }
    WORKER
        .api()
        .submit(
            cluster.name,
            cluster.query(
                "tasks.max=2",
                "stages=s",
                "stages.s.type=Select",
                "stages.s.sql=SELECT 2 * n AS twice WHERE n > 4 PARTITION BY 'k' || ROWKEY",
                "stages.s.on.filtered=tombstone"));
    awaitSize(WORKER, cluster.name, cluster.output(), 1000);

    Map<String, String> table = new HashMap<>();
    for (ConsumerRecord<String, String> record : TOPICS.read(cluster.output())) {
      table.put(record.key(), record.value());
      assertThat(record.partition())
          .isEqualTo(Utils.toPositive(Utils.murmur2(record.key().getBytes(UTF_8))) % 3);
    }
    assertThat(table).isEqualTo(model);
  }

  @Test
  void keysStayInOrderWhenTheTopicGrowsUnderSeveralTasksThatAreBehind() {
    TOPICS.create(cluster.name, 2);
    TOPICS.create(cluster.output(), 1);
    sendToEachKey(0, 2);
    WORKER.api().submit(cluster.name, cluster.query("tasks.max=2", "source.growth.merge.ms=0"));
    awaitSize(WORKER, cluster.name, cluster.output(), KEYS);

    WORKER.whileFrozen(
        () -> {
          IntStream.range(1, 10).forEach(round -> sendToEachKey(round, 2));
          TOPICS.growTo(cluster.name, 3);
          sendToEachKey(10, 3);
        });
    awaitSize(WORKER, cluster.name, cluster.output(), 11 * KEYS);
    sendToEachKey(11, 3);
    Await.until("both tasks to be back", () -> WORKER.api().taskStates(cluster.name).size() == 2);
    awaitSize(WORKER, cluster.name, cluster.output(), 12 * KEYS);

    List<String> rounds = IntStream.range(0, 12).mapToObj(Integer::toString).toList();
    assertThat(
            TOPICS.read(cluster.output()).stream()
                .collect(groupingBy(ConsumerRecord::key, mapping(ConsumerRecord::value, toList())))
                .values())
        .hasSize(KEYS)
        .containsOnly(rounds);
  }

  @Test
  void heartbeatsStoreOffsetsThatCanBeReadAlteredAndReset() {
    TOPICS.create(cluster.name, 1);
    TOPICS.create(cluster.output(), 1);
    IntStream.range(0, 20).forEach(n -> cluster.send(n, "{'n':" + n + "}"));
    WORKER
        .api()
        .submit(
            cluster.name,
            cluster.query(
                "stages=s",
                "stages.s.type=Select",
                "stages.s.sql=SELECT * WHERE n < 3",
                "heartbeat.topic=" + cluster.name + "-beats",
                "heartbeat.interval.ms=100"));
    Await.until(
        "the offset of a heartbeat",
        () ->
            WORKER
                    .api()
                    .call("GET", cluster.offsetsPath(), null)
                    .at("/offsets/0/offset/offset")
                    .asLong()
                == 20);

    Map<String, Object> partition = new LinkedHashMap<>(Map.of("topic", cluster.name));
    partition.put("partition", 0);
    cluster.whileStopped(
        () -> {
          assertThat(
                  WORKER
                      .api()
                      .send("PATCH", cluster.offsetsPath(), offsets(partition, "last"))
                      .body()
                      .toString())
              .contains("the next one to read");
          WORKER.api().call("PATCH", cluster.offsetsPath(), offsets(partition, 2));
        });
    awaitSize(WORKER, cluster.name, cluster.output(), 4);
    cluster.whileStopped(() -> WORKER.api().call("DELETE", cluster.offsetsPath(), null));
    awaitSize(WORKER, cluster.name, cluster.output(), 7);

    assertThat(TOPICS.read(cluster.output()))
        .extracting(ConsumerRecord::key)
        .containsExactly("0", "1", "2", "2", "0", "1", "2");
  }

  /** Each fetch brings one row and takes a second, so the load outlasts the poll interval. */
  @ParameterizedTest
  @CsvSource({"stages, 1", "transforms, 2"})
  void longLoadStallsNoWorkerAndMakesNoLoopOfRebalances(String list, int joins) {
    TOPICS.create(cluster.name, 1);
    cluster.database.execute("CREATE TABLE t (id int PRIMARY KEY, customer_id int, name text)");
    cluster.send(1, "{'customer_id':9}");
    Map<String, String> sink = cluster.sink("consumer.override.max.poll.interval.ms=6000");
    WORKER
        .api()
        .submit(
            cluster.name,
            cluster.withTopicLookupIn(
                list,
                sink,
                "consumer.max.partition.fetch.bytes=1",
                "consumer.fetch.min.bytes=100000",
                "consumer.fetch.max.wait.ms=1000",
                "retry.timeout.ms=500"));
    Await.until(
        "the load",
        () ->
            WORKER
                .log()
                .contains(
                    "Loading topic "
                        + cluster.name
                        + "-customers: 0 rows are held, and 10 offsets"));

    WORKER.api().submit(cluster.name + "-other", cluster.query("name=" + cluster.name + "-other"));
    assertThat(WORKER.log()).doesNotContain("Loaded topic " + cluster.name + "-customers");
    cluster.awaitCommitted(WORKER, 1);

    assertThat(cluster.database.rows("TABLE t")).containsExactly("1|9|c9");
    assertThat(cluster.groupJoins()).isEqualTo(joins);
  }

  /**
   * Sends each key to the partition that a producer would choose if it knew this many partitions.
   */
  private void sendToEachKey(int round, int partitions) {
    for (int key = 0; key < KEYS; key++) {
      int partition = Utils.toPositive(Utils.murmur2(("k" + key).getBytes(UTF_8))) % partitions;
      TOPICS.send(new ProducerRecord<>(cluster.name, partition, "k" + key, "" + round));
    }
    TOPICS.flush();
  }

  private static Object offsets(Map<String, Object> partition, Object offset) {
    return Map.of(
        "offsets", List.of(Map.of("partition", partition, "offset", Map.of("offset", offset))));
  }

  private static void awaitSize(ConnectWorker worker, String connector, String topic, long size) {
    Await.until(
        topic + " to have " + size + " records",
        () -> {
          worker.api().checkHealthy(connector);
          return TOPICS.size(topic) >= size;
        });
  }
}
