package io.tenon.connect.it.debezium;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.DatabaseServer;
import io.tenon.connect.localstack.database.MySql;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.ServerProcess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** As {@link WholeDatabaseIT}, from MySQL to MySQL, where Debezium also publishes the DDL. */
@Tag("campaign")
@Tag("installed-servers")
class WholeMySqlDatabaseIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();
  private final String prefix = cluster.name;

  @Test
  void schemaChangesMakeNoTablesAndATruncateIsApplied() {
    MySql server = STACK.startMySql("--log-bin=binlog", "--server-id=1");
    ConnectWorker worker =
        STACK.startWorker(
            WorkerOptions.quick(
                "whole-mysql", List.of(PluginArchive.suite(), Downloads.debeziumMySqlSource())));
    try {
      copy(server, worker, "typed", true);
      copy(server, worker, "plain", false);
    } finally {
      List.of(worker, server).forEach(ServerProcess::stop);
    }
  }

  /** MySQL logs no event for a cascade, and gives all the rows of a statement one position. */
  @Test
  void cascadedKeysAndRowsWithNoKeyAreCopiedAcrossACrash() {
    MySql server = STACK.startMySql("--log-bin=binlog", "--server-id=1");
    ConnectWorker worker =
        STACK.startWorker(
            WorkerOptions.quick(
                "keys-mysql", List.of(PluginArchive.suite(), Downloads.debeziumMySqlSource())));
    String root = prefix + "keyed";
    String parent = root + ".keyed.parent";
    String tables =
        "CREATE TABLE parent (id varchar(9) PRIMARY KEY, code int UNIQUE); CREATE TABLE child (id"
            + " int PRIMARY KEY, parent varchar(9), FOREIGN KEY (parent) REFERENCES parent (id) ON"
            + " UPDATE CASCADE ON DELETE CASCADE); INSERT INTO parent VALUES ('a', 1), ('b', 2),"
            + " ('c\"', 3); INSERT INTO child VALUES (1, 'a'), (2, 'b'), (3, 'c\"')";
    try (Database source = server.createDatabase("keyed");
        Database copy = server.createDatabase("keyed_copy")) {
      copy.execute(tables);
      source.execute(
          tables
              + "; CREATE TABLE log (level float, note varchar(9), detail json); INSERT INTO log"
              + " VALUES (0.1, 'a', '[1]')");
      TOPICS.create(parent, 3);
      TOPICS.create(root + ".keyed.log", 1);
      worker.api().submit(root + "-source", debezium(server, "keyed", true));
      Map<String, String> sink =
          cluster.sink(
              "name=" + root, "topics.regex=" + root + "\\..*", "auto.create=true", "tasks.max=2");
      sink.keySet()
          .removeIf(option -> option.matches("errors\\..*|topics|insert.mode|table.name.format"));
      sink.putAll(copy.login());
      sink.putAll(SharedCluster.json(true));
      Await.until("the snapshot", () -> TOPICS.size(parent) == 3);
      worker.api().submit(root, sink);

      source.execute(
          "INSERT INTO log VALUES (0.1, 'A', '[1]'), (0.1, 'a', '[1]'), (0.1, 'a', '[1]'); DELETE"
              + " FROM log WHERE BINARY note = 'a' LIMIT 2");
      awaitCopy(worker, root, source, copy);
      worker.kill();
      worker.start();
      source.execute("UPDATE log SET level = 0.7; UPDATE parent SET id = concat(id, '2')");

      awaitCopy(worker, root, source, copy);
    } finally {
      List.of(worker, server).forEach(ServerProcess::stop);
    }
  }

  private static void awaitCopy(ConnectWorker worker, String sink, Database source, Database copy) {
    Await.until("the table with no key", () -> copy.rows("SHOW TABLES").contains("log"));
    for (String query :
        List.of(
            "SELECT * FROM parent ORDER BY 1",
            "SELECT * FROM child ORDER BY 1",
            "SELECT round(level, 3), note FROM log ORDER BY BINARY note")) {
      try {
        Await.until("a copy of " + query, () -> copy.rows(query).equals(source.rows(query)));
      } finally {
        worker.api().checkHealthy(sink);
        assertThat(copy.rows(query)).isEqualTo(source.rows(query));
      }
    }
  }

  private void copy(MySql server, ConnectWorker worker, String name, boolean schemas) {
    String root = prefix + name;
    String orders = root + "." + name + ".orders";
    // The history never has schemas, so only a converter that expects none can read it.
    List<String> topics =
        schemas ? List.of(orders, root) : List.of(orders, root, root + "-history");
    TOPICS.create(orders, 3);
    TOPICS.create(root, 1);
    try (Database source = server.createDatabase(name);
        Database copy = server.createDatabase(name + "_copy")) {
      source.execute("CREATE TABLE orders (id int PRIMARY KEY); INSERT INTO orders VALUES (1)");
      worker.api().submit(root + "-source", debezium(server, name, schemas));
      Await.until("the snapshot", () -> TOPICS.size(orders) == 1);

      Map<String, String> sink =
          cluster.sink(
              "name=" + root,
              "topics.regex=" + root + (schemas ? "(\\..*)?" : ".*"),
              "auto.create=true");
      sink.keySet()
          .removeIf(option -> option.matches("errors\\..*|topics|insert.mode|table.name.format"));
      sink.putAll(copy.login());
      sink.putAll(SharedCluster.json(schemas));
      worker.api().submit(root, sink);
      source.execute("CREATE INDEX again ON orders (id); INSERT INTO orders VALUES (2)");
      Await.until("the insert", () -> TOPICS.size(orders) == 2);
      assertThat(topics).allMatch(topic -> TOPICS.size(topic) > 0);
      WholeDatabaseIT.awaitCaughtUp(worker, root, topics);

      assertThat(copy.rows("SHOW TABLES")).containsExactlyInAnyOrder("orders", "tenon_offsets");
      assertThat(copy.rows("SELECT id FROM orders ORDER BY id")).containsExactly("1", "2");

      source.execute(
          "INSERT INTO orders VALUES (3), (4), (5), (6); TRUNCATE orders;"
              + " INSERT INTO orders VALUES (5), (6), (7), (8)");
      Await.until(
          "the truncate",
          () -> {
            worker.api().checkHealthy(root);
            return copy.rows("SELECT id FROM orders ORDER BY id")
                .equals(List.of("5", "6", "7", "8"));
          });
      Stream.of(root, root + "-source").forEach(worker.api()::delete);
    }
  }

  private Map<String, String> debezium(MySql server, String database, boolean schemas) {
    return SharedCluster.with(
        new HashMap<>(SharedCluster.json(schemas)),
        "connector.class=io.debezium.connector.mysql.MySqlConnector",
        "database.hostname=" + server.host(),
        "database.port=" + server.port(),
        "database.user=owner",
        "database.password=" + DatabaseServer.PASSWORD,
        "database.server.id=" + (schemas ? 98 : 99),
        "database.connectionTimeZone=UTC",
        "skipped.operations=none",
        "topic.prefix=" + prefix + database,
        "database.include.list=" + database,
        "schema.history.internal.kafka.bootstrap.servers=" + STACK.broker().address(),
        "schema.history.internal.kafka.topic=" + prefix + database + "-history");
  }
}
