package io.tenon.connect.it.debezium;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.fixture.TableEvents;
import io.tenon.connect.localstack.process.Await;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Both sinks follow truncates in a topic of several partitions, and are loaded afresh. */
class DebeziumTruncateIT {
  private static final String ROWS = "SELECT id, n, length(large) FROM %s ORDER BY id";

  /** The changes of key leave the large value out, and wait for one another across partitions. */
  private static final String RELOAD =
      "TRUNCATE source; INSERT INTO source SELECT i, %d, repeat('x', 3000) FROM generate_series(%d,"
          + " %d) i; UPDATE source SET id = id + 100 WHERE mod(id, 5) = 0";

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private final Database database = cluster.database;
  private final String topic = cluster.name + ".public.source";
  private final List<Map<String, String>> sinks = new ArrayList<>();

  @Test
  void copiesFollowTruncatesAndCanBeLoadedAfresh() {
    startSource();
    sinks.add(sink("default"));
    sinks.add(cluster.onClickHouse(sink("appended"), "linger.ms=50"));
    followTruncates();
    loadAfresh("blocking");
  }

  @Test
  @Tag("campaign")
  void copiesWithVersionsOrStagesOrNoStoredOffsetsDoTheSame() {
    startSource();
    String[] unwrap = {
      "stages=u",
      "stages.u.type=io.tenon.connect.transforms.ToUpsert",
      "stages.u.on.unavailable.value=keep"
    };
    sinks.add(sink("versioned", "version.field=source"));
    sinks.add(sink("staged", unwrap));
    sinks.add(sink("repeated", "delivery.guarantee=at_least_once", "tasks.max=1"));
    Map<String, String> appended = cluster.onClickHouse(sink("unwrapped"), "linger.ms=50");
    sinks.add(SharedCluster.with(new HashMap<>(appended), unwrap));
    sinks.add(
        SharedCluster.with(
            appended,
            "name=" + cluster.name + "-logged",
            "table.name.format=copy_logged",
            "version.field=source"));
    followTruncates();
    loadAfresh("incremental");
  }

  @Test
  @Tag("campaign")
  void truncateThatStopsItsTaskCanBeSkipped() {
    TOPICS.create(topic, 3);
    for (int id = 1; id <= 9; id++) {
      TOPICS.send(topic, TableEvents.key(id), TableEvents.write("other", "c", 10L * id, id, "a"));
    }
    TOPICS.send(topic, null, TableEvents.truncate("other", 55));
    TOPICS.flush();
    database.execute("CREATE TABLE t (id int PRIMARY KEY, name text)");
    Map<String, String> sink = cluster.sink("topics=" + topic, "tasks.max=2");
    WORKER.api().submit(cluster.name, sink);
    assertThat(cluster.awaitFailure(WORKER)).contains("truncate.enabled=false");

    WORKER.api().delete(cluster.name);
    WORKER.api().submit(cluster.name, SharedCluster.with(sink, "truncate.enabled=false"));

    cluster.awaitCommitted(WORKER, 10);
    assertThat(database.number("SELECT count(*) FROM t")).isEqualTo(9);
  }

  private void startSource() {
    database.execute(
        """
        CREATE TABLE source (id int PRIMARY KEY, n int, large text);
        ALTER TABLE source ALTER large SET STORAGE EXTERNAL;
        CREATE TABLE signals (id text PRIMARY KEY, type text, data text);
        INSERT INTO source SELECT i, 0 FROM generate_series(1, 30) i
        """);
    TOPICS.create(topic, 3);
    Map<String, String> source =
        cluster.debezium(
            "source,public.signals",
            "skipped.operations=none",
            "signal.data.collection=public.signals");
    source.putAll(SharedCluster.json(true));
    TOPICS.create(cluster.name + ".public.signals", 1);
    WORKER.api().submit(cluster.name + "-source", source);
    Await.until("the snapshot", () -> TOPICS.size(topic) == 30);
  }

  /** Two truncates are in a backlog, one meets running tasks, and one a restart. */
  private void followTruncates() {
    database.execute(RELOAD.formatted(0, 1, 30));
    database.execute(RELOAD.formatted(1, 21, 50));
    Await.until("the backlog", () -> TOPICS.size(topic) == 128);
    sinks.forEach(sink -> WORKER.api().submit(sink.get("name"), sink));
    awaitEqual();

    database.execute("INSERT INTO source SELECT i, 1 FROM generate_series(51, 70) i");
    database.execute(RELOAD.formatted(2, 1, 25));
    awaitEqual();

    database.execute(RELOAD.formatted(3, 20, 45) + "; DELETE FROM source WHERE id < 24");
    sinks.forEach(sink -> WORKER.api().restartTasks(sink.get("name")));
    awaitEqual();
    assertThat(cluster.deadLetters()).isEmpty();
  }

  private void loadAfresh(String snapshot) {
    onEachCopy("DELETE FROM %s WHERE id = 41");
    onEachCopy("INSERT INTO %s (id, n) VALUES (999, 0)");
    onEachCopy("ALTER TABLE %s ADD COLUMN tenon_stale boolean DEFAULT true");
    database.execute(
        """
        INSERT INTO signals VALUES ('reload-1', 'execute-snapshot',
          '{"data-collections": ["public.source"], "type": "%s"}')
        """
            .formatted(snapshot));
    for (Map<String, String> sink : sinks) {
      await(sink, "SELECT id, n, length(large) FROM %s WHERE NOT tenon_stale ORDER BY id");
    }
    onEachCopy("DELETE FROM %s WHERE tenon_stale");
    onEachCopy("ALTER TABLE %s DROP COLUMN tenon_stale");
    database.execute("UPDATE source SET n = 7 WHERE id % 2 = 0");
    awaitEqual();
  }

  private void awaitEqual() {
    sinks.forEach(sink -> await(sink, ROWS));
  }

  private void await(Map<String, String> sink, String query) {
    List<String> rows = database.rows(ROWS.formatted("source"));
    try {
      Await.until(
          sink.get("name") + " to equal the source",
          () -> {
            WORKER.api().checkHealthy(sink.get("name"));
            return rows.equals(rowsOf(sink, query));
          });
    } finally {
      // Shows the cause of a failed task, and the rows that differ.
      WORKER.api().checkHealthy(sink.get("name"));
      assertThat(rowsOf(sink, query)).as(sink.get("name")).isEqualTo(rows);
    }
  }

  private List<String> rowsOf(Map<String, String> sink, String query) {
    String table = sink.get("table.name.format");
    if (!sink.containsKey("hostname")) {
      return database.number("SELECT count(to_regclass('" + table + "'))") == 0
          ? List.of()
          : database.rows(query.formatted(table));
    }
    return STACK.clickHouse().rows(cluster.name, "EXISTS " + table).contains("1")
        ? STACK.clickHouse().rows(cluster.name, query.formatted(table + " FINAL"))
        : List.of();
  }

  private void onEachCopy(String statement) {
    for (Map<String, String> sink : sinks) {
      String sql = statement.formatted(sink.get("table.name.format"));
      if (sink.containsKey("hostname")) {
        STACK.clickHouse().rows(cluster.name, sql);
      } else {
        database.execute(sql);
      }
    }
  }

  private Map<String, String> sink(String name, String... settings) {
    Map<String, String> sink =
        cluster.sink(
            "name=" + cluster.name + "-" + name,
            "topics=" + topic,
            "table.name.format=copy_" + name,
            "tasks.max=2",
            "auto.create=true");
    sink.remove("insert.mode");
    sink.putAll(SharedCluster.json(true));
    return SharedCluster.with(sink, settings);
  }
}
