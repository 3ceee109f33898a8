package io.tenon.connect.it.source;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.ExampleSubmissions;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SubmitsExamples;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.MySql;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The JDBC source from the archive, on a real worker. */
class JdbcSourceIT {
  private static final String SOURCE = "connector.class=JdbcTableSourceConnector";

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @Test
  @SubmitsExamples("orders-changelog.json")
  void sourceAndSinkCopyABusyTableOfEachDatabaseThroughAKill(@TempDir Path folder)
      throws IOException {
    List<ServerProcess> started = new ArrayList<>();
    List<BusyOrdersTable> tables = new ArrayList<>();
    try {
      for (String engine : System.getProperty("tenon.engines").split(",")) {
        BusyOrdersTable table =
            new BusyOrdersTable(database(engine, folder, started), tables.size());
        tables.add(table);
        copy(cluster.name + engine, table);
      }
      awaitProgress(tables);
      WORKER.kill();
      tables.forEach(BusyOrdersTable::deleteOldest);
      WORKER.start();
      awaitProgress(tables);
      tables.forEach(BusyOrdersTable::close);

      for (BusyOrdersTable table : tables) {
        List<String> original = table.liveRows();
        try {
          Await.until("the copy in " + table, () -> table.copiedRows().equals(original));
        } catch (IllegalStateException timeout) {
          assertThat(table.copiedRows())
              .as(timeout.getMessage())
              .containsExactlyElementsOf(original);
        }
        assertThat(original).hasSizeGreaterThan(20);
      }
    } finally {
      tables.forEach(BusyOrdersTable::close);
      started.forEach(ServerProcess::kill);
    }
  }

  @Test
  void offsetsOfConfluentsFormCanBeSetAndOursReadAndReset() {
    cluster.database.execute(
        "CREATE TABLE t (id serial PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)");
    String topic = cluster.name + "-t";
    TOPICS.create(topic, 1);
    Map<String, String> config = new HashMap<>(cluster.database.login());
    config.putAll(SharedCluster.json(false));
    SharedCluster.with(config, SOURCE, "mode=incrementing", "topic.prefix=" + cluster.name + "-");
    WORKER
        .api()
        .call(
            "POST",
            "/connectors",
            Map.of("name", cluster.name, "config", config, "initial_state", "STOPPED"));
    Map<String, Object> partition = new LinkedHashMap<>(Map.of("protocol", "1"));
    partition.put("table", "public.t");

    cluster.whileStopped(
        () ->
            WORKER
                .api()
                .call(
                    "PATCH",
                    cluster.offsetsPath(),
                    Map.of(
                        "offsets",
                        List.of(
                            Map.of("partition", partition, "offset", Map.of("incrementing", 2))))));
    Await.until(
        "our offset",
        () ->
            WORKER
                .api()
                .call("GET", cluster.offsetsPath(), null)
                .findValuesAsText("incrementing")
                .equals(List.of("3")));
    cluster.whileStopped(() -> WORKER.api().call("DELETE", cluster.offsetsPath(), null));
    Await.until("all rows", () -> TOPICS.size(topic) == 4);

    assertThat(TOPICS.read(topic))
        .extracting(ConsumerRecord::key)
        .containsExactly("{\"id\":3}", "{\"id\":1}", "{\"id\":2}", "{\"id\":3}");
  }

  @Test
  void deleteWhileStoppedGetsItsTombstoneAndARecreatedTableStopsTheTask() {
    String topic = reconciled(WORKER, 3);
    cluster.whileStopped(() -> cluster.database.execute("DELETE FROM t WHERE id = 2"));
    awaitTable(topic, "1", "3");

    cluster.whileStopped(() -> cluster.database.execute("DROP TABLE t; " + numberedRows(4)));
    Await.until("the task to fail", () -> WORKER.api().failure(cluster.name).isPresent());
    assertThat(WORKER.api().failure(cluster.name).orElseThrow())
        .contains("public.t has been created anew", "reset its offset");
    cluster.whileStopped(() -> WORKER.api().call("DELETE", cluster.offsetsPath(), null));
    awaitTable(topic, "1", "2", "3", "4");
  }

  /**
   * The first worker is killed before it has stored any offset, except under exactly-once, which
   * commits offsets with the records.
   */
  @Tag("campaign")
  @ParameterizedTest
  @ValueSource(strings = {"disabled", "enabled"})
  void rowsDeletedAfterAKillGetTheirTombstonesFromAnotherWorker(String exactlyOnce) {
    WorkerOptions options =
        WorkerOptions.quick(cluster.name, List.of(PluginArchive.suite()))
            .withSetting("exactly.once.source.support", exactlyOnce)
            .withSetting("offset.flush.interval.ms", "600000");
    ConnectWorker first = STACK.startWorker(options);
    String topic = reconciled(first, 4);
    first.kill();
    cluster.database.execute("DELETE FROM t WHERE id IN (1, 4)");

    ConnectWorker second = STACK.startWorker(options);
    try {
      awaitTable(topic, "2", "3");
      Await.until(
          "the keys to leave the store",
          () ->
              cluster
                  .database
                  .rows("SELECT key_values FROM tenon_source_keys")
                  .equals(List.of("2 3")));
    } finally {
      second.kill();
    }
  }

  /** Starts a source that reconciles deletes, and returns its topic once that has all the rows. */
  private String reconciled(ConnectWorker worker, int rows) {
    cluster.database.execute(numberedRows(rows));
    String topic = cluster.name + "-t";
    TOPICS.create(topic, 1);
    Map<String, String> config = new HashMap<>(cluster.database.login());
    config.putAll(SharedCluster.json(false));
    SharedCluster.with(
        config,
        SOURCE,
        "mode=incrementing",
        "topic.prefix=" + cluster.name + "-",
        "key.form=value",
        "reconcile.interval.ms=600000");
    worker.api().submit(cluster.name, config);
    awaitTable(
        topic, IntStream.rangeClosed(1, rows).mapToObj(Integer::toString).toArray(String[]::new));
    return topic;
  }

  private static String numberedRows(int rows) {
    return "CREATE TABLE t (id serial PRIMARY KEY); INSERT INTO t SELECT FROM generate_series(1, "
        + rows
        + ")";
  }

  private static void awaitTable(String topic, String... keys) {
    Await.until(
        "the keys " + List.of(keys),
        () -> {
          Map<String, String> table = new HashMap<>();
          TOPICS
              .read(topic)
              .forEach(record -> table.compute(record.key(), (key, old) -> record.value()));
          return table.keySet().equals(Set.of(keys));
        });
  }

  private Database database(String engine, Path folder, List<ServerProcess> started) {
    if (engine.equals("SQLITE")) {
      return new Database(
          "shop",
          0,
          port ->
              "jdbc:sqlite:" + folder.resolve("shop.db") + "?journal_mode=wal&busy_timeout=60000",
          "",
          "",
          "SELECT 1");
    } else if (engine.equals("POSTGRES")) {
      return cluster.database;
    }
    MySql server = engine.equals("MYSQL") ? STACK.startMySql() : STACK.startMariaDb();
    started.add(server);
    return server.createDatabase("shop");
  }

  private void copy(String name, BusyOrdersTable table) throws IOException {
    TOPICS.create(name + "orders", 2);
    Map<String, String> source = cluster.asWritten("orders-changelog.json");
    source.putAll(table.database.login());
    if (!table.isUpdated()) {
      source.put("mode", "incrementing");
    }
    ExampleSubmissions.submit(
        WORKER,
        name + "-source",
        SharedCluster.with(source, "topic.prefix=" + name, "reconcile.interval.ms=2000"));
    Map<String, String> sink =
        cluster.sink(
            "name=" + name,
            "topics=" + name + "orders",
            "table.name.format=copied",
            "errors.tolerance=none",
            "unknown.fields=ignore");
    sink.putAll(SharedCluster.json(true));
    sink.putAll(table.database.login());
    WORKER.api().submit(name, sink);
  }

  private static void awaitProgress(List<BusyOrdersTable> tables) {
    Map<BusyOrdersTable, Integer> before =
        tables.stream()
            .collect(Collectors.toMap(table -> table, table -> table.copiedRows().size()));
    before.forEach(
        (table, rows) ->
            Await.until("more rows in " + table, () -> table.copiedRows().size() > rows + 20));
  }
}
