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
