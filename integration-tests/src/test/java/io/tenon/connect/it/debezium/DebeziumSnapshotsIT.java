package io.tenon.connect.it.debezium;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.process.Await;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Both sinks order the changes of a real Debezium by log position, through every kind of snapshot.
 */
class DebeziumSnapshotsIT {
  private static final String TABLES =
      """
      CREATE TABLE source (id int PRIMARY KEY, n int);
      INSERT INTO source SELECT id, 0 FROM generate_series(0, 109) id;
      CREATE TABLE signals (id text PRIMARY KEY, type text, data text)
      """;

  /**
   * An update that Debezium misses, because the table is taken out of the publication meanwhile.
   */
  private static final String UNCAPTURED_UPDATE =
      """
      ALTER PUBLICATION dbz_publication DROP TABLE source;
      UPDATE source SET n = n + 1000 WHERE id >= 30;
      ALTER PUBLICATION dbz_publication ADD TABLE source
      """;

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private final Database database = cluster.database;
  private final String topic = cluster.name + ".public.source";

  @Test
  @SuppressWarnings("try") // The writers and the open transaction only need to be there.
  void copiesEqualTheSourceAfterEachKindOfSnapshot() throws SQLException {
    database.execute(TABLES + "; CREATE PUBLICATION dbz_publication FOR TABLE source, signals");
    TOPICS.create(topic, 2);
    TOPICS.create(cluster.name + ".public.signals", 1);
    ReplicaSinks copies = new ReplicaSinks(cluster, WORKER, topic, "source.lsn");

    try (Connection open = snapshotAround("first", 100)) {
      Await.until("the snapshot", () -> TOPICS.size(topic) == 110);
      copies.awaitEqualTo(database);
      copies.restart();
      open.commit();
    }
    copies.awaitEqualTo(database);

    database.execute(UNCAPTURED_UPDATE);
    try (ConcurrentWriters writers = new ConcurrentWriters(database, 1);
        Connection open = begin(changesFrom(102))) {
      database.execute(
          "INSERT INTO signals VALUES ('1', 'execute-snapshot',"
              + " '{\"data-collections\": [\"public.source\"]}')");
      Await.until("the incremental snapshot", () -> hasIncrementalRow(109));
      open.commit();
    }
    copies.awaitEqualTo(database);

    WORKER.api().delete(cluster.name + "-first");
    Await.until(
        "the connector to let go of its slot",
        () ->
            database.number(
                    "SELECT count(*) FROM pg_replication_slots WHERE active AND database = '"
                        + cluster.name
                        + "'")
                == 0);
    database.execute("UPDATE source SET n = n + 1");
    try (Connection open = snapshotAround("second", 104);
        ConcurrentWriters writers = new ConcurrentWriters(database, 2)) {
      long size = TOPICS.size(topic);
      Await.until("the snapshot and some changes", () -> TOPICS.size(topic) > size + 200);
      open.commit();
    }
    copies.awaitEqualTo(database);

    assertThat(database.rows("SELECT id FROM t WHERE id BETWEEN 100 AND 105 ORDER BY id"))
        .containsExactly("100", "102", "104");
  }

  /**
   * Starts a connector with a new slot, and returns a transaction that wrote before the snapshot
   * and is still open. Creating a slot waits for two generations of open transactions, but not for
   * a third.
   */
  private Connection snapshotAround(String name, int id) throws SQLException {
    try (Connection first = begin("SELECT txid_current()")) {
      Map<String, String> source =
          cluster.debezium(
              "source,public.signals",
              "slot.name=" + cluster.name + name,
              "signal.data.collection=public.signals",
              "incremental.snapshot.chunk.size=20",
              "poll.interval.ms=20");
      source.putAll(SharedCluster.json(true));
      // The connector's task is not reported until it has the slot, so submit() would block.
      WORKER.api().call("PUT", "/connectors/" + cluster.name + "-" + name + "/config", source);
      awaitWaiterFor(first);
      try (Connection second = begin("SELECT txid_current()")) {
        first.commit();
        awaitWaiterFor(second);
        Connection third = begin(changesFrom(id));
        second.commit();
        Await.until(
            "the slot",
            () ->
                database.number(
                        "SELECT count(confirmed_flush_lsn) FROM pg_replication_slots WHERE"
                            + " slot_name = '"
                            + cluster.name
                            + name
                            + "'")
                    == 1);
        return third;
      }
    }
  }

  private static String changesFrom(int id) {
    return "UPDATE source SET n = -1 WHERE id = %1$d; UPDATE source SET n = -2 WHERE id = %1$d;"
            .formatted(id)
        + " DELETE FROM source WHERE id = "
        + (id + 1);
  }

  private Connection begin(String sql) throws SQLException {
    Connection connection = database.connect();
    connection.setAutoCommit(false);
    connection.createStatement().execute(sql);
    return connection;
  }

  private void awaitWaiterFor(Connection transaction) throws SQLException {
    ResultSet id = transaction.createStatement().executeQuery("SELECT txid_current()");
    id.next();
    String waiters =
        "SELECT count(*) FROM pg_locks WHERE NOT granted AND transactionid::text = '"
            + id.getLong(1)
            + "'";
    Await.until("the new slot to wait", () -> database.number(waiters) > 0);
  }

  private boolean hasIncrementalRow(int id) {
    return TOPICS.read(topic).stream()
        .anyMatch(
            record ->
                record.key().contains("{\"id\":" + id + "}")
                    && record.value() != null
                    && record.value().contains("\"snapshot\":\"incremental\""));
  }
}
