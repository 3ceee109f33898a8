package io.tenon.connect.it.sink;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.process.FaultProxy;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ClickHouse sink on its defaults, with two real servers as shards or behind a balancer. */
class ClickHouseClusterIT {
  private static final List<ClickHouse> SERVERS = STACK.startClickHouseCluster();

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private Map<String, String> sink;

  @BeforeEach
  void createDatabasesAndTopic() {
    SERVERS.forEach(server -> server.rows("default", "CREATE DATABASE " + cluster.name));
    TOPICS.create(cluster.name, 2);
    sink = cluster.onClickHouse(cluster.sink(), "port=" + SERVERS.get(0).port());
    sink.remove("insert.mode");
  }

  @AfterAll
  static void stopServers() {
    SERVERS.forEach(ClickHouse::kill);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "rand()"})
  void lostReplyAndRefusedRowCostNoOtherRowOfADistributedTable(String shardingKey) {
    executeOnAll(
        "CREATE TABLE part (id Int32, CONSTRAINT c CHECK id != 13) ENGINE = MergeTree ORDER BY id"
            + " SETTINGS non_replicated_deduplication_window = 100");
    executeOnAll(
        "CREATE TABLE t (id Int32) ENGINE = Distributed(pair, currentDatabase(), part, %s)"
            .formatted(shardingKey));
    try (FaultProxy proxy = new FaultProxy(SERVERS.get(0).port())) {
      WORKER.api().submit(cluster.name, SharedCluster.with(sink, "port=" + proxy.port()));
      send(0, 100);
      cluster.restart(WORKER);
      send(100, 200);
      proxy.loseReplyTo("insert_deduplication_token");
      send(200, 400);

      assertThat(proxy.repliesLost()).isEqualTo(1);
      assertThat(SERVERS.get(0).rows(cluster.name, "SELECT count(), uniqExact(id) FROM t"))
          .containsExactly("399|399");
      assertThat(cluster.deadLetters()).extracting(letter -> letter.key()).containsExactly("13");
      WORKER.api().delete(cluster.name);
    }
  }

  @Test
  void balancerOverTablesThatAreNotReplicatedIsRefused() {
    executeOnAll("CREATE TABLE t (id Int32) ENGINE = MergeTree ORDER BY id");
    try (FaultProxy balancer = new FaultProxy(SERVERS.get(0).port(), SERVERS.get(1).port())) {
      assertThat(WORKER.api().validate(SharedCluster.with(sink, "port=" + balancer.port())))
          .hasEntrySatisfying(
              "hostname", refusal -> assertThat(refusal).contains("more than one server"));
    }
  }

  private void send(int from, int to) {
    IntStream.range(from, to).forEach(id -> cluster.send(id, "{'id':" + id + "}"));
    cluster.awaitCommitted(WORKER, to);
  }

  private void executeOnAll(String statement) {
    SERVERS.forEach(server -> server.rows(cluster.name, statement));
  }
}
