package io.tenon.connect.it.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.Unchecked;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The sinks on a locked-down cluster. The broker has ACLs and does not auto-create topics. The
 * worker forbids client overrides, starts consumers at the latest offset, uses the new group
 * protocol, and commits rarely.
 */
@Tag("campaign")
class StrictClusterIT {
  private static final LocalStack STACK =
      new LocalStack(
          Downloads.KAFKA_VERSION,
          Map.of(
              "auto.create.topics.enable", "false",
              "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
              "allow.everyone.if.no.acl.found", "true",
              "group.consumer.min.heartbeat.interval.ms", "200",
              "group.consumer.heartbeat.interval.ms", "200",
              "group.consumer.min.session.timeout.ms", "4000",
              "group.consumer.session.timeout.ms", "4000"));
  private static final Topics TOPICS = STACK.broker().topics();
  private static final ConnectWorker WORKER = STACK.startWorker(workerOptions());

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @AfterAll
  static void stopServers() {
    try (STACK) {
      TOPICS.close();
    }
  }

  @Test
  void killedWorkerRepeatsNoInsertAndSkipsNone() {
    cluster.database.execute("CREATE TABLE t (id int)");
    Map<String, String> jdbc = sink("jdbc");
    Map<String, String> clickHouse = cluster.onClickHouse(sink("clickhouse"));
    SharedCluster.STACK.clickHouse().rows(cluster.name, "CREATE TABLE t (id Int32) ORDER BY id");
    List<Map<String, String>> sinks = List.of(jdbc, clickHouse);
    sinks.forEach(StrictClusterIT::start);
    sinks.forEach(sink -> send(sink, 1, 99));
    Await.until("the first rows", () -> counts().equals(List.of("99|99", "99|99")));

    WORKER.kill();
    sinks.forEach(sink -> send(sink, 100, 100));
    assertThat(sinks).allMatch(sink -> TOPICS.committedBy(sink.get("name")) == 1);
    WORKER.start();

    Await.until("the last rows", () -> counts().stream().allMatch(row -> row.endsWith("|100")));
    assertThat(counts()).containsExactly("100|100", "100|100");
    sinks.forEach(sink -> WORKER.api().delete(sink.get("name")));
  }

  @Test
  void deadLetterThatCannotBeSentFailsTheTaskBeforeItsOffsetPasses() {
    cluster.database.execute("CREATE TABLE t (id int CHECK (id > 0), v text)");
    String large = "x".repeat(1_100_000);
    Map<String, String> badRecords =
        Map.of(
            "large",
            "{\"id\":-1,\"v\":\"" + large + "\"}",
            "large-unparsed",
            "{" + large,
            "limited",
            "{\"id\":-1,\"v\":\"" + large.substring(0, 5000) + "\"}",
            "limited-unparsed",
            "{" + large.substring(0, 5000),
            "denied",
            "{\"id\":-1}",
            "denied-unparsed",
            "{",
            "missing",
            "{\"id\":-1}",
            "missing-unparsed",
            "{");
    Map<String, Map<String, String>> sinks = new HashMap<>();
    for (String fault : badRecords.keySet()) {
      Map<String, String> sink = sink(fault);
      String dead = sink.get("errors.deadletterqueue.topic.name");
      TOPICS.create(
          dead, 1, fault.startsWith("limited") ? Map.of("max.message.bytes", "999") : Map.of());
      if (fault.startsWith("denied")) {
        denyWrites(dead);
      }
      start(sink);
      if (fault.startsWith("missing")) {
        TOPICS.delete(dead);
      }
      sinks.put(fault, sink);
    }

    sinks.forEach(
        (fault, sink) -> {
          TOPICS.send(sink.get("topics"), null, badRecords.get(fault));
          send(sink, 1, 1);
        });

    for (Map<String, String> sink : sinks.values()) {
      String name = sink.get("name");
      Await.until(name + " to fail", () -> WORKER.api().failure(name).isPresent());
      assertThat(WORKER.api().failure(name).orElseThrow())
          .contains("did not reach the dead-letter queue " + name + "-dead");
      WORKER.api().delete(name);
      assertThat(TOPICS.committedBy(name)).as(name).isEqualTo(1);
    }
    assertThat(cluster.database.number("SELECT max(next_offset) FROM tenon_offsets"))
        .isLessThanOrEqualTo(1);
    assertThat(cluster.database.rows("TABLE t")).isEmpty();
  }

  private static WorkerOptions workerOptions() {
    WorkerOptions options =
        WorkerOptions.quick("strict", List.of(PluginArchive.suite()))
            .withSetting("connector.client.config.override.policy", "None")
            .withSetting("consumer.isolation.level", "read_committed")
            .withSetting("consumer.auto.offset.reset", "latest")
            .withSetting("consumer.group.protocol", "consumer")
            .withSetting("offset.flush.interval.ms", "600000");
    // The broker sets these under the new protocol, and a consumer refuses them.
    options.settings().keySet().removeIf(name -> name.matches("consumer.(session|heartbeat).*"));
    return options;
  }

  /**
   * Returns an inserting sink with a new topic. The topic already has one record, which the sink
   * must skip because it starts at the latest offset.
   */
  private Map<String, String> sink(String suffix) {
    String name = cluster.name + "-" + suffix;
    TOPICS.create(name, 1, Map.of("max.message.bytes", "2000000"));
    Map<String, String> sink =
        cluster.sink(
            "name=" + name,
            "topics=" + name,
            "worker.isolation.level=read_committed",
            "errors.deadletterqueue.topic.name=" + name + "-dead",
            "errors.deadletterqueue.topic.replication.factor=1");
    sink.keySet().removeAll(List.of("insert.mode", "consumer.override.isolation.level"));
    send(sink, 1000, 1000);
    return sink;
  }

  private static void start(Map<String, String> sink) {
    String name = sink.get("name");
    WORKER.api().submit(name, sink);
    Await.until(
        name + " to commit its start",
        () -> {
          WORKER.api().checkHealthy(name);
          return TOPICS.committedBy(name) == 1;
        });
  }

  private static void send(Map<String, String> sink, int first, int last) {
    IntStream.rangeClosed(first, last)
        .forEach(id -> TOPICS.send(sink.get("topics"), null, "{\"id\":" + id + "}"));
    TOPICS.flush();
  }

  private static void denyWrites(String topic) {
    ResourcePattern resource = new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL);
    AccessControlEntry onlyDescribe =
        new AccessControlEntry("User:*", "*", AclOperation.DESCRIBE, AclPermissionType.ALLOW);
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", STACK.broker().address()))) {
      Unchecked.call(
          () -> admin.createAcls(List.of(new AclBinding(resource, onlyDescribe))).all().get());
    }
  }

  /** Returns each table's number of rows and highest id. */
  private List<String> counts() {
    String sql = "SELECT count(*), max(id) FROM t";
    return List.of(
        cluster.database.rows(sql).get(0),
        SharedCluster.STACK.clickHouse().rows(cluster.name, sql).get(0));
  }
}
