package io.tenon.connect.it;

import static io.tenon.connect.it.Cluster.STACK;
import static io.tenon.connect.it.Cluster.TOPICS;
import static io.tenon.connect.it.Cluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.Await;
import io.tenon.connect.localstack.Database;
import io.tenon.connect.localstack.MySql;
import io.tenon.connect.localstack.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The JDBC source from the archive, on a real worker. */
class SourceIT {
  private static final String SOURCE = "connector.class=JdbcTableSourceConnector";

  @RegisterExtension final Cluster cluster = new Cluster();

  @Test
  void sourceAndSinkCopyABusyTableOfEachDatabaseThroughAKill(@TempDir Path folder)
      throws IOException {
    List<Server> started = new ArrayList<>();
    List<BusyTable> tables = new ArrayList<>();
    try {
      for (String engine : System.getProperty("tenon.engines").split(",")) {
        BusyTable table = new BusyTable(database(engine, folder, started), tables.size());
        tables.add(table);
        copy(cluster.name + engine, table);
      }
      awaitProgress(tables);
      WORKER.kill();
      WORKER.start();
      awaitProgress(tables);
      tables.forEach(BusyTable::close);

      for (BusyTable table : tables) {
        List<String> original = table.liveRows();
        Await.until("the copy in " + table, () -> table.copiedRows().equals(original));
        assertThat(original).hasSizeGreaterThan(20);
      }
    } finally {
      tables.forEach(BusyTable::close);
      started.forEach(Server::kill);
    }
  }

  @Test
  void offsetsOfConfluentsFormCanBeSetAndOursReadAndReset() {
    cluster.database.execute(
        "CREATE TABLE t (id serial PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)");
    String topic = cluster.name + "-t";
    TOPICS.create(topic, 1);
    Map<String, String> config = new HashMap<>(cluster.database.login());
    config.putAll(Cluster.json(false));
    Cluster.with(config, SOURCE, "mode=incrementing", "topic.prefix=" + cluster.name + "-");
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

  private Database database(String engine, Path folder, List<Server> started) {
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

  private void copy(String name, BusyTable table) throws IOException {
    TOPICS.create(name + "orders", 2);
    Map<String, String> source = cluster.asWritten("orders-changelog.json");
    source.putAll(table.database.login());
    if (!table.isUpdated()) {
      source.put("mode", "incrementing");
    }
    WORKER.api().submit(name + "-source", Cluster.with(source, "topic.prefix=" + name));
    Map<String, String> sink =
        cluster.sink(
            "name=" + name,
            "topics=" + name + "orders",
            "table.name.format=copied",
            "errors.tolerance=none",
            "unknown.fields=ignore");
    sink.putAll(Cluster.json(true));
    sink.putAll(table.database.login());
    WORKER.api().submit(name, sink);
  }

  private static void awaitProgress(List<BusyTable> tables) {
    Map<BusyTable, Integer> before =
        tables.stream()
            .collect(Collectors.toMap(table -> table, table -> table.copiedRows().size()));
    before.forEach(
        (table, rows) ->
            Await.until("more rows in " + table, () -> table.copiedRows().size() > rows + 20));
  }
}
