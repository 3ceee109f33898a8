package io.tenon.connect.it.sink;

import static io.tenon.connect.it.fixture.SharedCluster.POSTGRES;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Postgres;
import io.tenon.connect.localstack.process.Await;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The JDBC sink's guarantees on a real worker: validation, offsets, group membership and dead
 * letters.
 */
class JdbcSinkIT {
  private static final long RETRY_TIMEOUT_MS = 300_000;
  private static final Pattern RETRY_WARNING = Pattern.compile("(\\d+) ms left to wait");

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @BeforeEach
  void createTableAndTopic() {
    cluster.database.execute("CREATE TABLE t (id int PRIMARY KEY, v text CHECK (v <> 'bad'))");
    TOPICS.create(cluster.name, 2);
  }

  @Test
  void submissionIsRefusedOnTheOptionAtFault() {
    Map<String, String> wrong = cluster.sink("connection.password=hunter2");
    assertThat(WORKER.api().send("PUT", "/connectors/" + cluster.name + "/config", wrong).status())
        .isEqualTo(400);
    assertThat(WORKER.api().validate(wrong)).containsOnlyKeys("connection.password");
    assertThat(WORKER.api().validate(cluster.sink("table.name.format=absent")))
        .containsOnlyKeys("table.name.format");
    assertThat(WORKER.api().validate(cluster.sink("delivery.guarantees=exactly_once")))
        .containsOnlyKeys("delivery.guarantees");
    assertThat(WORKER.api().validate(cluster.sink("pk.fields=v"))).containsOnlyKeys("pk.fields");
    assertThat(WORKER.api().validate(cluster.sink("timestamp.fields.list=at")))
        .containsOnlyKeys("timestamp.fields.list");
    assertThat(WORKER.api().validate(cluster.withLookup(cluster.sink(), "on=id")))
        .containsOnlyKeys("transforms.join.on");
    assertThat(WORKER.api().validate(cluster.withLookup(cluster.sink())))
        .containsOnlyKeys("transforms.join.table");
    cluster.database.execute("CREATE TABLE customers (id int, name text)");
    assertThat(WORKER.api().validate(cluster.withLookup(cluster.sink()))).isEmpty();
    assertThat(WORKER.log()).doesNotContain("hunter2", Postgres.PASSWORD);
  }

  @Test
  void routedTableIsCheckedOnFirstUse() {
    String router = "transforms.r.type=org.apache.kafka.connect.transforms.RegexRouter";
    WORKER
        .api()
        .submit(
            cluster.name,
            cluster.sink(
                "table.name.format=${topic}",
                "transforms=r",
                router,
                "transforms.r.regex=.*",
                "transforms.r.replacement=later"));
    cluster.send(1, "{'v':'a'}");
    assertThat(cluster.awaitFailure(WORKER)).contains("there is no table later");
    cluster.database.execute("ALTER TABLE t RENAME TO later");
    cluster.restart(WORKER);
    cluster.awaitCommitted(WORKER, 1);
    assertThat(cluster.database.rows("TABLE later")).containsExactly("1|a");
    assertThat(cluster.deadLetters()).isEmpty();
  }

  @Test
  void lostPrivilegeDeadLettersNothingAndCommitsNothing() {
    cluster.database.execute(
        "CREATE USER writer PASSWORD 'pw'; GRANT ALL ON t TO writer; GRANT CREATE ON SCHEMA public"
            + " TO writer");
    WORKER
        .api()
        .submit(cluster.name, cluster.sink("connection.user=writer", "connection.password=pw"));
    cluster.database.execute("REVOKE INSERT ON t FROM writer");
    cluster.send(1, "{'v':'a'}");
    cluster.send(2, "{'v':'b'}");
    assertThat(cluster.awaitFailure(WORKER)).contains("permission denied");
    assertThat(TOPICS.committedBy(cluster.name)).isZero();

    cluster.database.execute("GRANT INSERT ON t TO writer");
    cluster.restart(WORKER);
    cluster.awaitCommitted(WORKER, 2);
    assertThat(cluster.database.rows("TABLE t ORDER BY id")).containsExactly("1|a", "2|b");
    assertThat(cluster.deadLetters()).isEmpty();
  }

  @Test
  void withNoToleranceOffsetsStopAtTheBadRecordEvenIfItIsReported() {
    List<String> values = List.of("a", "bad", "c");
    for (int id = 1; id <= values.size(); id++) {
      TOPICS.send(
          new ProducerRecord<>(cluster.name, 0, "" + id, "{\"v\":\"" + values.get(id - 1) + "\"}"));
    }
    WORKER.api().submit(cluster.name, cluster.sink("errors.tolerance=none"));
    assertThat(cluster.awaitFailure(WORKER)).contains("@1: ", "t_v_check");
    assertThat(TOPICS.committedBy(cluster.name)).isEqualTo(1);
    assertThat(cluster.database.rows("TABLE t")).containsExactly("1|a");
  }

  @Test
  void minuteLongOutageAppliesBackpressureWithoutLeavingTheGroup() {
    WORKER
        .api()
        .submit(
            cluster.name,
            cluster.sink(
                "buffer.max.bytes=100000",
                "retry.timeout.ms=" + RETRY_TIMEOUT_MS,
                "consumer.override.max.poll.interval.ms=10000",
                // The dead-letter producer drops its idle topic's metadata during the outage. The
                // sink must not take that for a deleted topic.
                "producer.override.metadata.max.idle.ms=5000",
                "producer.override.metadata.max.age.ms=5000"));
    cluster.send(0, "{'v':'a'}");
    cluster.send(-1, "{'v':'bad'}");
    cluster.awaitCommitted(WORKER, 2);

    int logStart = WORKER.log().length();
    POSTGRES.stop();
    IntStream.rangeClosed(1, 20_000).forEach(id -> cluster.send(id, "{'v':'b'}"));
    Await.until(
        "the sink to have retried for a minute",
        Duration.ofMinutes(3),
        () -> retriedMs(WORKER.log().substring(logStart)) >= 60_000);
    assertThat(TOPICS.committedBy(cluster.name)).isEqualTo(2);
    POSTGRES.start();

    cluster.awaitCommitted(WORKER, 20_002);
    assertThat(cluster.database.number("SELECT count(*) FROM t")).isEqualTo(20_001);
    assertThat(cluster.deadLetters()).hasSize(1);
    assertThat(cluster.groupJoins()).isEqualTo(1);
  }

  @Test
  void twoTasksWriteTheSameKeysInOppositeOrders() {
    for (int round = 0; round < 1000; round++) {
      for (int i = 0; i < 4; i++) {
        String value = "{\"id\":" + "1221".charAt(i) + ",\"v\":\"" + "aabb".charAt(i) + "\"}";
        TOPICS.send(new ProducerRecord<>(cluster.name, i / 2, null, value));
      }
    }
    WORKER
        .api()
        .submit(cluster.name, cluster.sink("pk.mode=record_value", "tasks.max=2", "batch.size=50"));
    cluster.awaitCommitted(WORKER, 4000);
    assertThat(WORKER.api().taskStates(cluster.name)).containsExactly("RUNNING", "RUNNING");
    assertThat(cluster.database.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
    assertThat(cluster.deadLetters()).isEmpty();
  }

  /** Returns how long the sink has been retrying, according to the warnings in the log. */
  private static long retriedMs(String log) {
    return RETRY_WARNING
        .matcher(log)
        .results()
        .mapToLong(left -> RETRY_TIMEOUT_MS - Long.parseLong(left.group(1)))
        .max()
        .orElse(0);
  }
}
