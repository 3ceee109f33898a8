package io.tenon.connect.it.sink;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.ExampleSubmissions;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SubmitsExamples;
import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.FaultProxy;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ClickHouse sink from the archive, on a real worker. */
class ClickHouseSinkIT {
  private static final ClickHouse SERVER = STACK.clickHouse();

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @Test
  @SubmitsExamples("clickhouse-changelog.json")
  void exampleFollowsATableThatDebeziumCaptures() throws IOException {
    cluster.database.execute(
        "CREATE TABLE orders (id int PRIMARY KEY, price numeric(10, 2), at timestamptz);INSERT INTO"
            + " orders VALUES (1, 12.34, '2025-03-01 10:00:00.123456Z'), (2, 2, NULL), (3, 3,"
            + " NULL)");
    String topic = cluster.name + ".public.orders";
    TOPICS.create(topic, 2);
    WORKER
        .api()
        .submit(
            cluster.name + "-source",
            cluster.debezium(
                "orders",
                SharedCluster.json(true).entrySet().stream()
                    .map(String::valueOf)
                    .toArray(String[]::new)));
    ExampleSubmissions.submit(
        WORKER,
        cluster.name,
        cluster.onClickHouse(cluster.example("clickhouse-changelog.json"), "topics=" + topic));
    cluster.awaitCommitted(WORKER, 3);

    cluster.database.execute(
        "ALTER TABLE orders ADD note text; DELETE FROM orders WHERE id = 2; UPDATE orders SET id ="
            + " 4, price = -0.05, note = 'n' WHERE id = 3");
    cluster.awaitCommitted(WORKER, 8);

    assertThat(rows("SELECT id, price, at, note FROM t FINAL ORDER BY id"))
        .containsExactly("1|12.34|2025-03-01 10:00:00.123456|null", "4|-0.05|null|n");
  }

  @Test
  @SubmitsExamples("clickhouse-events.json")
  void exampleOfEventsWritesAgainTheOffsetsThatAreAlteredOrReset() throws IOException {
    TOPICS.create(cluster.name, 1);
    ExampleSubmissions.submit(WORKER, cluster.name, eventsSink());
    IntStream.range(0, 3).forEach(id -> cluster.send(id, "{'id':" + id + "}"));
    cluster.awaitCommitted(WORKER, 3);

    cluster.whileStopped(() -> cluster.alterOffset(2));
    cluster.awaitCommitted(WORKER, 3);
    assertThat(rows("SELECT id FROM t ORDER BY id")).containsExactly("0", "1", "2", "2");
    cluster.whileStopped(() -> WORKER.api().call("DELETE", cluster.offsetsPath(), null));
    cluster.awaitCommitted(WORKER, 3);
    assertThat(rows("SELECT count() FROM t")).containsExactly("7");

    WORKER.api().delete(cluster.name);
    Await.until(
        "the threads to end",
        () -> WORKER.threadNames().stream().noneMatch(name -> name.startsWith("tenon-")));
  }

  /** The messages hold "oak", 7 and no value, each after its id. */
  @ParameterizedTest
  @CsvSource({"Avro, 0202066f616b, 04040e, 0600", "Protobuf, 00080112036f616b, 0008021807, 000803"})
  void unionsOfARegistryLandUnderTheirOwnTypesAcrossARestart(
      String format, String text, String number, String none) {
    String schema =
        format.equals("Avro")
            ? """
            {"type": "record", "name": "Row", "fields": [
              {"name": "id", "type": "int"}, {"name": "v_0", "type": ["null", "string", "int"]}]}
            """
            : """
            syntax = "proto3"; message Row { int32 id = 1; oneof v { string s = 2; int32 n = 3; } }
            """;
    int id =
        STACK
            .registry()
            .call(
                "POST",
                "/subjects/" + cluster.name + "-value/versions",
                Map.of("schemaType", format.toUpperCase(Locale.ROOT), "schema", schema))
            .get("id")
            .asInt();
    Map<String, String> sink = cluster.onClickHouse(cluster.sink("insert.mode=insert"));
    sink.put("value.converter", "io.tenon.connect.converters." + format + "FormatConverter");
    sink.put("value.converter.schema.registry.url", STACK.registry().url());
    sink.remove("value.converter.schemas.enable");
    rows("CREATE TABLE t (id Int32, v_0 Variant(String, Int32)) ENGINE = MergeTree ORDER BY id");
    TOPICS.create(cluster.name, 1);
    Consumer<String> send =
        body ->
            TOPICS.sendBytes(
                new ProducerRecord<>(
                    cluster.name, HexFormat.of().parseHex("00%08x%s".formatted(id, body))));

    WORKER.api().submit(cluster.name, sink);
    send.accept(text);
    cluster.awaitCommitted(WORKER, 1);
    cluster.restart(WORKER);
    List.of(number, none).forEach(send);
    cluster.awaitCommitted(WORKER, 3);

    assertThat(rows("SELECT id, variantType(v_0), v_0 FROM t ORDER BY id"))
        .containsExactly("1|String|oak", "2|Int32|7", "3|None|null");
  }

  @Test
  void serverThatIsKilledBeforeItRepliesStoresEachRowOnce() throws IOException {
    TOPICS.create(cluster.name, 3);
    IntStream.range(0, 9).forEach(id -> cluster.send(id, "{'id':" + id + "}"));
    try (FaultProxy proxy = new FaultProxy(SERVER.port())) {
      Map<String, String> sink = SharedCluster.with(eventsSink(), "port=" + proxy.port());
      proxy.onLostReply(SERVER::kill);
      // Only an insert of records has a fence that reads the state table with FINAL.
      proxy.loseReplyTo("FINAL");
      WORKER.api().submit(cluster.name, sink);
      Await.until("the kill", () -> proxy.repliesLost() == 1 && !SERVER.isRunning());
      SERVER.start();
      assertThat(rows("SELECT id FROM t")).isNotEmpty();

      cluster.awaitCommitted(WORKER, 9);

      assertThat(rows("SELECT count(), uniqExact(id) FROM t")).containsExactly("9|9");
      assertThat(WORKER.log()).contains("into " + cluster.name + ".t was in doubt");
      WORKER.api().delete(cluster.name);
    }
  }

  @Test
  void unresolvableInsertStopsTheTaskUntilTheOperatorRunsTheGivenStatement() throws IOException {
    TOPICS.create(cluster.name, 1);
    cluster.send(1, "{'id':1}");
    try (FaultProxy proxy = new FaultProxy(SERVER.port())) {
      Map<String, String> sink = SharedCluster.with(eventsSink(), "port=" + proxy.port());
      rows(
          "CREATE OR REPLACE TABLE t (id Int32, n Int32 DEFAULT 1) ENGINE = SummingMergeTree ORDER"
              + " BY id");
      proxy.loseReplyTo("FINAL");
      WORKER.api().submit(cluster.name, sink);

      String trace = cluster.awaitFailure(WORKER);
      assertThat(trace).contains("cannot tell whether the insert of " + cluster.name + "-0@0 to 0");
      rows(trace.split("If all are there: ", 2)[1].lines().findFirst().orElseThrow());
      cluster.restart(WORKER);
      cluster.send(1, "{'id':1}");
      cluster.awaitCommitted(WORKER, 2);

      assertThat(rows("SELECT sum(n) FROM t")).containsExactly("2");
      WORKER.api().delete(cluster.name);
    }
  }

  private Map<String, String> eventsSink() throws IOException {
    Map<String, String> sink = cluster.onClickHouse(cluster.example("clickhouse-events.json"));
    rows("CREATE TABLE t (id Int32) ENGINE = MergeTree ORDER BY id");
    return sink;
  }

  private List<String> rows(String sql) {
    return SERVER.rows(cluster.name, sql);
  }
}
