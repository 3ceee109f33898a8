package io.tenon.connect.it.converter;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static io.tenon.connect.it.fixture.SharedCluster.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.core.format.MessageFormat.Trait;
import io.tenon.connect.it.fixture.ScriptUnderTest;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Loopback;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each format, for keys and values. One script writes it, and another script, a query, a lookup and
 * both sinks read it, before and after a restart. The sinks read windowed keys.
 */
class EveryFormatIT {
  /** The start of 2026, from which the records' times count. */
  private static final long START = 1_767_225_600_000L;

  /** The campaign gives these formats session windows, and the others tumbling ones. */
  private static final Set<MessageFormat> IN_SESSIONS =
      Set.of(MessageFormat.JSON, MessageFormat.PROTOBUF, MessageFormat.DELIMITED);

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private final ScriptUnderTest script = new ScriptUnderTest(cluster, WORKER);
  private final String registry = "schema.registry.url=" + STACK.registry().url();
  private final List<String> connectors = new ArrayList<>();

  @Test
  void protobufGoesThroughEveryPlugin() {
    throughEveryPlugin(MessageFormat.PROTOBUF, false);
  }

  @Tag("campaign")
  @ParameterizedTest
  @EnumSource(value = MessageFormat.class, mode = EnumSource.Mode.EXCLUDE, names = "NONE")
  void formatGoesThroughEveryPlugin(MessageFormat format) {
    throughEveryPlugin(format, IN_SESSIONS.contains(format));
  }

  @Tag("campaign")
  @Test
  void keysInTheNoneFormatAreNotRead() {
    TOPICS.createTable(cluster.name, 1, Map.of());
    TOPICS.sendBytes(
        new ProducerRecord<>(cluster.name, new byte[] {-1}, "{\"n\":1}".getBytes(UTF_8)));
    script.submit(
        "CREATE STREAM s (n INT) WITH (KAFKA_TOPIC='%s', KEY_FORMAT='NONE', VALUE_FORMAT='JSON'); CREATE STREAM $copy AS SELECT n FROM s"
            .formatted(cluster.name));
    submit(
        "query",
        withLookup(
            cluster.query("source.key.format=NONE", "stages.join.key.format=NONE"),
            cluster.name,
            "n=n",
            "n"));

    await(() -> script.records("$copy"), "null {'n':1}");
    await(() -> script.records(cluster.output()), "null {'n':1,'row':{'n':1}}");
  }

  @Test
  void inferredColumnsOutlastANewVersionOfTheSubjectUntilAReset() {
    String topic = script.named("$in");
    String sql =
        "CREATE STREAM $in WITH (VALUE_FORMAT='AVRO'); CREATE STREAM $out WITH"
            + " (VALUE_FORMAT='JSON') AS SELECT * FROM $in";
    String noRegistry = "schema.registry.url=http://" + Loopback.HOST + ":" + Loopback.freePort();
    TOPICS.create(topic, 2);
    assertThat(WORKER.api().validate(script.config(sql, registry)).get("sql"))
        .contains("line 1", "no subject " + topic + "-value");
    assertThat(WORKER.api().validate(script.config(sql, noRegistry)).get("schema.registry.url"))
        .contains("the value columns of " + topic + " cannot be inferred");

    int first = sendAvro(topic, "n INT", Map.of("n", 1));
    script.submit(sql, registry, "tasks.max=2");
    await(() -> script.records("$out"), "null {'n':1}");
    int second = sendAvro(topic, "n INT, note STRING", Map.of("n", 2, "note", "new"));
    // A script that has its columns can be changed, whatever the registry has or does.
    assertThat(WORKER.api().validate(script.config(sql + " WHERE n > 0", noRegistry))).isEmpty();
    script.stop();
    script.resume();
    sendAvro(topic, "n INT, note STRING", Map.of("n", 3));
    await(() -> script.records("$out"), "null {'n':1}", "null {'n':2}", "null {'n':3}");

    Function<Integer, String> byId =
        id -> sql.replace("'AVRO'", "'AVRO', VALUE_SCHEMA_ID=" + id) + " WHERE note = 'new'";
    assertThat(WORKER.api().validate(script.config(byId.apply(first), registry)).get("sql"))
        .contains("note");
    assertThat(WORKER.api().validate(script.config(byId.apply(second), registry))).isEmpty();
    script.stop();
    script.resetOffsets();
    assertThat(WORKER.api().validate(script.config(sql + " WHERE note = 'new'", registry)))
        .isEmpty();
  }

  private void throughEveryPlugin(MessageFormat format, boolean inSessions) {
    boolean isWide = format.holdsRows();
    String columns = isWide ? "name STRING, total DECIMAL(6,2)" : "name STRING";
    script.submit(
        """
        CREATE STREAM $in (id BIGINT KEY, name STRING, price DECIMAL(6,2)) WITH (FORMAT='JSON', PARTITIONS=1);
        CREATE TABLE $rows WITH (FORMAT='%1$s') AS SELECT id, LATEST_BY_OFFSET(name) AS name%2$s FROM $in GROUP BY id;
        CREATE TABLE $windows WITH (FORMAT='%1$s') AS SELECT id, COUNT(*) AS views FROM $in WINDOW %3$s GROUP BY id;
        """
            .formatted(
                format,
                isWide ? ", CAST(SUM(price) AS DECIMAL(6,2)) AS total" : "",
                inSessions ? "SESSION (30 SECONDS)" : "TUMBLING (SIZE 1 MINUTE)"),
        registry);
    connectors.add(cluster.name);
    Await.until("the topic", () -> TOPICS.names().contains(script.named("$windows")));
    script.send("$in", 0, START, "1", "{'name':'a, b','price':1.50}");
    script.send("$in", 0, START + 60_000, "1", "{'name':'é, c','price':2}");
    TOPICS.flush();
    Await.until("a row", () -> !TOPICS.readBytes(script.named("$rows")).isEmpty());
    submitScript(format, columns);
    submitSinks(format, inSessions);

    String one = isWide ? "{'name':'é, c','total':3.50}" : "{'name':'é, c'}";
    await(() -> script.table("$back"), "1 " + one);
    // The query joins the table to itself, so it runs only while the table does not change.
    submitQuery(format, columns);
    await(this::joined, "1 é, c");
    awaitWindows("1 0 1", "1 60 1");

    connectors.forEach(WORKER.api()::restartTasks);
    String query = cluster.name + "-query";
    WORKER.api().call("PUT", "/connectors/" + query + "/stop", null);
    Await.until("the query to stop", () -> WORKER.api().taskStates(query).isEmpty());
    script.send("$in", 0, START + 70_000, "1", "{'name':'é, c','price':0}");
    script.send("$in", 0, START + 120_000, "0", "{'name':'zero','price':0}");
    await(
        () -> script.table("$back"),
        "0 " + (isWide ? "{'name':'zero','total':0.00}" : "{'name':'zero'}"),
        "1 " + one);
    WORKER.api().call("PUT", "/connectors/" + query + "/resume", null);
    await(this::joined, "0 zero", "1 é, c");
    awaitWindows("0 120 1", "1 0 1", "1 60 2");
    assertThat(cluster.deadLetters()).isEmpty();
  }

  private void submitScript(MessageFormat format, String columns) {
    boolean isInferred = format.has(Trait.REGISTRY);
    submit(
        "back",
        script.config(
            "CREATE TABLE $rows %s WITH (FORMAT='%s'); CREATE TABLE $back WITH (FORMAT='JSON') AS SELECT * FROM $rows"
                .formatted(isInferred ? "" : "(id BIGINT PRIMARY KEY, " + columns + ")", format),
            registry));
  }

  private void submitQuery(MessageFormat format, String columns) {
    String rows = script.named("$rows");
    Map<String, String> query =
        withLookup(cluster.query("source.topics=" + rows), rows, "key.id=id", "name");
    for (String prefix : List.of("source.", "stages.join.")) {
      with(query, prefix + "key.format=" + format, prefix + "value.format=" + format);
      addOptions(query, prefix + "key.format.", prefix + "value.format.", format, columns);
    }
    with(
        query,
        "stages=join,pick",
        "stages.pick.type=Select",
        "stages.pick.sql=SELECT `row`->name AS name",
        "key.converter=JsonFormatConverter",
        "key.converter.wrap.single.value=false");
    submit("query", query);
  }

  private void submitSinks(MessageFormat format, boolean inSessions) {
    String converter = format.newConverter().getClass().getName();
    Map<String, String> sink =
        cluster.sink(
            "topics=" + script.named("$windows"),
            "auto.create=true",
            "delete.enabled=true",
            "key.converter=" + converter,
            "value.converter=" + converter,
            "key.converter.window.type=" + (inSessions ? "session" : "tumbling"));
    sink.keySet().removeIf(option -> option.endsWith("schemas.enable"));
    addOptions(sink, "key.converter.", "value.converter.", format, "views BIGINT");
    submit("postgres", sink);
    submit("clickhouse", cluster.onClickHouse(new HashMap<>(sink)));
  }

  /** A registry gives the columns, except the name of a key that is a bare value. */
  private void addOptions(
      Map<String, String> config,
      String keys,
      String values,
      MessageFormat format,
      String columns) {
    if (format.has(Trait.REGISTRY)) {
      with(config, keys + registry, values + registry);
    } else {
      with(config, values + "schema=" + columns);
    }
    if (format.has(Trait.BARE)) {
      with(config, keys + "schema=id BIGINT", keys + "wrap.single.value=false");
    } else if (!format.has(Trait.REGISTRY)) {
      with(config, keys + "schema=id BIGINT");
    }
  }

  private static Map<String, String> withLookup(
      Map<String, String> query, String table, String on, String select) {
    return with(
        query,
        "stages=join",
        "stages.join.type=TopicLookup",
        "stages.join.bootstrap.servers=" + STACK.broker().address(),
        "stages.join.topic=" + table,
        "stages.join.on=" + on,
        "stages.join.select=" + select,
        "stages.join.into=row");
  }

  private void submit(String role, Map<String, String> config) {
    String name = cluster.name + "-" + role;
    connectors.add(name);
    WORKER.api().submit(name, with(config, "name=" + name));
  }

  /** Returns each key of the query's output with the name that its lookup last found. */
  private List<String> joined() {
    return script.table(cluster.output()).stream()
        .map(row -> row.replaceAll("\\{'name':'(.*)'}", "$1"))
        .toList();
  }

  /** Each row has its key, the second at which its window starts, and its count. */
  private void awaitWindows(String... rows) {
    await(
        () ->
            cluster.database.number("SELECT count(to_regclass('t'))") == 0
                ? List.of()
                : cluster.database.rows(
                    "SELECT concat_ws(' ', id, extract(epoch FROM window_start)::bigint - %d, views) FROM t"
                        .formatted(START / 1000)),
        rows);
    await(
        () ->
            STACK.clickHouse().rows(cluster.name, "SHOW TABLES LIKE 't'").isEmpty()
                ? List.of()
                : STACK
                    .clickHouse()
                    .rows(
                        cluster.name,
                        "SELECT concatWithSeparator(' ', id, toUnixTimestamp(window_start) - %d, views) FROM t FINAL"
                            .formatted(START / 1000)),
        rows);
  }

  private void await(Supplier<List<String>> actual, String... expected) {
    script.awaitEqual(
        () -> {
          connectors.forEach(WORKER.api()::checkHealthy);
          return actual.get().stream().sorted().toList();
        },
        List.of(expected));
  }

  /** Returns the id of the record's schema. */
  private static int sendAvro(String topic, String columns, Map<String, Object> row) {
    Converter avro = MessageFormat.AVRO.newConverter();
    avro.configure(Map.of("schema.registry.url", STACK.registry().url(), "schema", columns), false);
    byte[] message = avro.fromConnectData(topic, null, row);
    TOPICS.sendBytes(new ProducerRecord<>(topic, null, message));
    TOPICS.flush();
    return ByteBuffer.wrap(message).getInt(1);
  }
}
