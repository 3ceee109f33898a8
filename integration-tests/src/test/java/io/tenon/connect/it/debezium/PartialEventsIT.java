package io.tenon.connect.it.debezium;

import static io.tenon.connect.it.fixture.SharedCluster.POSTGRES;
import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.process.Await;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Both sinks, on their defaults, copy the events of a real Debezium that do not hold a whole row
 * under a key.
 */
class PartialEventsIT {
  private static final String LARGE =
      "(SELECT string_agg(md5(id || '-' || i), '') FROM generate_series(1, 600) i)";
  private static final String DOCUMENTS = "SELECT id, n, %s FROM documents%s ORDER BY id";

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private final Database source = cluster.database;
  private final String prefix = cluster.name;
  private final List<String> sinks = List.of(prefix + "-postgres", prefix + "-clickhouse");

  @Test
  void copiesEqualTheSourceAcrossRestarts() {
    source.execute(
        "CREATE TABLE documents (id int PRIMARY KEY, n int, body text NOT NULL); INSERT INTO"
            + " documents SELECT id, 0, "
            + LARGE
            + " FROM generate_series(1, 12) id");
    TOPICS.create(prefix + ".public.documents", 3);
    Map<String, String> debezium = cluster.debezium("documents", "poll.interval.ms=20");
    debezium.putAll(SharedCluster.json(true));
    WORKER.api().submit(prefix + "-source", debezium);

    try (Database copy = POSTGRES.createDatabase(prefix + "_copy")) {
      Map<String, String> postgres = sink(sinks.get(0));
      postgres.putAll(copy.login());
      WORKER.api().submit(sinks.get(0), postgres);
      WORKER
          .api()
          .submit(
              sinks.get(1),
              cluster.onClickHouse(
                  sink(sinks.get(1)), "linger.ms=0", "table.name.format=${table}"));
      Await.until("the snapshot", () -> TOPICS.size(prefix + ".public.documents") == 12);

      source.execute("UPDATE documents SET n = 1; UPDATE documents SET id = id + 100 WHERE id > 2");
      awaitCopies(copy);
      source.execute("UPDATE documents SET id = id - 99 WHERE id > 105");
      sinks.forEach(WORKER.api()::restartTasks);
      source.execute("UPDATE documents SET n = 2; DELETE FROM documents WHERE id = 1");

      awaitCopies(copy);
      assertThat(copy.number("SELECT count(DISTINCT id) FROM tenon_key_changes")).isEqualTo(17);
    }
  }

  private void awaitCopies(Database copy) {
    String documents = DOCUMENTS.formatted("md5(body)", "");
    List<String> rows = source.rows(documents);
    Await.until(
        "both copies to equal the source",
        () -> {
          sinks.forEach(WORKER.api()::checkHealthy);
          return copy.number("SELECT count(to_regclass('documents'))") == 1
              && inClickHouse("EXISTS documents").contains("1")
              && rows.equals(copy.rows(documents))
              && rows.equals(inClickHouse(DOCUMENTS.formatted("lower(hex(MD5(body)))", " FINAL")));
        });
  }

  /** A bad record would stop this sink. */
  private Map<String, String> sink(String name) {
    Map<String, String> sink =
        cluster.sink(
            "name=" + name,
            "topics.regex=" + prefix + "\\..*",
            "tasks.max=2",
            "consumer.override.heartbeat.interval.ms=200",
            "auto.create=true",
            "auto.evolve=true");
    sink.keySet()
        .removeIf(option -> option.matches("errors\\..*|topics|insert.mode|table.name.format"));
    sink.putAll(SharedCluster.json(true));
    return sink;
  }

  private List<String> inClickHouse(String sql) {
    return STACK.clickHouse().rows(prefix, sql);
  }
}
