package io.tenon.connect.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.prometheus.jmx.JavaAgent;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.Postgres;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Commands;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The servers that the tests share, and a database and connectors that last for one test. */
final class Cluster implements BeforeEachCallback, AfterEachCallback {
  static final String SINK = "io.tenon.connect.jdbc.JdbcTableSinkConnector";
  static final LocalStack STACK = new LocalStack();
  static final Postgres POSTGRES = STACK.postgres();
  static final Topics TOPICS = STACK.broker().topics();

  /** Where the worker's metrics are, for Prometheus. */
  static final String EXPORTER = Loopback.HOST + ":" + Loopback.freePort();

  private static final WorkerOptions OPTIONS =
      WorkerOptions.quick(
              "shared",
              List.of(
                  PluginArchive.suite(),
                  Downloads.debeziumPostgresSource(),
                  Downloads.fileConnectors()))
          .withJvmOptions(
              List.of(
                  "-Duser.timezone=Pacific/Chatham",
                  "-javaagent:"
                      + Commands.homeOf(JavaAgent.class)
                      + "="
                      + EXPORTER
                      + ":"
                      + Checkout.ROOT.resolve("monitoring/jmx-exporter.yml")));
  static final ConnectWorker WORKER = STACK.startWorker(OPTIONS);

  private static final AtomicInteger TESTS = new AtomicInteger();

  /** Of the test's database, topic and sink connector. */
  final String name = "test" + TESTS.incrementAndGet();

  final Database database = POSTGRES.createDatabase(name);

  @Override
  public void beforeEach(ExtensionContext context) {
    TOPICS.create(deadLetterTopic(), 1);
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    if (context.getExecutionException().isPresent()) {
      Files.writeString(Path.of("target", "failsafe-reports", name + "-worker.log"), WORKER.log());
    }
    POSTGRES.start();
    WORKER.start();
    WORKER
        .api()
        .call("GET", "/connectors", null)
        .forEach(connector -> WORKER.api().delete(connector.asText()));
    database.close();
  }

  /**
   * Upserts plain JSON into {@code t}, with a dead-letter queue, and then each {@code name=value}.
   */
  Map<String, String> sink(String... settings) {
    Map<String, String> config = new HashMap<>(connection(""));
    config.put("name", name);
    config.put("connector.class", SINK);
    config.put("topics", name);
    config.put("consumer.override.isolation.level", "read_committed");
    config.put("table.name.format", "t");
    config.put("insert.mode", "upsert");
    config.putAll(json(false));
    config.put("errors.tolerance", "all");
    config.put("errors.deadletterqueue.topic.name", deadLetterTopic());
    config.put("errors.deadletterqueue.context.headers.enable", "true");
    return with(config, settings);
  }

  /** Adds a lookup of {@code customers} by {@code customer_id} to a connector. */
  Map<String, String> withLookup(Map<String, String> connector, String... settings) {
    return withLookupIn("transforms", connector, settings);
  }

  /** The list is {@code transforms} or {@code stages}. */
  Map<String, String> withLookupIn(String list, Map<String, String> connector, String... settings) {
    String prefix = list + ".join.";
    Map<String, String> config = new HashMap<>(connector);
    config.put(list, "join");
    config.putAll(connection(prefix));
    return with(
        config,
        Stream.concat(
                Stream.of(
                    "type=io.tenon.connect.jdbc.JdbcLookup",
                    "table=customers",
                    "on=customer_id=id"),
                Stream.of(settings))
            .map(setting -> prefix + setting)
            .toArray(String[]::new));
  }

  /** A sink of {@code examples/}, with the test's topic, table and dead-letter queue. */
  Map<String, String> example(String file) throws IOException {
    Map<String, String> config = asWritten(file);
    Map<String, String> local = sink();
    local.keySet().removeIf(option -> option.contains("converter") || option.equals("insert.mode"));
    config.putAll(local);
    return config;
  }

  /** A file of {@code examples/}, led to the test's database and broker. */
  Map<String, String> asWritten(String file) throws IOException {
    Map<String, String> config = new HashMap<>();
    JsonNode example =
        new ObjectMapper()
            .readTree(PluginArchive.checkout().resolve("examples").resolve(file).toFile());
    example
        .get("config")
        .properties()
        .forEach(option -> config.put(option.getKey(), option.getValue().asText()));
    for (String option : List.copyOf(config.keySet())) {
      if (option.endsWith("connection.url")) {
        config.putAll(connection(option.replace("connection.url", "")));
      } else if (option.endsWith("bootstrap.servers")) {
        config.put(option, STACK.broker().address());
      }
    }
    return config;
  }

  /** Leads a sink to a new database of the test's on ClickHouse. */
  Map<String, String> onClickHouse(Map<String, String> sink, String... settings) {
    ClickHouse server = STACK.clickHouse();
    server.start();
    server.rows("default", "CREATE DATABASE " + name);
    sink.keySet().removeIf(option -> option.startsWith("connection."));
    with(
        sink,
        "connector.class=io.tenon.connect.clickhouse.ClickHouseTableSinkConnector",
        "hostname=" + server.host(),
        "port=" + server.port(),
        "username=" + ClickHouse.USER,
        "password=" + ClickHouse.PASSWORD,
        "database=" + name);
    return with(sink, settings);
  }

  /** Copies plain JSON from the test's topic to {@link #output}. */
  Map<String, String> query(String... settings) {
    return with(
        with(
            new HashMap<>(),
            "name=" + name,
            "connector.class=StreamQueryConnector",
            "source.bootstrap.servers=" + STACK.broker().address(),
            "source.topics=" + name,
            "topic=" + output(),
            "key.converter=KafkaFormatConverter",
            "value.converter=JsonFormatConverter"),
        settings);
  }

  String output() {
    return name + "-out";
  }

  /**
   * Makes a table of ten customers, and adds a lookup of it to a connector's {@code transforms} or
   * {@code stages}.
   */
  Map<String, String> withTopicLookupIn(
      String list, Map<String, String> connector, String... settings) {
    String table = name + "-customers";
    TOPICS.createTable(table, 1, Map.of());
    for (int id = 0; id < 10; id++) {
      TOPICS.send(table, Integer.toString(id), "{\"name\":\"c" + id + "\"}");
      TOPICS.flush();
    }
    connector.put(list, "join");
    Stream.concat(
            Stream.of(
                "type=TopicLookup",
                "topic=" + table,
                "bootstrap.servers=" + STACK.broker().address(),
                "on=customer_id=key"),
            Stream.of(settings))
        .forEach(setting -> with(connector, list + ".join." + setting));
    return connector;
  }

  /** Debezium's source of one table of the test's database. */
  Map<String, String> debezium(String table, String... settings) {
    Map<String, String> config =
        with(
            new HashMap<>(),
            "connector.class=io.debezium.connector.postgresql.PostgresConnector",
            "database.hostname=" + POSTGRES.host(),
            "database.port=" + POSTGRES.port(),
            "database.dbname=" + name,
            "database.user=" + Postgres.USER,
            "database.password=" + Postgres.PASSWORD,
            "plugin.name=pgoutput",
            "slot.name=" + name,
            "topic.prefix=" + name,
            "table.include.list=public." + table);
    return with(config, settings);
  }

  static Map<String, String> avro() {
    String converter = "io.tenon.connect.converters.AvroFormatConverter";
    String url = STACK.registry().url();
    return Map.of(
        "key.converter",
        converter,
        "key.converter.schema.registry.url",
        url,
        "value.converter",
        converter,
        "value.converter.schema.registry.url",
        url);
  }

  static Map<String, String> json(boolean schemas) {
    String converter = "org.apache.kafka.connect.json.JsonConverter";
    return Map.of(
        "key.converter",
        converter,
        "key.converter.schemas.enable",
        Boolean.toString(schemas),
        "value.converter",
        converter,
        "value.converter.schemas.enable",
        Boolean.toString(schemas));
  }

  static Map<String, String> with(Map<String, String> config, String... settings) {
    Stream.of(settings)
        .map(setting -> setting.split("=", 2))
        .forEach(parts -> config.put(parts[0], parts[1]));
    return config;
  }

  /** Sends JSON, whose quotes may be single, to the test's topic. */
  void send(int key, String value) {
    TOPICS.send(name, Integer.toString(key), value == null ? null : value.replace('\'', '"'));
  }

  void awaitCommitted(ConnectWorker worker, long records) {
    TOPICS.flush();
    Await.until(
        name + " to commit " + records + " records",
        () -> {
          worker
              .api()
              .call("GET", "/connectors", null)
              .forEach(connector -> worker.api().checkHealthy(connector.asText()));
          return TOPICS.committedBy(name) == records;
        });
  }

  String awaitFailure(ConnectWorker worker) {
    TOPICS.flush();
    Await.until(name + " to fail", () -> worker.api().failure(name).isPresent());
    return worker.api().failure(name).orElseThrow();
  }

  void restart(ConnectWorker worker) {
    worker.api().restartTasks(name);
    Await.until(name + " to run again", () -> worker.api().failure(name).isEmpty());
  }

  /** Stops the test's connector for the work, and resumes it. */
  void whileStopped(Runnable work) {
    WORKER.api().call("PUT", "/connectors/" + name + "/stop", null);
    Await.until("the tasks to stop", () -> WORKER.api().taskStates(name).isEmpty());
    work.run();
    WORKER.api().call("PUT", "/connectors/" + name + "/resume", null);
  }

  /** How often the test's sink has joined its consumer group. */
  long groupJoins() {
    return WORKER
        .log()
        .lines()
        .filter(
            line ->
                line.contains("Successfully joined group")
                    && line.contains("connect-" + name + "]"))
        .count();
  }

  String offsetsPath() {
    return "/connectors/" + name + "/offsets";
  }

  void alterOffset(long offset) {
    Map<String, Object> partition = Map.of("kafka_topic", name, "kafka_partition", 0);
    WORKER
        .api()
        .call(
            "PATCH",
            offsetsPath(),
            Map.of(
                "offsets",
                List.of(Map.of("partition", partition, "offset", Map.of("kafka_offset", offset)))));
  }

  List<ConsumerRecord<String, String>> deadLetters() {
    return TOPICS.read(deadLetterTopic());
  }

  static String header(ConsumerRecord<?, ?> deadLetter, String name) {
    return new String(deadLetter.headers().lastHeader("__connect.errors." + name).value(), UTF_8);
  }

  String deadLetterTopic() {
    return name + "-dead";
  }

  private Map<String, String> connection(String prefix) {
    return Map.of(
        prefix + "connection.url", database.url(),
        prefix + "connection.user", Postgres.USER,
        prefix + "connection.password", Postgres.PASSWORD);
  }
}
