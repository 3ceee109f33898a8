package io.tenon.connect.it.chain;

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

/** Sends the changes of a real Debezium through chains whose sinks set no option for changelogs. */
class ChangelogChainIT {
  private static final String QUERY =
      "SELECT o.id, o.number, c.country FROM orders o JOIN customers c ON c.id = o.customer_id"
          + " WHERE o.status = 'open' ORDER BY o.id";

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @Test
  void bothSinksEndEqualToTheQueryAcrossARestart() {
    Database database = cluster.database;
    database.execute(
        """
        CREATE TABLE customers (id int PRIMARY KEY, country text);
        INSERT INTO customers VALUES (1, 'NO'), (2, 'SE');
        CREATE TABLE orders (id int PRIMARY KEY, number text NOT NULL, status text NOT NULL DEFAULT 'open', customer_id int);
        ALTER TABLE orders REPLICA IDENTITY FULL;
        INSERT INTO orders SELECT n, 'n' || n, 'open', 1 + n % 2 FROM generate_series(1, 6) n
        """);
    String topic = cluster.name + ".public.orders";
    String rekeyed = cluster.name + "-rekeyed";
    TOPICS.create(topic, 1);
    WORKER.api().submit(cluster.name + "-source", cluster.debezium("orders"));
    WORKER.api().submit(cluster.name, chain("transforms", topic, ""));
    WORKER
        .api()
        .submit(
            rekeyed,
            cluster.onClickHouse(
                chain("stages", topic, " PARTITION BY STRUCT(number := number)"),
                "name=" + rekeyed));
    cluster.awaitCommitted(WORKER, 6);

    database.execute("UPDATE orders SET status = 'closed' WHERE id = 1");
    database.execute("UPDATE orders SET customer_id = 3 WHERE id = 2");
    database.execute("DELETE FROM orders WHERE id = 3");
    cluster.awaitCommitted(WORKER, 10);
    List.of(cluster.name, rekeyed).forEach(WORKER.api()::restartTasks);
    database.execute("UPDATE orders SET number = 'n3', customer_id = 2 WHERE id = 4");
    database.execute("UPDATE orders SET id = 7 WHERE id = 5");
    cluster.awaitCommitted(WORKER, 14);
    Await.until("the second sink", () -> TOPICS.committedBy(rekeyed) == 14);

    String copy = "SELECT id, number, country FROM t%s ORDER BY id";
    assertThat(database.rows(QUERY))
        .containsExactly("4|n3|SE", "6|n6|NO", "7|n5|SE")
        .isEqualTo(database.rows(copy.formatted("")))
        .isEqualTo(STACK.clickHouse().rows(cluster.name, copy.formatted(" FINAL")));
    assertThat(cluster.deadLetters()).isEmpty();
  }

  private Map<String, String> chain(String list, String topic, String newKey) {
    Map<String, String> sink = cluster.sink("topics=" + topic, "auto.create=true");
    sink.remove("insert.mode");
    sink.putAll(SharedCluster.json(true));
    return SharedCluster.with(
        cluster.withLookupIn(list, sink, "join.type=inner"),
        list + "=join,open",
        list + ".open.type=Select",
        list + ".open.sql=SELECT id, number, country WHERE status = 'open'" + newKey);
  }
}
