package io.tenon.connect.it.query;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.ExampleSubmissions;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SubmitsExamples;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Select, Where and ToUpsert from the archive, on a real worker. */
class SqlTransformsIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @Test
  @SubmitsExamples({"odd-orders.json", "product-totals.json"})
  void examplesKeepTheOddOrdersOfFiftyAndTheirTotals() throws IOException {
    TOPICS.create(cluster.name, 2);
    IntStream.rangeClosed(1, 50)
        .forEach(
            id ->
                cluster.send(
                    id,
                    "{'orderid':%d,'product':'p%d','quantity':%d,'price':1.25}"
                        .formatted(id, id % 3, id)));
    ExampleSubmissions.submit(WORKER, cluster.name, cluster.example("odd-orders.json"));
    String totals = cluster.name + "-totals";
    ExampleSubmissions.submit(
        WORKER,
        totals,
        SharedCluster.with(
            cluster.example("product-totals.json"), "name=" + totals, "table.name.format=totals"));
    cluster.awaitCommitted(WORKER, 50);
    Await.until("the totals", () -> TOPICS.committedBy(totals) == 50);

    assertThat(cluster.database.rows("SELECT orderid FROM t ORDER BY 1"))
        .isEqualTo(IntStream.range(0, 25).mapToObj(n -> Integer.toString(2 * n + 1)).toList());
    assertThat(cluster.database.rows("TABLE totals ORDER BY 1"))
        .containsExactly("p0|8|240.00", "p1|9|281.25", "p2|8|260.00");
  }

  @Test
  @SubmitsExamples("views-by-window.json")
  void exampleCountsEachWindowAndALateRecordLandsInItsOwn() throws IOException {
    TOPICS.create(cluster.name, 1);
    ExampleSubmissions.submit(WORKER, cluster.name, cluster.example("views-by-window.json"));
    Stream.of("10:00:00", "10:04:59.999", "10:05:00", "10:31:00").forEach(this::view);
    cluster.awaitCommitted(WORKER, 4);

    view("10:02:00");
    cluster.awaitCommitted(WORKER, 5);

    assertThat(cluster.database.rows("SELECT window_start::time, views FROM t ORDER BY 1"))
        .containsExactly("10:00:00|3", "10:05:00|1", "10:30:00|1");
  }

  @Test
  void kafkasFilterDependsOnAValueAndAStageExplodes() {
    TOPICS.create(cluster.name, 1);
    cluster.database.execute("CREATE TABLE t (id int, sku text, each int)");
    WORKER
        .api()
        .submit(
            cluster.name,
            cluster.sink(
                "insert.mode=insert",
                "predicates=test",
                "predicates.test.type=Where",
                "predicates.test.condition=kind LIKE 'test%'",
                "transforms=real",
                "transforms.real.type=org.apache.kafka.connect.transforms.Filter",
                "transforms.real.predicate=test",
                "stages=lines",
                "stages.lines.type=Select",
                "stages.lines.sql=SELECT id, EXPLODE(skus) AS sku, 12 / n AS each"));

    cluster.send(1, "{'id':1,'kind':'sale','skus':['a','b'],'n':2}");
    cluster.send(2, "{'id':2,'kind':'test run','skus':['c'],'n':1}");
    cluster.send(3, "{'id':3,'kind':'sale','skus':['d'],'n':0}");
    cluster.send(4, "{'id':4,'skus':['e'],'n':4}");
    cluster.awaitCommitted(WORKER, 4);

    assertThat(cluster.database.rows("TABLE t ORDER BY sku"))
        .containsExactly("1|a|6", "1|b|6", "4|e|3");
    assertThat(cluster.deadLetters())
        .singleElement()
        .satisfies(
            dead ->
                assertThat(SharedCluster.header(dead, "exception.message"))
                    .contains("-0@2", "12 / n: division by zero"));
  }

  @Test
  void mistakeIsRefusedAtSubmissionOfAnyConnector() {
    Map<String, String> sink =
        SharedCluster.with(
            new HashMap<>(),
            "name=refused",
            "connector.class=FileStreamSinkConnector",
            "topics=orders",
            "transforms=s",
            "transforms.s.type=Select",
            "transforms.s.sql=SELECT UCSAE(name)",
            "predicates=p",
            "predicates.p.type=Where",
            "predicates.p.condition=a >");

    Map<String, String> problems = WORKER.api().validate(sink);

    assertThat(problems).containsOnlyKeys("transforms.s.sql", "predicates.p.condition");
    assertThat(problems.get("transforms.s.sql")).contains("position 8", "the nearest is UCASE");
  }

  @Test
  void filterOfBytesFailsItsTaskUntilItHasAFormat(@TempDir Path folder) {
    TOPICS.create(cluster.name, 1);
    Path file = folder.resolve("out");
    Map<String, String> sink =
        SharedCluster.with(
            new HashMap<>(),
            "connector.class=FileStreamSinkConnector",
            "topics=" + cluster.name,
            "file=" + file,
            "errors.tolerance=all",
            "key.converter=org.apache.kafka.connect.converters.ByteArrayConverter",
            "value.converter=org.apache.kafka.connect.converters.ByteArrayConverter",
            "transforms=s",
            "transforms.s.type=Select",
            "transforms.s.sql=SELECT * WHERE kind = 'sale'");
    cluster.send(1, "{'kind':'sale'}");
    cluster.send(2, "{'kind':'refund'}");
    WORKER.api().submit(cluster.name, sink);
    assertThat(cluster.awaitFailure(WORKER)).contains("the value is bytes", "value.format");

    WORKER.api().submit(cluster.name, SharedCluster.with(sink, "transforms.s.value.format=JSON"));
    Await.until("a new task", () -> WORKER.api().failure(cluster.name).isEmpty());
    cluster.awaitCommitted(WORKER, 2);

    assertThat(file).content().hasLineCount(1);
  }

  /**
   * The transforms run on the source, so that the topic holds what an upsert-only sink would get.
   */
  @Test
  void realDebeziumsEventsBecomeRowsAndTombstonesThatKeepAFilteredCopy() {
    Database database = cluster.database;
    database.execute(
        "CREATE TABLE source (id int PRIMARY KEY, price numeric(6,2), open bool); INSERT INTO"
            + " source VALUES (1, 1.50, true)");
    database.execute("CREATE TABLE t (id int PRIMARY KEY, twice numeric, op text, lsn bigint)");
    String topic = cluster.name + ".public.source";
    TOPICS.create(topic, 1);
    WORKER
        .api()
        .submit(
            cluster.name + "-source",
            cluster.debezium(
                "source",
                "transforms=select,unwrap",
                "transforms.select.type=Select",
                "transforms.select.sql=SELECT id, price * 2 AS twice WHERE open",
                "transforms.select.on.filtered=tombstone",
                "transforms.unwrap.type=ToUpsert",
                "transforms.unwrap.op.field=op",
                "transforms.unwrap.position.field=lsn"));
    Map<String, String> sink = cluster.sink("topics=" + topic);
    sink.putAll(SharedCluster.json(true));
    WORKER.api().submit(cluster.name, sink);
    cluster.awaitCommitted(WORKER, 1);

    database.execute("INSERT INTO source SELECT n, n, true FROM generate_series(2, 5) n");
    database.execute("UPDATE source SET price = 9 WHERE id = 2");
    database.execute("UPDATE source SET open = false WHERE id = 3");
    database.execute("DELETE FROM source WHERE id = 4");
    database.execute("UPDATE source SET id = 6 WHERE id = 5");
    cluster.awaitCommitted(WORKER, 12);

    assertThat(database.rows("SELECT id, twice, op FROM t ORDER BY lsn"))
        .containsExactly("1|3.00|r", "2|18.00|u", "6|10.00|c");
    assertThat(TOPICS.read(topic))
        .noneMatch(record -> String.valueOf(record.value()).contains("\"after\""));
  }

  @Test
  void eventsOfMaxwellAndCanalKeepATableThroughAStage() {
    TOPICS.create(cluster.name, 1);
    cluster.database.execute("CREATE TABLE t (id int PRIMARY KEY, qty int)");
    WORKER.api().submit(cluster.name, cluster.sink("stages=unwrap", "stages.unwrap.type=ToUpsert"));

    cluster.send(
        0,
        "{'type':'INSERT','isDdl':false,'pkNames':['id'],'data':[{'id':'1','qty':'5'},{'id':'2','qty':'6'}]}");
    cluster.send(
        0,
        "{'database':'shop','table':'t','type':'update','primary_key_columns':['id'],'data':{'id':3,'qty':5},'old':{'id':1}}");
    cluster.awaitCommitted(WORKER, 2);

    assertThat(cluster.database.rows("TABLE t ORDER BY id")).containsExactly("2|6", "3|5");
    assertThat(cluster.deadLetters()).isEmpty();
  }

  private void view(String time) {
    cluster.send(0, "{'page':'home','viewed_at':'2024-03-01T" + time + "Z'}");
  }
}
