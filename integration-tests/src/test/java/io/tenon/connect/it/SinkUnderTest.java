package io.tenon.connect.it;

import static io.tenon.connect.it.Cluster.STACK;
import static io.tenon.connect.it.Cluster.TOPICS;
import static io.tenon.connect.it.Cluster.WORKER;

import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Unchecked;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/** Either sink on its default guarantee, with a table {@code t (id, v)}, on the shared worker. */
final class SinkUnderTest {
  private static final Admin ADMIN =
      Admin.create(Map.of("bootstrap.servers", STACK.broker().address()));

  final Map<String, String> config;

  private final Cluster cluster;
  private final Kind kind;
  private final boolean upserts;

  enum Kind {
    POSTGRES,
    CLICKHOUSE
  }

  /** A table for inserts has no key, so a repeated record shows. */
  SinkUnderTest(Cluster cluster, Kind kind, boolean upserts) {
    this.cluster = cluster;
    this.kind = kind;
    this.upserts = upserts;
    // A consumer would bring a deleted topic back before the test does.
    config = cluster.sink("consumer.override.allow.auto.create.topics=false");
    if (!upserts) {
      config.remove("insert.mode");
    }
    if (kind == Kind.POSTGRES) {
      cluster.database.execute(
          "CREATE TABLE t (id int" + (upserts ? " PRIMARY KEY" : "") + ", v text)");
    } else {
      cluster.onClickHouse(config, "linger.ms=0");
      query(
          upserts
              ? "CREATE TABLE t (id Int32, v String, _version UInt64, _deleted UInt8) ENGINE ="
                  + " ReplacingMergeTree(_version, _deleted) ORDER BY id"
              : "CREATE TABLE t (id Int32, v String) ENGINE = MergeTree ORDER BY id");
    }
  }

  void submit(String... settings) {
    WORKER.api().submit(cluster.name, Cluster.with(config, settings));
  }

  /** Each as {@code id|v}, in order. */
  List<String> rows() {
    boolean versioned = kind == Kind.CLICKHOUSE && upserts;
    return query("SELECT id, v FROM t" + (versioned ? " FINAL" : "") + " ORDER BY id, v");
  }

  List<Integer> ids() {
    return rows().stream().map(row -> Integer.valueOf(row.split("\\|", -1)[0])).toList();
  }

  List<String> query(String sql) {
    return kind == Kind.POSTGRES
        ? cluster.database.rows(sql)
        : STACK.clickHouse().rows(cluster.name, sql);
  }

  /** As {@code kafka-consumer-groups.sh --reset-offsets} does. */
  void moveOffset(long offset) {
    onceTheGroupIsEmpty(
        group ->
            ADMIN
                .alterConsumerGroupOffsets(
                    group,
                    Map.of(new TopicPartition(cluster.name, 0), new OffsetAndMetadata(offset)))
                .all());
  }

  void deleteGroup() {
    onceTheGroupIsEmpty(group -> ADMIN.deleteConsumerGroups(List.of(group)).all());
  }

  /** The text that Kafka has with the offset of a partition. */
  String commitMetadata(int partition) {
    return Unchecked.call(
            () ->
                ADMIN
                    .listConsumerGroupOffsets("connect-" + cluster.name)
                    .partitionsToOffsetAndMetadata()
                    .get())
        .getOrDefault(new TopicPartition(cluster.name, partition), new OffsetAndMetadata(0))
        .metadata();
  }

  /** The tasks keep their consumers and their positions during the work. */
  static void whilePaused(ConnectWorker worker, String connector, Runnable work) {
    worker.api().call("PUT", "/connectors/" + connector + "/pause", null);
    Await.until(
        "the tasks to pause",
        () -> worker.api().taskStates(connector).stream().allMatch("PAUSED"::equals));
    work.run();
    TOPICS.flush();
    worker.api().call("PUT", "/connectors/" + connector + "/resume", null);
  }

  private void onceTheGroupIsEmpty(Function<String, KafkaFuture<Void>> request) {
    Await.until(
        "the group to be empty",
        () ->
            request
                .apply("connect-" + cluster.name)
                .toCompletionStage()
                .handle((done, failure) -> failure == null)
                .toCompletableFuture()
                .join());
  }
}
