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
  private static final Map<String, String> COLUMNS =
      Map.of("documents", "id, n", "readings", "coalesce(n, -1)");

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
    source.execute(
        "CREATE TABLE readings (n int, level real, detail json, tags text[], body text); ALTER"
            + " TABLE readings REPLICA IDENTITY FULL; INSERT INTO readings SELECT i % 2, 0.1,"
            + " '{\"a\": 1}', '{x}', "
            + LARGE
            + " FROM generate_series(1, 6) i, (SELECT 1 AS id) one");
    TOPICS.create(prefix + ".public.readings", 1);
    Map<String, String> debezium =
        cluster.debezium("documents,public.readings", "poll.interval.ms=20");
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
      source.execute(
          "UPDATE readings SET n = 7 WHERE ctid = '(0,1)'; INSERT INTO readings (n) VALUES (NULL),"
              + " (NULL), (0)");
      awaitCopies(copy);
      source.execute(
          "ALTER TABLE readings ADD unit text DEFAULT 'cm'; DELETE FROM readings WHERE ctid IN"
              + " ('(0,2)', '(0,8)', '(0,10)')");
      WORKER.api().restartTasks(prefix + "-source");
      source.execute(
          "UPDATE readings SET level = 'NaN' WHERE n = 1; UPDATE readings SET n = 3 WHERE n = 1");
      source.execute("UPDATE documents SET id = id - 99 WHERE id > 105");
      sinks.forEach(WORKER.api()::restartTasks);
      source.execute("UPDATE documents SET n = 2; DELETE FROM documents WHERE id = 1");

      awaitCopies(copy);
      assertThat(copy.number("SELECT count(DISTINCT id) FROM tenon_key_changes")).isEqualTo(17);
    }
  }

  private void awaitCopies(Database copy) {
    COLUMNS.forEach(
        (table, columns) -> {
          String query = "SELECT " + columns + ", %s FROM " + table + "%s ORDER BY 1, 2";
          String ofPostgres = query.formatted("md5(coalesce(body, ''))", "");
          String ofClickHouse = query.formatted("lower(hex(MD5(coalesce(body, ''))))", " FINAL");
          List<String> rows = source.rows(ofPostgres);
          Await.until(
              "both copies of " + table + " to equal the source",
              () -> {
                sinks.forEach(WORKER.api()::checkHealthy);
                return copy.number("SELECT count(to_regclass('" + table + "'))") == 1
                    && inClickHouse("EXISTS " + table).contains("1")
                    && rows.equals(copy.rows(ofPostgres))
                    && rows.equals(inClickHouse(ofClickHouse));
              });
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
