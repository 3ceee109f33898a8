package io.tenon.connect.it.upgrade;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.upgrade.UpgradedConnector.UpgradedSink;
import io.tenon.connect.it.upgrade.UpgradedConnector.UpgradedSource;
import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.database.Database;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * The connectors of {@link UpgradeIT}, their four rounds of input, and the expected results. The
 * settings are those of the oldest release, and must not be modernized.
 */
final class UpgradeScenario {
  /**
   * Part of the name of each connector that gets no input in the second round, before the kill. An
   * at-least-once sink would be allowed to insert that input twice.
   */
  static final String IDLE = "idle";

  private static final int RECORDS = 10;
  private static final String COLUMNS = "id INT, n BIGINT";
  private static final String EXACTLY_ONCE =
      "delivery.guarantee=exactly_once;consumer.override.isolation.level=read_committed";
  private static final String UPSERT = "insert.mode=upsert;pk.mode=record_key";

  /** A source comes before the sink that reads its topic. */
  final List<UpgradedConnector> connectors = new ArrayList<>();

  private final SharedCluster cluster;
  private final String sinkSettings;
  private final List<String> events = new ArrayList<>();
  private final List<String> quietEvents = new ArrayList<>();
  private final List<String> joined = new ArrayList<>();
  private final Map<Integer, Long> latest = new TreeMap<>();

  UpgradeScenario(SharedCluster cluster, Database mariaDb, String sinkSettings) {
    this.cluster = cluster;
    this.sinkSettings = sinkSettings;
    Stream.of("events", "quiet", "changes", "orders", "joined")
        .forEach(topic -> TOPICS.create(named(topic), 2));
    TOPICS.createTable(named("customers"), 2, Map.of());
    cluster.database.execute("CREATE TABLE orders (id serial PRIMARY KEY, n bigint)");
    STACK.clickHouse().start();
    STACK.clickHouse().rows("default", "CREATE DATABASE " + cluster.name);
    addSources();

    Database postgres = cluster.database;
    jdbc(postgres, "inserts" + IDLE, "quiet", "", () -> quietEvents);
    jdbc(postgres, "insertsonce", "events", EXACTLY_ONCE, () -> events);
    jdbc(mariaDb, "mariadbonce", "events", EXACTLY_ONCE, () -> events);
    jdbc(postgres, "upserts", "changes", UPSERT, this::latestRows);
    String summing = UPSERT + ";merge.functions=n:sum;" + EXACTLY_ONCE;
    jdbc(postgres, "sumsonce", "events", summing, () -> events);
    jdbc(postgres, "upsertsonce", "changes", UPSERT + ";" + EXACTLY_ONCE, this::latestRows);
    clickHouse("appends" + IDLE, "quiet", "", () -> quietEvents);
    clickHouse("appendsonce", "events", EXACTLY_ONCE, () -> events);
    clickHouse("versions", "changes", "insert.mode=upsert", this::latestRows);
    clickHouse("versionsonce", "changes", "insert.mode=upsert;" + EXACTLY_ONCE, this::latestRows);
    String avro =
        "value.converter=AvroFormatConverter;key.converter=org.apache.kafka.connect.storage.StringConverter;"
            + registry();
    jdbc(postgres, "avro" + IDLE, "orders", avro + ";" + EXACTLY_ONCE, this::committedOrders);
  }

  List<String> registeredTopics() {
    return List.of(named("orders"), named("joined"));
  }

  /**
   * Writes one round of input. The second partition of the events gets its first record only after
   * the old worker's last commit.
   */
  void write(int round) {
    send("customers", round % 2, Integer.toString(round), "{\"name\":\"c" + round + "\"}");
    TOPICS.flush();
    for (int i = 0; i < RECORDS; i++) {
      int id = 100 * round + i;
      events.add(sendRow("events", round == 1 ? 0 : i % 2, id, (long) round));
      joined.add(id + "|c" + round);
      if (round != 2) {
        quietEvents.add(sendRow("quiet", i % 2, id, (long) round));
      }
      change(i, round);
    }
    TOPICS.flush();
    cluster.database.execute(
        "INSERT INTO orders (n) SELECT " + round + " FROM generate_series(1, " + RECORDS + ")");
  }

  /** Each round updates one key fewer, and deletes one that the next round brings back. */
  private void change(int key, int round) {
    if (key == round) {
      sendRow("changes", key % 2, key, null);
      latest.remove(key);
    } else if (key <= RECORDS - round) {
      sendRow("changes", key % 2, key, (long) round);
      latest.put(key, (long) round);
    }
  }

  /** Each source ends its transaction when the worker commits offsets. */
  private void addSources() {
    String interval = "transaction.boundary=interval;exactly.once.support=required;" + registry();
    connectors.add(
        new UpgradedSource(
            config(
                cluster.database.login(),
                "source",
                "connector.class=JdbcTableSourceConnector;table.whitelist=orders;mode=incrementing",
                "poll.interval.ms=100;topic.prefix=" + named(""),
                "key.form=value;key.converter=org.apache.kafka.connect.storage.StringConverter",
                "value.converter=AvroFormatConverter",
                interval),
            () -> cluster.database.rows("SELECT id FROM orders"),
            named("orders"),
            ConsumerRecord::key));
    String lookup =
        "type=TopicLookup;on=n=key;key.format.schema=STRING;value.format.schema=name STRING;"
            + "store=rocksdb;lookup.miss.retry.timeout.ms=30000;store.dir="
            + STACK.scratch()
            + ";topic="
            + named("customers")
            + ";bootstrap.servers="
            + STACK.broker().address();
    connectors.add(
        new UpgradedSource(
            config(
                cluster.query(),
                "query",
                "source.topics=" + named("events") + ";topic=" + named("joined"),
                "source.value.format.schema=" + COLUMNS,
                "stages=join;stages.join." + lookup.replace(";", ";stages.join."),
                interval),
            () -> joined,
            named("joined"),
            record ->
                record.value().replaceAll("(?s).*\"id\":(\\d+).*\"name\":\"(\\w+)\".*", "$1|$2")));
  }

  private List<String> committedOrders() {
    return cluster.database.rows(
        "SELECT id, n FROM orders WHERE id <= " + TOPICS.read(named("orders")).size());
  }

  private void jdbc(
      Database database, String table, String topic, String settings, Supplier<List<String>> rows) {
    Map<String, String> config =
        sink(database.login(), table, topic, "connector.class=JdbcTableSinkConnector", settings);
    connectors.add(
        new UpgradedSink(config, rows, () -> database.rows("SELECT id, n FROM " + table)));
  }

  private void clickHouse(
      String table, String topic, String settings, Supplier<List<String>> rows) {
    ClickHouse server = STACK.clickHouse();
    String own =
        "connector.class=ClickHouseTableSinkConnector;linger.ms=20;hostname=%s;port=%d;username=%s;password=%s;database=%s"
            .formatted(
                server.host(), server.port(), ClickHouse.USER, ClickHouse.PASSWORD, cluster.name);
    String select = "SELECT id, n FROM " + table + (settings.contains("upsert") ? " FINAL" : "");
    connectors.add(
        new UpgradedSink(
            sink(Map.of(), table, topic, own, settings),
            rows,
            () -> server.rows(cluster.name, select)));
  }

  private Map<String, String> sink(
      Map<String, String> login, String table, String topic, String own, String settings) {
    return config(
        login,
        table,
        "auto.create=true;table.name.format=" + table + ";topics=" + named(topic),
        "key.converter=JsonFormatConverter;key.converter.schema=id INT",
        "value.converter=JsonFormatConverter;value.converter.schema=" + COLUMNS,
        own,
        settings,
        sinkSettings);
  }

  /** Each argument may hold several settings, separated by semicolons. */
  private Map<String, String> config(Map<String, String> base, String name, String... settings) {
    Map<String, String> config = new HashMap<>(base);
    config.put("name", named(name));
    return SharedCluster.with(
        config,
        Stream.of(settings)
            .flatMap(several -> Stream.of(several.split(";")))
            .filter(setting -> !setting.isEmpty())
            .toArray(String[]::new));
  }

  private static String registry() {
    return "value.converter.schema.registry.url=" + STACK.registry().url();
  }

  private String sendRow(String topic, int partition, int id, Long n) {
    send(
        topic,
        partition,
        "{\"id\":" + id + "}",
        n == null ? null : "{\"id\":" + id + ",\"n\":" + n + "}");
    return id + "|" + n;
  }

  private void send(String topic, int partition, String key, String value) {
    TOPICS.send(new ProducerRecord<>(named(topic), partition, key, value));
  }

  private String named(String part) {
    return cluster.name + "-" + part;
  }

  private List<String> latestRows() {
    return latest.entrySet().stream().map(row -> row.getKey() + "|" + row.getValue()).toList();
  }
}
