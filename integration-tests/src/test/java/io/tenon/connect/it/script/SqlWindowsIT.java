package io.tenon.connect.it.script;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.ExampleSubmissions;
import io.tenon.connect.it.fixture.ScriptUnderTest;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SubmitsExamples;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Windows and watermarks on a real worker. */
class SqlWindowsIT {
  private static final long MINUTE = 60_000;
  private static final String COUNTS =
      """
      CREATE STREAM $in (g STRING) WITH (VALUE_FORMAT='JSON');
      CREATE TABLE $counts AS SELECT g, AS_VALUE(g) AS name, COUNT(*) AS n FROM $in WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY g EMIT FINAL;
      """;

  @RegisterExtension final SharedCluster cluster = new SharedCluster();
  private final ScriptUnderTest script = new ScriptUnderTest(cluster, WORKER);
  private final long start = (System.currentTimeMillis() / MINUTE - 600) * MINUTE;

  /** Kafka Streams' own windows drop most of such a backlog as late. */
  @Test
  void rekeyedBacklogOfFourPartitionsLosesNothingWithNoGrace() {
    TOPICS.create(script.named("$in"), 4);
    for (int partition = 0; partition < 4; partition++) {
      for (int second = 0; second <= 100 * 60; second++) {
        script.send("$in", partition, start + 1000L * second, null, "{'g':'" + second % 3 + "'}");
      }
    }
    TOPICS.flush();

    script.submit(COUNTS, "tasks.max=3");

    script.awaitEqual(
        () -> script.windows("$counts"),
        IntStream.range(0, 300).mapToObj(i -> "{'name':'" + i / 100 + "','n':80}").toList());
    assertThat(TOPICS.readBytes(script.named("$counts")))
        .hasSize(300)
        .extracting(record -> record.key()[0] + " in " + record.partition())
        .satisfies(
            places ->
                assertThat(Set.copyOf(places)).as("a key's windows share a partition").hasSize(3));
    assertThat(script.records(cluster.name + "-late")).isEmpty();
  }

  @Test
  void idlePartitionsLetWindowsCloseAndTheirOldRecordsAreLateAfterARestart() {
    TOPICS.create(script.named("$in"), 3);
    script.submit(COUNTS, "idle.timeout.ms=1000");
    script.send("$in", 0, start, null, "{'g':'a'}");
    script.send("$in", 0, start + MINUTE, null, "{'g':'b'}");
    script.awaitEqual(() -> script.windows("$counts"), List.of("{'name':'a','n':1}"));

    script.stop();
    script.send("$in", 2, start + 1, "k", "{'g': 'a'}");
    TOPICS.flush();
    script.resume();
    script.submit(COUNTS, "idle.timeout.ms=1000", "idle.windows=close");

    script.awaitEqual(() -> script.records(cluster.name + "-late"), List.of("k {'g': 'a'}"));
    assertThat(
            TOPICS
                .read(cluster.name + "-late")
                .get(0)
                .headers()
                .lastHeader("__connect.errors.partition")
                .value())
        .asString()
        .isEqualTo("2");
    script.send("$in", 0, start, "j", "{'g':'a'}");
    script.awaitEqual(() -> script.metric("records_late") >= 1, true);

    script.send("$in", 1, start + 2 * MINUTE - 500, null, "{'g':'b'}");
    script.awaitEqual(
        () -> script.windows("$counts"), List.of("{'name':'a','n':1}", "{'name':'b','n':2}"));
  }

  @Test
  void hoppingWindowsHaveStreamsKeysAreASourceAndLoseTheirStateAfterRetention() {
    TOPICS.create(script.named("$in"), 1);
    script.submit(
        """
        CREATE STREAM $in (g STRING) WITH (VALUE_FORMAT='JSON');
        CREATE TABLE $hops AS SELECT g, COUNT(*) AS n FROM $in
          WINDOW HOPPING (SIZE 2 MINUTES, ADVANCE BY 1 MINUTE, RETENTION 5 MINUTES) GROUP BY g;
        CREATE TABLE again (g STRING PRIMARY KEY, n BIGINT)
          WITH (KAFKA_TOPIC='$hops', VALUE_FORMAT='JSON', WINDOW_TYPE='HOPPING', WINDOW_SIZE='2 minutes');
        CREATE TABLE $total AS SELECT g, SUM(n) AS n FROM again GROUP BY g;
        """);
    script.send("$in", 0, start, null, "{'g':'a'}");
    script.awaitTable("$total", "a {'n':2}");
    assertThat(TOPICS.readBytes(script.named("$hops")))
        .extracting(record -> ByteBuffer.wrap(record.key(), 1, Long.BYTES).getLong())
        .containsExactly(start - MINUTE, start);

    script.send("$in", 0, start + 5 * MINUTE, null, "{}");

    String changelog = "tenon-sql-" + cluster.name + "-" + script.named("$hops.windows-changelog");
    script.awaitEqual(
        () ->
            TOPICS.readBytes(changelog).stream()
                .filter(record -> record.key()[0] == 0 && record.value() == null)
                .count(),
        2L);
  }

  @Test
  void partitionWithAnOpenTransactionIsNotIdle() {
    TOPICS.create(script.named("$in"), 2);
    try (KafkaProducer<String, String> slow = TOPICS.transaction()) {
      slow.send(new ProducerRecord<>(script.named("$in"), 1, start, null, "{\"g\":\"a\"}"));
      slow.flush();
      script.send("$in", 0, start + MINUTE, null, "{}");
      script.submit(COUNTS, "idle.timeout.ms=500");
      script.awaitEqual(() -> script.metric("records_skipped"), 1.0);
      Await.pause(Duration.ofSeconds(3));
      slow.commitTransaction();
    }

    script.awaitEqual(() -> script.windows("$counts"), List.of("{'name':'a','n':1}"));
  }

  @Test
  void partitionThatIsAddedHoldsWindowsOpenUntilItHasBeenRead() {
    TOPICS.create(script.named("$in"), 1);
    script.submit(COUNTS);
    script.send("$in", 0, start, null, "{'g':'a'}");
    script.send("$in", 0, start + MINUTE, null, "{'g':'b'}");
    script.awaitEqual(() -> script.windows("$counts").size(), 1);
    script.stop();

    TOPICS.growTo(script.named("$in"), 2);
    script.send("$in", 0, start + 9 * MINUTE, null, "{}");
    TOPICS.flush();
    script.resume();
    script.awaitEqual(() -> script.metric("records_skipped"), 1.0);
    script.send("$in", 1, start + MINUTE, null, "{'g':'b'}");
    script.send("$in", 1, start + 9 * MINUTE, null, "{}");

    script.awaitEqual(
        () -> script.windows("$counts"), List.of("{'name':'a','n':1}", "{'name':'b','n':2}"));
  }

  @Test
  @SubmitsExamples("user-sessions.json")
  void sessionsOfAUser() throws IOException {
    ExampleSubmissions.submit(WORKER, cluster.name, cluster.asWritten("user-sessions.json"));
    Await.until("the topic", () -> TOPICS.names().contains("clicks"));

    script.send("clicks", "ann", "{'page':'/','at':'2026-01-01T10:00:00Z'}");
    script.send("clicks", "ann", "{'page':'/cart','at':'2026-01-01T10:50:00Z'}");
    script.awaitEqual(() -> script.windows("visits").size(), 2);
    script.send("clicks", "ann", "{'page':'/shoes','at':'2026-01-01T10:25:00Z'}");

    script.awaitEqual(
        () -> script.windows("visits"), List.of("{'clicks':3,'landing_page':'/','seconds':3000}"));
  }

  @Test
  @SubmitsExamples("views-per-minute.json")
  void pageViewsAndDistinctVisitorsByTheMinute() throws IOException {
    ExampleSubmissions.submit(WORKER, cluster.name, cluster.asWritten("views-per-minute.json"));
    Await.until("the topic", () -> TOPICS.names().contains("page_views"));

    for (int partition = 0; partition < 2; partition++) {
      for (String view : List.of("ann 00:59", "bob 01:09", "cat 00:30", "ann 01:10")) {
        script.send(
            "page_views",
            partition,
            start,
            null,
            "{'page':'/','visitor':'%s','at':'2026-01-01T10:%sZ'}"
                .formatted((Object[]) view.split(" ")));
      }
    }

    script.awaitEqual(
        () -> script.windows("views_per_minute"),
        List.of("{'minute':'2026-01-01 10:00','views':4,'visitors':2}"));
  }
}
