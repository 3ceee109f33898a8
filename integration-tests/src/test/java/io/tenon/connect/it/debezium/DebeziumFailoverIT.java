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
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Both sinks follow a real Debezium through a failover from a MySQL primary to its replica, whose
 * binlog positions are lower.
 */
@Tag("campaign")
@Tag("installed-servers")
class DebeziumFailoverIT {
  private static final String REPLICATE =
      """
      RESET BINARY LOGS AND GTIDS TO 12;
      CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = 'owner',
        SOURCE_PASSWORD = '%s', GET_SOURCE_PUBLIC_KEY = 1, SOURCE_AUTO_POSITION = 1;
      START REPLICA\
      """;

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private final String topic = cluster.name + ".shop.source";

  @Test
  void copiesEqualTheSourceAfterAFailOver() {
    MySql primary = STACK.startMySql(withBinlog(1));
    MySql replica = STACK.startMySql(withBinlog(2));
    ConnectWorker worker =
        STACK.startWorker(
            WorkerOptions.quick(
                "fail-over", List.of(PluginArchive.suite(), Downloads.debeziumMySqlSource())));
    try (Database first = primary.database("mysql");
        Database second = replica.database("mysql")) {
      first.execute("RESET BINARY LOGS AND GTIDS TO 900");
      second.execute(REPLICATE.formatted(primary.host(), primary.port(), DatabaseServer.PASSWORD));
      try (Database before = primary.createDatabase("shop");
          Database after = replica.database("shop")) {
        failOver(worker, primary, before, replica, after, second);
      }
    } finally {
      List.of(worker, primary, replica).forEach(ServerProcess::stop);
    }
    assertThat(TOPICS.read(topic))
        .anyMatch(record -> String.valueOf(record.value()).contains("binlog.000900"))
        .anyMatch(record -> String.valueOf(record.value()).contains("binlog.000012"));
  }

  private void failOver(
      ConnectWorker worker,
      MySql primary,
      Database before,
      MySql replica,
      Database after,
      Database replication) {
    before.execute("CREATE TABLE source (id int PRIMARY KEY, n int)");
    before.execute("INSERT INTO source VALUES (1, 0), (35, 0), (36, 0)");
    TOPICS.create(topic, 2);
    ReplicaSinks copies = new ReplicaSinks(cluster, worker, topic, "source");
    worker.api().submit("source", debezium(primary));
    copies.awaitEqualTo(before);
    changeFor(before, 200);
    copies.awaitEqualTo(before);

    // Debezium finds this change, which the old primary made, in the new primary's log.
    worker.api().call("PUT", "/connectors/source/stop", null);
    Await.until("the connector to stop", () -> worker.api().taskStates("source").isEmpty());
    before.execute("UPDATE source SET n = 7 WHERE id = 35; DELETE FROM source WHERE id = 36");
    String position = before.rows("SELECT @@GLOBAL.gtid_executed").get(0);
    assertThat(replication.number("SELECT WAIT_FOR_EXECUTED_GTID_SET('" + position + "', 60)"))
        .isZero();
    replication.execute("STOP REPLICA");
    copies.restart();
    worker.api().call("PUT", "/connectors/source/config", debezium(replica));
    worker.api().call("PUT", "/connectors/source/resume", null);
    copies.awaitEqualTo(after);

    changeFor(after, 200);
    copies.awaitEqualTo(after);
  }

  @SuppressWarnings("try") // The writers only need to be there.
  private void changeFor(Database database, int records) {
    long size = TOPICS.size(topic);
    try (ConcurrentWriters writers = new ConcurrentWriters(database, size)) {
      Await.until(records + " changes", () -> TOPICS.size(topic) > size + records);
    }
  }

  private static String[] withBinlog(int serverId) {
    return new String[] {
      "--log-bin=binlog",
      "--log-replica-updates",
      "--gtid-mode=ON",
      "--enforce-gtid-consistency",
      "--server-id=" + serverId
    };
  }

  private Map<String, String> debezium(MySql server) {
    return SharedCluster.with(
        new HashMap<>(SharedCluster.json(true)),
        "connector.class=io.debezium.connector.mysql.MySqlConnector",
        "database.hostname=" + server.host(),
        "database.port=" + server.port(),
        "database.user=owner",
        "database.password=" + DatabaseServer.PASSWORD,
        "database.server.id=99",
        "database.connectionTimeZone=UTC",
        "topic.prefix=" + cluster.name,
        "database.include.list=shop",
        "include.schema.changes=false",
        "schema.history.internal.kafka.bootstrap.servers=" + STACK.broker().address(),
        "schema.history.internal.kafka.topic=" + cluster.name + "-history");
  }
}
