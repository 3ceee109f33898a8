package io.tenon.connect.it.lookup;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.ExampleSubmissions;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SubmitsExamples;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The lookup from the archive, on a real worker. */
class JdbcLookupIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @BeforeEach
  void createCustomers() {
    cluster.database.execute(
        "CREATE TABLE customers AS SELECT 7 AS id, 'Acme' AS name, 'gold' AS tier");
  }

  @Test
  @SubmitsExamples("staged-orders.json")
  void exampleJoinsInAStageAndKeepsItsTableRight() throws IOException {
    TOPICS.create(cluster.name, 1);
    cluster.database.execute(
        "CREATE TABLE t (id int PRIMARY KEY, customer_id int, customer_name text, tier text)");
    ExampleSubmissions.submit(WORKER, cluster.name, cluster.example("staged-orders.json"));

    cluster.send(1, "{'customer_id':7}");
    cluster.send(2, "{'customer_id':7}");
    cluster.send(2, "{'customer_id':8}");
    cluster.awaitCommitted(WORKER, 3);

    assertThat(cluster.database.rows("TABLE t")).containsExactly("1|7|Acme|gold");
  }

  @Test
  @SubmitsExamples("enriched-orders.json")
  void readmesExampleJoinsDebeziumsEvents() throws IOException {
    cluster.database.execute(
        "CREATE TABLE orders (id int PRIMARY KEY, customer_id int); INSERT INTO orders VALUES (1,"
            + " 7), (2, 8)");
    String topic = cluster.name + ".public.orders";
    TOPICS.create(topic, 1);
    WORKER
        .api()
        .submit(
            cluster.name + "source",
            SharedCluster.with(cluster.debezium("orders"), "name=" + cluster.name + "source"));

    ExampleSubmissions.submit(
        WORKER,
        cluster.name,
        SharedCluster.with(cluster.asWritten("enriched-orders.json"), "topics=" + topic));
    cluster.awaitCommitted(WORKER, 2);

    assertThat(
            cluster.database.rows(
                "SELECT customer_id, customer_name, tier FROM enriched_orders WHERE id = 1"))
        .containsExactly("7|Acme|gold");
  }

  @Test
  void anotherProjectsSinkGetsJoinedRecords(@TempDir Path folder) {
    TOPICS.create(cluster.name, 1);
    Path file = folder.resolve("out");
    Map<String, String> sink =
        SharedCluster.with(
            new HashMap<>(SharedCluster.json(false)),
            "connector.class=FileStreamSinkConnector",
            "topics=" + cluster.name,
            "file=" + file);
    WORKER.api().submit(cluster.name, cluster.withLookup(sink, "select=name"));

    cluster.send(1, "{'customer_id':7}");
    cluster.awaitCommitted(WORKER, 1);

    assertThat(file).content().isEqualToIgnoringNewLines("{customer_id=7, name=Acme}");
  }

  @Test
  void tasksShareOneTableAndADeletedConnectorLeavesNothing() {
    TOPICS.create(cluster.name, 3);
    String[] full = {"lookup.cache=FULL", "lookup.full-cache.periodic-reload.interval=1 h"};
    Map<String, String> sink =
        cluster.withLookup(
            cluster.sink("tasks.max=3", "auto.create=true", "pk.fields=id"),
            "select=tier",
            full[0],
            full[1]);
    WORKER
        .api()
        .submit(
            cluster.name, cluster.withLookupIn("stages", sink, "select=name", full[0], full[1]));
    IntStream.range(0, 30).forEach(key -> cluster.send(key, "{'id':" + key + ",'customer_id':7}"));
    cluster.awaitCommitted(WORKER, 30);
    assertThat(WORKER.threadNames()).filteredOn(name -> name.startsWith("tenon-reload")).hasSize(2);

    WORKER.api().delete(cluster.name);

    Await.until(
        "the threads to end",
        () -> WORKER.threadNames().stream().noneMatch(name -> name.startsWith("tenon-")));
    Await.until(
        "the connections to close",
        () ->
            cluster
                .database
                .rows("SELECT FROM pg_stat_activity WHERE application_name = 'tenon-connect'")
                .isEmpty());
  }

  @Test
  void stageIsCheckedAgainstTheDatabaseAtSubmission() {
    Map<String, String> sink =
        cluster.withLookupIn(
            "stages", cluster.sink("auto.create=true"), "type=JdbcLookup", "select=nmae");

    assertThat(WORKER.api().validate(sink))
        .containsOnlyKeys("stages.join.select")
        .extractingByKey("stages.join.select")
        .asString()
        .contains("nmae", "[id, name, tier]");
  }
}
