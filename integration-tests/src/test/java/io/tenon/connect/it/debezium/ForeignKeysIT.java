package io.tenon.connect.it.debezium;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.fixture.SimulatedShop;
import io.tenon.connect.localstack.fixture.SimulatedShop.Deletes;
import io.tenon.connect.localstack.process.Await;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Several tasks of one connector keep a target that has foreign keys, on a real worker. */
class ForeignKeysIT {
  private static final int BUFFER_BYTES = 400_000;

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  /** The backlog is many times the buffer, and most of its parents have since been deleted. */
  @Test
  void backlogLiveChangesAndATruncateLandAcrossARestart() {
    replicate(Deletes.RESTRICTED, 6_000);
  }

  /** Only the order of the changes tells which children an unlogged cascade has removed. */
  @Test
  void cascadesThatTheSourceDoesNotLogReachTheSameRows() {
    replicate(Deletes.CASCADED_UNLOGGED, 300);
  }

  @Tag("campaign")
  @ParameterizedTest
  @EnumSource(Deletes.class)
  void longBacklogsLand(Deletes deletes) {
    replicate(deletes, 6_000);
  }

  private void replicate(Deletes deletes, int steps) {
    SimulatedShop shop = new SimulatedShop(deletes, 200, 600, new Random(deletes.ordinal()));
    cluster.database.execute(shop.ddl(false));
    SimulatedShop.TABLES.forEach(table -> TOPICS.create(topicOf(table), 2));
    long records = send(shop.run(steps));

    submit("buffer.max.bytes=" + BUFFER_BYTES, "consumer.override.max.poll.records=100");
    Await.until("the first commit", () -> TOPICS.committedBy(cluster.name) > 0);
    WORKER.api().restartTasks(cluster.name);
    records += send(shop.run(100));
    cluster.awaitCommitted(WORKER, records);
    assertEqualTo(shop);

    shop.truncate();
    records += send(shop.run(200));
    cluster.awaitCommitted(WORKER, records);

    assertEqualTo(shop);
  }

  private void assertEqualTo(SimulatedShop shop) {
    assertThat(cluster.deadLetters()).isEmpty();
    for (String table : SimulatedShop.TABLES) {
      assertThat(cluster.database.rows("TABLE " + table + " ORDER BY id"))
          .isEqualTo(shop.rows(table));
    }
  }

  @Test
  void orphanWaitsUntilTheSinkHasCaughtUpAndIsThenADeadLetter() {
    cluster.database.execute(
        "CREATE TABLE a (id int PRIMARY KEY, up int REFERENCES a); CREATE TABLE b (id int PRIMARY"
            + " KEY)");
    Stream.of("a", "b").forEach(table -> TOPICS.create(topicOf(table), 1));
    TOPICS.send(topicOf("a"), "1", "{\"up\":404}");
    TOPICS.send(topicOf("a"), "2", "{\"up\":null}");
    TOPICS.send(topicOf("b"), "3", "{}");

    submit("foreign.key.wait.ms=9500", "insert.mode=upsert");

    Await.until(
        "the report",
        () -> WORKER.log().contains(topicOf("a") + "-0@0 refers to a row that public.a lacks"));
    assertThat(cluster.deadLetters()).isEmpty();
    cluster.awaitCommitted(WORKER, 3);
    assertThat(cluster.deadLetters()).extracting(ConsumerRecord::key).containsExactly("1");
    assertThat(cluster.database.rows("SELECT id FROM a UNION TABLE b ORDER BY 1"))
        .containsExactly("2", "3");
  }

  @Tag("campaign")
  @Test
  void pausedConnectorHasNotCaughtUp() {
    cluster.database.execute(
        "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY REFERENCES a)");
    Stream.of("a", "b").forEach(table -> TOPICS.create(topicOf(table), 1));
    TOPICS.send(topicOf("b"), "1", "{}");
    TOPICS.send(topicOf("a"), "2", "{}");
    submit("insert.mode=upsert", "foreign.key.wait.ms=4000", "tasks.max=1");
    cluster.awaitCommitted(WORKER, 1);
    Await.pause(Duration.ofSeconds(1));

    WORKER.api().call("PUT", "/connectors/" + cluster.name + "/pause", null);
    Await.until("the pause", () -> WORKER.api().taskStates(cluster.name).contains("PAUSED"));
    TOPICS.send(topicOf("a"), "1", "{}");
    Await.pause(Duration.ofSeconds(7));
    WORKER.api().call("PUT", "/connectors/" + cluster.name + "/resume", null);

    cluster.awaitCommitted(WORKER, 3);
    assertThat(cluster.database.rows("TABLE b")).containsExactly("1");
  }

  @Tag("campaign")
  @Test
  void rowsThatReferAheadPastTheBufferStopTheTaskUntilTheBufferIsRaised() {
    cluster.database.execute("CREATE TABLE a (id int PRIMARY KEY, up int REFERENCES a)");
    TOPICS.create(topicOf("a"), 1);
    IntStream.range(0, 5_000)
        .forEach(id -> TOPICS.send(topicOf("a"), Integer.toString(id), "{\"up\":4999}"));

    submit("insert.mode=upsert", "foreign.key.wait.ms=0", "buffer.max.bytes=" + BUFFER_BYTES);
    assertThat(cluster.awaitFailure(WORKER)).contains("buffer.max.bytes");
    submit("insert.mode=upsert");

    Await.until("all rows", () -> cluster.database.number("SELECT count(up) FROM a") == 5_000);
    assertThat(cluster.deadLetters()).isEmpty();
  }

  /** The two halves are in different tasks, and each waits for the other through the child. */
  @Tag("campaign")
  @Test
  void childFollowsAChangedKeyThatTheTargetDoesNotCascade() {
    cluster.database.execute(
        "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY, a_id int"
            + " REFERENCES a); INSERT INTO a VALUES (1); INSERT INTO b VALUES (7, 1)");
    TOPICS.create(topicOf("a"), 2);
    TOPICS.create(topicOf("b"), 1);
    submit();
    Await.until("all tasks", () -> WORKER.api().taskStates(cluster.name).size() == 3);
    Await.pause(Duration.ofSeconds(3));

    sendEvent("a", 0, 1, "'op':'d','before':{'id':1},'after':null,'ts_ms':1", "newkey", 2);
    sendEvent("a", 1, 2, "'op':'c','before':null,'after':{'id':2},'ts_ms':2", "oldkey", 1);
    sendEvent("b", 0, 7, "'op':'u','before':null,'after':{'id':7,'a_id':2},'ts_ms':3", "", 0);

    cluster.awaitCommitted(WORKER, 3);
    assertThat(cluster.database.rows("TABLE a UNION ALL SELECT a_id FROM b"))
        .containsExactly("2", "2");
    assertThat(cluster.deadLetters()).isEmpty();
  }

  private void sendEvent(
      String table, int partition, int id, String fields, String header, int otherId) {
    String event =
        "{" + fields + ",'source':{'connector':'postgresql','name':'shop','lsn':9,'txId':5}}";
    ProducerRecord<String, String> record =
        new ProducerRecord<>(
            topicOf(table), partition, "{\"id\":" + id + "}", event.replace('\'', '"'));
    if (!header.isEmpty()) {
      record.headers().add("__debezium." + header, ("{\"id\":" + otherId + "}").getBytes(UTF_8));
    }
    TOPICS.send(record);
    TOPICS.flush();
  }

  private void submit(String... settings) {
    Map<String, String> sink =
        cluster.sink(
            "topics.regex=" + cluster.name + "\\.public\\..*",
            "tasks.max=3",
            "consumer.override.heartbeat.interval.ms=200",
            "consumer.override.partition.assignment.strategy=org.apache.kafka.clients.consumer.RoundRobinAssignor");
    sink.keySet().removeIf(option -> option.matches("topics|insert.mode|table.name.format"));
    WORKER.api().submit(cluster.name, SharedCluster.with(sink, settings));
  }

  private long send(List<SimulatedShop.ShopEvent> events) {
    for (SimulatedShop.ShopEvent event : events) {
      TOPICS.send(
          topicOf(event.table()),
          Objects.toString(event.key(), null),
          event.json() == null ? null : event.json().replace('\'', '"'));
    }
    TOPICS.flush();
    return events.size();
  }

  private String topicOf(String table) {
    return cluster.name + ".public." + table;
  }
}
