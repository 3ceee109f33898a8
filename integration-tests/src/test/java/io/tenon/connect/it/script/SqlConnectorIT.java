package io.tenon.connect.it.script;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.ExampleSubmissions;
import io.tenon.connect.it.fixture.ScriptUnderTest;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SubmitsExamples;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Scripts on a real worker: their results, their topics and their mistakes. */
class SqlConnectorIT {
  static final String TOTALS =
      """
      CREATE STREAM $sales (shop STRING, amount INT) WITH (VALUE_FORMAT='JSON');
      CREATE TABLE $totals AS SELECT shop, SUM(amount) AS total FROM $sales GROUP BY shop;
      """;

  @RegisterExtension final SharedCluster cluster = new SharedCluster();
  private final ScriptUnderTest script = new ScriptUnderTest(cluster, WORKER);

  @Test
  @SubmitsExamples("word-count.json")
  void wordCount() throws IOException {
    ExampleSubmissions.submit(WORKER, cluster.name, cluster.asWritten("word-count.json"));
    Await.until("the topic", () -> TOPICS.names().contains("lines"));

    TOPICS.send("lines", null, "To be, or not to be");
    TOPICS.send("lines", null, "Être ou ne pas être!");

    script.awaitTable(
        "word_counts",
        "be {'occurrences':2}",
        "ne {'occurrences':1}",
        "not {'occurrences':1}",
        "or {'occurrences':1}",
        "ou {'occurrences':1}",
        "pas {'occurrences':1}",
        "to {'occurrences':2}",
        "être {'occurrences':2}");
    assertThat(TOPICS.setting("word_counts", "cleanup.policy")).isEqualTo("compact");
    assertThat(TOPICS.partitions("word_counts")).isEqualTo(2);
  }

  @Test
  @SubmitsExamples("balances-script.json")
  void accountBalances() throws IOException {
    ExampleSubmissions.submit(WORKER, cluster.name, cluster.asWritten("balances-script.json"));
    Await.until("the topic", () -> TOPICS.names().contains("payments"));

    script.send("payments", "1", "{'payer':'a','payee':'b','amount':10.50}");
    script.awaitTable("overdrawn", "a {'balance':-10.50}");
    script.send("payments", "2", "{'payer':'a','payee':'c','amount':'ten'}");
    script.send("payments", "3", "{'payer':'c','payee':'a','amount':11}");

    script.awaitTable("overdrawn", "c {'balance':-11.00}");
    script.awaitTable(
        "balances",
        "a {'balance':0.50,'postings':2}",
        "b {'balance':10.50,'postings':1}",
        "c {'balance':-11.00,'postings':1}");
    script.awaitEqual(
        () -> script.records("bad-payments"),
        List.of("2 {'payer':'a','payee':'c','amount':'ten'}"));
  }

  @Test
  void debeziumTableRetractsAcrossARestartAndItsMetricsShow() throws Exception {
    cluster.database.execute(
        """
        CREATE TABLE orders (id bigint PRIMARY KEY, status text, total numeric(10, 2));
        INSERT INTO orders VALUES (1, 'new', 10.50), (2, 'new', 99.99), (3, 'paid', 5), (4, NULL, 1)
        """);
    String source = cluster.name + ".public.orders";
    TOPICS.create(source, 3);
    WORKER
        .api()
        .submit(
            cluster.name + "source",
            SharedCluster.with(cluster.debezium("orders"), "name=" + cluster.name + "source"));
    script.submit(
        """
        CREATE TABLE orders (id BIGINT PRIMARY KEY, status STRING, total DECIMAL(12,2)) WITH (KAFKA_TOPIC='%s', FORMAT='JSON');
        CREATE TABLE $revenue AS SELECT status, SUM(total) AS total, MAX(total) AS largest FROM orders GROUP BY status;
        """
            .formatted(source));
    script.awaitTable(
        "$revenue",
        "'new' {'total':110.49,'largest':99.99}",
        "'paid' {'total':5.00,'largest':5.00}");
    script.awaitEqual(
        () -> Stream.of("records_read", "records_skipped", "lag").map(script::metric).toList(),
        List.of(4.0, 1.0, 0.0));
    Await.until("the size of the state", () -> script.metric("state_bytes") > 0);

    WORKER.api().restartTasks(cluster.name);
    cluster.database.execute(
        "UPDATE orders SET status = 'shipped' WHERE id = 2; DELETE FROM orders WHERE id = 3");

    script.awaitTable(
        "$revenue",
        "'new' {'total':10.50,'largest':10.50}",
        "'shipped' {'total':99.99,'largest':99.99}");
  }

  @Test
  void avroIsWrittenAndReadBackThroughTheRegistry() {
    script.submit(
        """
        CREATE TABLE $items (id INT PRIMARY KEY, kind STRING, size INT, price DECIMAL(6,2)) WITH (FORMAT='AVRO', PARTITIONS=2);
        INSERT INTO $items VALUES (1, 'a', 1, 1.50), (2, 'a', 1, 2), (3, 'b', 2, 4), (1, 'b', 2, 0.25);
        CREATE TABLE $sums AS SELECT kind, size, SUM(price) AS total FROM $items GROUP BY kind, size;
        CREATE TABLE again (kind STRING PRIMARY KEY, size INT PRIMARY KEY, total DECIMAL(6,2)) WITH (KAFKA_TOPIC='$sums', FORMAT='AVRO');
        CREATE TABLE $shown WITH (FORMAT='JSON') AS SELECT * FROM again;
        """,
        "schema.registry.url=" + STACK.registry().url());

    script.awaitTable(
        "$shown", "{'kind':'a','size':1} {'total':2.00}", "{'kind':'b','size':2} {'total':4.25}");
    assertThat(STACK.registry().latest(script.named("$sums-value")))
        .contains("KsqlDataSourceSchema", "decimal");
  }

  @Test
  void streamsKeepTheirHeadersAndTimesAndStartWhereTheyAreTold() {
    String source = script.named("$in");
    TOPICS.create(source, 1, Map.of("retention.ms", "-1"));
    Headers headers = new RecordHeaders().add("trace", "t1".getBytes(UTF_8));
    TOPICS.send(new ProducerRecord<>(source, 0, 1_000L, "k", "{\"n\":1}", headers));
    TOPICS.send(new ProducerRecord<>(source, 0, 90_000L, "k", "{\"n\":2}", headers));
    TOPICS.create(script.named("$old"), 1);
    script.send("$old", "k", "{'n':0}");
    TOPICS.flush();

    script.submit(
        """
        CREATE STREAM $in (k STRING KEY, n INT, trace BYTES HEADER('trace')) WITH (VALUE_FORMAT='JSON', START_FROM='1970-01-01T00:01:00Z');
        CREATE STREAM $old (k STRING KEY, n INT) WITH (VALUE_FORMAT='JSON', START_FROM='latest');
        CREATE STREAM $out AS SELECT k, n, FROM_BYTES(trace, 'utf8') AS origin FROM $in;
        INSERT INTO $out SELECT k, n, 'old' AS origin FROM $old;
        """,
        "identifier.case=keep");
    script.awaitEqual(() -> script.records("$out"), List.of("k {'n':2,'origin':'t1'}"));
    script.send("$old", "k", "{'n':3}");

    script.awaitEqual(
        () -> script.records("$out"),
        List.of("k {'n':2,'origin':'t1'}", "k {'n':3,'origin':'old'}"));
    ConsumerRecord<String, String> first = TOPICS.read(script.named("$out")).get(0);
    assertThat(first.timestamp()).isEqualTo(90_000);
    assertThat(first.headers()).containsExactlyElementsOf(headers);
    assertThat(TOPICS.setting(script.named("$out"), "retention.ms")).isEqualTo("-1");
  }

  @Test
  void badRecordFailsTheTaskUntilItIsToleratedAndThenChangesNothing() {
    TOPICS.create(script.named("$sales"), 1);
    TOPICS.create(script.named("$copy"), 1, Map.of("max.message.bytes", "2000"));
    String sql = TOTALS + "CREATE STREAM $copy AS SELECT shop, 10 / amount AS tenth FROM $sales";
    script.send("$sales", "1", "{'shop':'a','amount':5}");
    script.send("$sales", "2", "{'shop':'b', 'amount':0}");
    script.send("$sales", "3", "{'shop':'" + "c".repeat(3000) + "','amount':1}");
    script.send("$sales", "4", "{'shop':'a','amount':2}");
    script.submit(sql);
    assertThat(cluster.awaitFailure(WORKER))
        .contains(
            script.named("$sales-0@1: at line 3, column"),
            "10 / amount: division by zero",
            "errors.tolerance=all");

    script.submit(sql, script.withDeadLetters());
    cluster.restart(WORKER);

    script.awaitTable("$totals", "a {'total':7}");
    assertThat(script.records("$copy"))
        .containsExactly("null {'shop':'a','tenth':2}", "null {'shop':'a','tenth':5}");
    assertThat(cluster.deadLetters())
        .extracting(letter -> SharedCluster.header(letter, "offset"))
        .containsExactly("1", "2");
    assertThat(cluster.deadLetters().get(0).value()).isEqualTo("{\"shop\":\"b\", \"amount\":0}");
    assertThat(SharedCluster.header(cluster.deadLetters().get(1), "exception.message"))
        .contains("max.message.bytes");
  }

  @Test
  void recordFromTheFutureDoesNotKeepItsGroupOutOfItsTopic() {
    TOPICS.create(script.named("$sales"), 1);
    script.submit(TOTALS.replace("INT) WITH (", "INT, due BIGINT) WITH (TIMESTAMP='due', "));

    script.send("$sales", null, "{'shop':'a','amount':1,'due':1700000000000000}");
    script.send("$sales", null, "{'shop':'a','amount':10,'due':1700000000000}");

    script.awaitTable("$totals", "a {'total':11}");
  }

  @Test
  void mistakesShowAtSubmissionOnTheirOption() {
    TOPICS.create(script.named("$sales"), 1);

    assertThat(problems(TOTALS)).isEmpty();
    assertThat(problems(TOTALS.replace("SUM(amount)", "amount")).get("sql"))
        .contains("at line 2, column", "not grouped; add it to GROUP BY");
    assertThat(
            problems(TOTALS.replace("VALUE_FORMAT", "KAFKA_TOPIC='$sale', VALUE_FORMAT"))
                .get("sql"))
        .contains(
            "at line 1, column 15",
            script.named("there is no topic $sale "),
            script.named("did you mean $sales"));
    assertThat(problems(TOTALS.replace("'JSON'", "'JSON', PARTITIONS=3")).get("sql"))
        .contains("exists with 1 partitions");
    assertThat(problems(TOTALS.replace("JSON", "AVRO")).get("sql"))
        .contains("set schema.registry.url");
    assertThat(
            problems(TOTALS + "INSERT INTO $sales (ROWTIME, amount) VALUES (4102444800000, 1)")
                .get("sql"))
        .contains("at line 3", "message.timestamp.after.max.ms");
    assertThat(
            problems(
                    TOTALS
                        + "CREATE STREAM $o WITH (FORMAT='AVRO') AS SELECT shop AS `a-b` FROM"
                        + " $sales",
                    "schema.registry.url=" + STACK.registry().url())
                .get("sql"))
        .contains("at line 3", "a-b")
        .endsWith("rename it");
    assertThat(problems(TOTALS, "errors.tolerance=all"))
        .containsOnlyKeys("errors.deadletterqueue.topic.name");
    assertThat(
            problems(
                TOTALS,
                "kafka.processing.guarantee=at_least_once",
                "emit.intervall.ms=5",
                "ksql.streams.cache.max.bytes.buffering=0"))
        .containsOnlyKeys(
            "kafka.processing.guarantee",
            "emit.intervall.ms",
            "ksql.streams.cache.max.bytes.buffering");
    Map<String, String> refused =
        script.config(TOTALS, "bootstrap.servers=" + STACK.broker().saslAddress());
    STACK
        .broker()
        .login("wrong-secret")
        .forEach((name, value) -> refused.put("kafka." + name, value));
    assertThat(WORKER.api().validate(refused).get("bootstrap.servers"))
        .contains("Authentication failed")
        .doesNotContain("wrong-secret");
    assertThat(TOPICS.names())
        .noneMatch(
            topic ->
                topic.contains(cluster.name + "-plan") || topic.equals(script.named("$totals")));
  }

  private Map<String, String> problems(String sql, String... settings) {
    return WORKER.api().validate(script.config(sql, settings));
  }
}
