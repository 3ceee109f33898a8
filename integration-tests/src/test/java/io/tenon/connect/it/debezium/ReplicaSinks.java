package io.tenon.connect.it.debezium;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.process.Await;
import java.util.List;
import java.util.Map;

/** Both sinks, each copying a topic of change events of a table {@code source (id, n)}. */
final class ReplicaSinks {
  private final SharedCluster cluster;
  private final ConnectWorker worker;
  private final List<String> connectors;

  /** Submits both sinks. The ClickHouse sink always has {@code version.field=source}. */
  ReplicaSinks(SharedCluster cluster, ConnectWorker worker, String topic, String jdbcVersionField) {
    this.cluster = cluster;
    this.worker = worker;
    connectors = List.of(cluster.name, cluster.name + "-clickhouse");
    worker.api().submit(connectors.get(0), sink(connectors.get(0), topic, jdbcVersionField));
    worker
        .api()
        .submit(
            connectors.get(1),
            cluster.onClickHouse(sink(connectors.get(1), topic, "source"), "linger.ms=50"));
  }

  void restart() {
    connectors.forEach(worker.api()::restartTasks);
  }

  /** Waits until both copies equal the source, which must not be changing. */
  void awaitEqualTo(Database source) {
    List<String> rows = source.rows("SELECT id, n FROM source ORDER BY id");
    try {
      Await.until(
          "both copies to equal the source",
          () -> {
            worker
                .api()
                .call("GET", "/connectors", null)
                .forEach(connector -> worker.api().checkHealthy(connector.asText()));
            return rows.equals(inPostgres()) && rows.equals(inClickHouse());
          });
    } finally {
      // Shows the rows that differ, and the cause of a failed task.
      connectors.forEach(worker.api()::checkHealthy);
      assertThat(inPostgres()).isEqualTo(rows);
      assertThat(inClickHouse()).isEqualTo(rows);
    }
  }

  private List<String> inPostgres() {
    return cluster.database.number("SELECT count(to_regclass('t'))") == 0
        ? List.of()
        : cluster.database.rows("SELECT id, n FROM t ORDER BY id");
  }

  private List<String> inClickHouse() {
    return STACK.clickHouse().rows(cluster.name, "EXISTS t").contains("1")
        ? STACK.clickHouse().rows(cluster.name, "SELECT id, n FROM t FINAL ORDER BY id")
        : List.of();
  }

  private Map<String, String> sink(String name, String topic, String versionField) {
    Map<String, String> sink =
        cluster.sink(
            "name=" + name,
            "topics=" + topic,
            "tasks.max=2",
            "auto.create=true",
            "version.field=" + versionField);
    sink.keySet().removeIf(option -> option.startsWith("errors."));
    sink.putAll(SharedCluster.json(true));
    return sink;
  }
}
