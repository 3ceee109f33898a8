package io.tenon.connect.it.sink;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SinkUnderTest;
import io.tenon.connect.localstack.process.Await;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * On default options, each sink keeps a key's changes in order while the topic grows or is
 * recreated.
 */
@ParameterizedClass
@EnumSource(SinkUnderTest.DatabaseKind.class)
class KeyOrderIT {
  private static final int KEYS = 20;

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private final Map<Integer, String> model = new TreeMap<>();
  @Parameter private SinkUnderTest.DatabaseKind kind;
  private SinkUnderTest sink;
  private int partitions;
  private long sent;
  private Long timestamp;

  @BeforeEach
  void createTable() {
    sink = new SinkUnderTest(cluster, kind, true);
  }

  @Test
  void keysMoveToAddedPartitionsOfARunningConnector() {
    create(1);
    sink.submit();
    changeAll("old");
    awaitModel();

    growTo(4);
    for (int id = 0; id < KEYS; id++) {
      send(id, id % 2 == 0 ? "new" : null);
    }
    awaitModel();
  }

  /** The added partitions have few records, so they would be written long before the old ones. */
  @Test
  void backlogsFromBeforeAndAfterEachGrowthLandInOrder() {
    create(1);
    sink.submit("tasks.max=2", "consumer.override.max.poll.records=20");
    changeAll("first");
    awaitModel();

    for (int count : List.of(2, 3)) {
      cluster.whileStopped(
          () -> {
            for (int round = 0; round < 200; round++) {
              changeAll("before " + count + ", round " + round);
            }
            growTo(count);
            changeAll("after " + count);
          });
      awaitModel();
    }
  }

  /**
   * Producers learn of added partitions long after the sink does, and keep using the old ones
   * meanwhile.
   */
  @Test
  void keysThatMoveOnlyAfterTheSinkHasSeenTwoGrowthsLandInOrder() {
    create(1);
    sink.submit("tasks.max=2", "consumer.override.max.poll.records=20");
    changeAll("first");
    awaitModel();
    TOPICS.growTo(cluster.name, 2);
    Await.until("the sink to see the growth", () -> !sink.commitMetadata(1).isEmpty());

    cluster.whileStopped(
        () -> {
          for (int count : List.of(1, 2)) {
            partitions = count;
            for (int round = 0; round < 100; round++) {
              changeAll("in " + count + ", round " + round);
            }
          }
          growTo(4);
          changeAll("last");
        });
    awaitModel();
  }

  @Test
  void recordsOfANewTopicOrConnectorWinThoughTheirTimestampsAreOlder() {
    create(2);
    sink.submit("tasks.max=2");
    changeAll("old");
    awaitModel();

    timestamp = 2_000L;
    TOPICS.recreate(cluster.name, 3, Map.of("retention.ms", "-1"));
    partitions = 3;
    sent = 0;
    send(0, null);
    for (int id = 1; id < KEYS; id++) {
      send(id, "anew");
    }
    awaitModel();

    WORKER.api().delete(cluster.name);
    String successor = cluster.name + "-next";
    TOPICS.create(successor, 1, Map.of("retention.ms", "-1"));
    TOPICS.send(new ProducerRecord<>(successor, 0, 1_000L, "1", "{\"v\":\"next\"}"));
    WORKER
        .api()
        .submit(
            successor, SharedCluster.with(sink.config, "name=" + successor, "topics=" + successor));
    Await.until("the successor's change", () -> sink.rows().contains("1|next"));
  }

  @Test
  void laterOffsetWinsOverALaterTimestampAcrossARestartAndAMove() {
    create(1);
    sink.submit();
    changeAll("now");
    awaitModel();

    timestamp = 5_000L;
    cluster.whileStopped(() -> changeAll("long ago"));
    awaitModel();

    cluster.whileStopped(
        () -> {
          sink.moveOffset(sent);
          changeAll("after a move");
        });
    awaitModel();
  }

  private void create(int count) {
    TOPICS.create(cluster.name, count, Map.of("retention.ms", "-1"));
    partitions = count;
  }

  private void growTo(int count) {
    TOPICS.flush();
    TOPICS.growTo(cluster.name, count);
    partitions = count;
  }

  private void changeAll(String value) {
    for (int id = 0; id < KEYS; id++) {
      send(id, value);
    }
  }

  /** Sends to the partition that a producer with fresh metadata would choose. */
  private void send(int id, String value) {
    String key = Integer.toString(id);
    int partition = Utils.toPositive(Utils.murmur2(key.getBytes(UTF_8))) % partitions;
    TOPICS.send(
        new ProducerRecord<>(
            cluster.name,
            partition,
            timestamp,
            key,
            value == null ? null : "{\"v\":\"" + value + "\"}"));
    model.compute(id, (same, before) -> value == null ? null : id + "|" + value);
    sent++;
  }

  private void awaitModel() {
    cluster.awaitCommitted(WORKER, sent);
    assertThat(sink.rows()).containsExactlyElementsOf(model.values());
  }
}
