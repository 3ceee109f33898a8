package io.tenon.connect.it.worker;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.AllPluginsPipeline;
import io.tenon.connect.it.fixture.Replays;
import io.tenon.connect.it.fixture.ScriptUnderTest;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SinkUnderTest;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.Postgres;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.KafkaBroker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.RegistryGateway;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Downloads;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pins the behaviour of Connect that the plugins rely on, on each supported Kafka version. */
@ParameterizedClass
@MethodSource("versions")
class WorkerVersionsIT {
  /** The lookup's database, which can be stopped while the sinks' database keeps running. */
  private static final Postgres LOOKED_UP = STACK.startPostgres();

  private static final Path PROBE = STACK.plugin(Transformation.class, MetricsProbe.class);

  private static ConnectWorker worker;

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @Parameter private String version;

  /** The profile {@code campaign} adds a version between the oldest and the newest. */
  static List<String> versions() {
    return Boolean.getBoolean("campaign.long")
        ? List.of("3.7.2", "3.9.2", Downloads.KAFKA_VERSION)
        : List.of("3.7.2", Downloads.KAFKA_VERSION);
  }

  /**
   * Offsets are committed rarely here, so on an idle topic only the poll timeout that the sink
   * requests gets dead letters and failures reported.
   */
  @BeforeParameterizedClassInvocation
  static void startWorker(String version) {
    worker =
        STACK.startWorker(
            WorkerOptions.quick("v" + version, List.of(PluginArchive.suite(), PROBE))
                .withKafka(version)
                .withSetting("plugin.discovery", "hybrid_fail")
                .withSetting("offset.flush.interval.ms", "600000"));
  }

  @AfterParameterizedClassInvocation
  static void killWorker() {
    worker.kill();
  }

  @BeforeEach
  void createTopicAndTables() {
    TOPICS.create(cluster.name, 1);
    cluster.database.execute(
        "CREATE TABLE t (id int PRIMARY KEY, customer_id int, name text, v text CHECK (v <>"
            + " 'bad'));CREATE TABLE customers AS SELECT 7 AS id, 'Acme' AS name");
  }

  @AfterEach
  void deleteConnectors() {
    worker
        .api()
        .call("GET", "/connectors", null)
        .forEach(connector -> worker.api().delete(connector.asText()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"transforms", "stages"})
  void badRecordsAreDeadLetteredAloneAndAsTheyCame(String list) {
    worker.api().submit(cluster.name, cluster.withLookupIn(list, cluster.sink()));

    cluster.send(1, "{'customer_id':7}");
    cluster.send(2, "{ 'customer_id':'seven'}");
    cluster.send(3, "{ 'customer_id': 7,  'v': 'bad' }");
    cluster.send(4, "{'customer_id':7}");
    Await.until(
        "two dead letters", () -> cluster.deadLetters().size() == 2 && rows("t").size() == 2);

    assertThat(cluster.deadLetters())
        .extracting(
            record ->
                SharedCluster.header(record, "offset") + " " + record.key() + " " + record.value())
        .containsExactly(
            "1 2 { \"customer_id\":\"seven\"}", "2 3 { \"customer_id\": 7,  \"v\": \"bad\" }");
    assertThat(SharedCluster.header(cluster.deadLetters().get(1), "exception.message"))
        .contains(cluster.name + "-0@2", "t_v_check");
    assertThat(rows("t")).containsExactly("1|Acme", "4|Acme");
    worker.api().delete(cluster.name);
    Await.until("the last commit", () -> TOPICS.committedBy(cluster.name) == 4);
  }

  /** A replay finds the worker's converters, transforms and settings in private fields. */
  @Test
  void deadLettersGetTheirPositionsUnaskedAndAreReplayed() {
    Map<String, String> first = cluster.withLookup(cluster.sink());
    first.remove("errors.deadletterqueue.context.headers.enable");
    worker.api().submit(cluster.name, first);
    cluster.send(1, "{'customer_id':7,'v':'bad'}");
    cluster.send(2, "not JSON");
    cluster.awaitCommitted(worker, 2);
    cluster.database.execute("ALTER TABLE t DROP CONSTRAINT t_v_check");

    Replays.run(worker, Replays.of(first, cluster.name + "-replay"));

    assertThat(rows("t")).containsExactly("1|Acme");
    assertThat(cluster.deadLetters())
        .extracting(letter -> SharedCluster.header(letter, "offset"))
        .containsExactlyInAnyOrder("0", "1");
  }

  /** The sink finds the worker's own converter in a private field. */
  @Test
  void nullStaysNullThoughKafkasConverterWouldReadItsDefault() {
    Map<String, String> sink = cluster.sink("pk.mode=record_value");
    sink.keySet().removeIf(option -> option.startsWith("value.converter"));
    worker.api().submit(cluster.name, sink);

    cluster.send(
        1,
        "{'schema':{'type':'struct','fields':[{'field':'id','type':'int32'},{'field':'name','type':'string','optional':true,'default':'active'}]},"
            + "'payload':{'id':1,'name':null}}");

    Await.until("the row", () -> rows("t").size() == 1);
    assertThat(rows("t")).containsExactly("1|null");
  }

  /** A transform learns that its sink upserts from the thread that has started the task. */
  @Test
  void transformDeletesARowThatStopsMatching() {
    worker
        .api()
        .submit(
            cluster.name, cluster.withLookupIn("transforms", cluster.sink(), "join.type=inner"));
    cluster.send(1, "{'customer_id':7}");
    cluster.send(1, "{'customer_id':8}");
    cluster.send(2, "{'customer_id':7}");

    Await.until("only the last row", () -> rows("t").equals(List.of("2|Acme")));
  }

  /** The sink detects both through private fields of the worker. */
  @Test
  void recreatedTopicAndFailedDeadLetterAreDetected() {
    worker
        .api()
        .submit(
            cluster.name,
            cluster.sink(
                "consumer.override.allow.auto.create.topics=false",
                "producer.override.max.request.size=20000"));
    cluster.send(1, "{'name':'old'}");
    Await.until("the first row", () -> rows("t").size() == 1);

    SinkUnderTest.whilePaused(
        worker,
        cluster.name,
        () -> {
          TOPICS.recreate(cluster.name, 1);
          cluster.send(2, "{'name':'new'}");
          cluster.send(3, "{'name':'new'}");
        });
    Await.until("the new topic's rows", () -> rows("t").size() == 3);
    cluster.send(4, "{'v':'bad','name':'" + "x".repeat(30_000) + "'}");

    assertThat(cluster.awaitFailure(worker)).contains("-0@2: the bad record did not reach");
    assertThat(TOPICS.committedBy(cluster.name)).isEqualTo(2);
  }

  /**
   * The sinks with a short {@code retry.timeout.ms} fail only after the connection pool's own
   * timeout. The other sinks have therefore retried past that timeout too.
   */
  @Test
  void stoppedDatabaseCostsNoRecordWhetherItIsWaitedForOrNot() {
    List<String> retrying = new ArrayList<>();
    List<String> failingFast = new ArrayList<>();
    try (Database customers = LOOKED_UP.createDatabase(cluster.name)) {
      customers.execute("CREATE TABLE customers AS SELECT 7 AS id, 'Acme' AS name");
      for (String list : List.of("transforms", "stages")) {
        retrying.add(joinTo(customers, list, "all", 120_000));
        failingFast.add(joinTo(customers, list, "all", 500));
      }
      failingFast.add(joinTo(customers, "transforms", "none", 500));
    }
    List<String> all = Stream.concat(retrying.stream(), failingFast.stream()).toList();
    cluster.send(1, "{'customer_id':7}");
    Await.until("the first rows", () -> all.stream().allMatch(name -> rows(name).size() == 1));

    LOOKED_UP.stop();
    cluster.send(2, "{'customer_id':7}");
    cluster.send(3, "{'customer_id':7}");
    Await.until(
        "the sinks with a short timeout to fail",
        () -> failingFast.stream().allMatch(name -> worker.api().failure(name).isPresent()));
    Await.until(
        "the pool's timeout", () -> worker.log().contains("ms left to wait: cannot connect"));

    assertThat(all).allMatch(name -> TOPICS.committedBy(name) <= 1 && rows(name).size() == 1);
    assertThat(failingFast)
        .allMatch(name -> worker.api().failure(name).orElseThrow().contains("retry.timeout.ms"));
    LOOKED_UP.start();
    failingFast.forEach(worker.api()::restartTasks);
    Await.until("all rows", () -> all.stream().allMatch(name -> rows(name).size() == 3));
    assertThat(all).allMatch(name -> rows(name).equals(List.of("1|Acme", "2|Acme", "3|Acme")));
    assertThat(cluster.deadLetters()).isEmpty();
  }

  /**
   * The worker applies no poll timeout that a task requests in {@code open}, or before a resume.
   */
  @Test
  void taskThatPausedItsPartitionsGoesOnBeforeTheNextOffsetCommit() {
    try (Database target = LOOKED_UP.createDatabase(cluster.name)) {
      target.execute("CREATE TABLE t (id int PRIMARY KEY, name text)");
      worker.api().submit(cluster.name, cluster.sink("connection.url=" + target.url()));
    }
    String started = cluster.name + "-0} Sink task finished initialization";
    Await.until("the first start", () -> worker.log().contains(started));
    LOOKED_UP.stop();
    int logged = worker.log().length();
    worker.api().restartTasks(cluster.name);
    // The first task may meet the outage too, and the second must have opened its partition.
    Await.until(
        "the outage",
        () -> {
          String log = worker.log();
          int restart = log.indexOf(started, logged);
          return restart >= 0 && log.indexOf("ms left to wait", restart) >= 0;
        });
    SinkUnderTest.whilePaused(worker, cluster.name, () -> cluster.send(1, "{'name':'x'}"));

    LOOKED_UP.start();

    try (Database target = LOOKED_UP.database(cluster.name)) {
      try {
        Await.until("the row", () -> target.rows("SELECT id FROM t").size() == 1);
      } catch (IllegalStateException e) {
        throw new AssertionError(
            "The worker's log since the restart:\n" + worker.log().substring(logged), e);
      }
    }
  }

  /** The script's own clients work with this worker's login modules and compression libraries. */
  @ParameterizedTest
  @CsvSource({"PLAIN, zstd", "SCRAM-SHA-256, lz4", "OAUTHBEARER, snappy"})
  void scriptRunsOverSaslAndTls(String mechanism, String compression) {
    ScriptUnderTest script = new ScriptUnderTest(cluster, worker);
    Map<String, String> config =
        script.config(
            """
            CREATE STREAM $in (k STRING) WITH (VALUE_FORMAT='JSON', PARTITIONS=1);
            INSERT INTO $in VALUES ('a'), ('a');
            CREATE TABLE $out AS SELECT k, COUNT(*) AS n FROM $in GROUP BY k;
            """,
            "bootstrap.servers=" + STACK.broker().saslAddress(),
            "kafka.compression.type=" + compression);
    STACK.broker().loginBy(mechanism).forEach((name, value) -> config.put("kafka." + name, value));

    worker.api().submit(cluster.name, config);

    script.awaitTable("$out", "a {'n':2}");
    assertThat(worker.log()).doesNotContain(KafkaBroker.PASSWORD);
  }

  @Test
  void outageOfARegistryLosesNothing() {
    int id = STACK.registry().register(cluster.name + "-value", "\"string\"");
    try (RegistryGateway gateway = new RegistryGateway(STACK.registry())) {
      gateway.stopListening();
      worker
          .api()
          .submit(
              cluster.name,
              cluster.sink(
                  "key.converter=KafkaFormatConverter",
                  "value.converter=AvroFormatConverter",
                  "value.converter.schema=name STRING",
                  "value.converter.wrap.single.value=false",
                  "value.converter.schema.registry.url=" + gateway.url(),
                  "value.converter.retry.timeout.ms=300",
                  // Any TLS option brings in the worker's own classes for key stores.
                  "value.converter.schema.registry.ssl.protocol=TLSv1.3"));
      TOPICS.sendBytes(
          new ProducerRecord<>(
              cluster.name,
              "1".getBytes(UTF_8),
              HexFormat.of().parseHex("00" + HexFormat.of().toHexDigits(id) + "0278")));
      assertThat(cluster.awaitFailure(worker)).contains(gateway.url(), "retry.timeout.ms");
      assertThat(TOPICS.committedBy(cluster.name)).isZero();

      gateway.listen();
      cluster.restart(worker);

      Await.until("the row", () -> !rows("t").isEmpty());
      assertThat(rows("t")).containsExactly("1|x");
      assertThat(cluster.deadLetters()).isEmpty();
    }
  }

  @Test
  void otherPluginsAreStagesTooAndMetricsArePublished(@TempDir Path folder) {
    Path metrics = folder.resolve("metrics");
    worker
        .api()
        .submit(
            cluster.name,
            SharedCluster.with(
                cluster.withLookupIn(
                    "stages", cluster.sink(), "type=JdbcLookup", "predicate=gone", "negate=true"),
                "stages=probe, live, join",
                "predicates=gone",
                "predicates.gone.type=org.apache.kafka.connect.transforms.predicates.RecordIsTombstone",
                "stages.live.type=org.apache.kafka.connect.transforms.Filter",
                "stages.live.predicate=gone",
                "stages.probe.type=" + MetricsProbe.class.getName(),
                "stages.probe.file=" + metrics));

    cluster.send(1, "{'customer_id':7}");
    Await.until("the first row", () -> rows("t").size() == 1);
    cluster.send(1, null);
    cluster.send(2, "{'customer_id':8}");
    Await.until("the second row", () -> rows("t").size() == 2);

    assertThat(rows("t")).containsExactly("1|Acme", "2|null");
    String task = "connector=" + cluster.name;
    assertThat(metrics)
        .content()
        .contains(
            "io.tenon.connect:" + task + ",task=0,type=sink rows-written=1",
            "table=customers,type=lookup missCount=1");
    assertThat(metrics)
        .content()
        .matches(
            text ->
                text.contains(
                        "kafka.connect:" + task + ",stage=join,task=0,type=plugins missCount=1")
                    == version.startsWith("4."));
    assertThat(metrics)
        .content()
        .matches(
            text ->
                text.contains("kafka.connect:" + task + ",task=0,type=plugins rows-written=1")
                    == version.startsWith("4."));
  }

  @Test
  void everyPluginDoesItsJob(@TempDir Path store) {
    AllPluginsPipeline pipeline = new AllPluginsPipeline(cluster, store);
    pipeline.submitTo(worker);
    pipeline.awaitResults(worker);
  }

  /** Starts a sink into a table of its own name, and returns that name. */
  private String joinTo(Database customers, String list, String tolerance, int retryMs) {
    String name = String.join("_", cluster.name, list, tolerance, Integer.toString(retryMs));
    cluster.database.execute("CREATE TABLE " + name + " (LIKE t INCLUDING ALL)");
    Map<String, String> sink =
        cluster.sink("name=" + name, "table.name.format=" + name, "errors.tolerance=" + tolerance);
    worker
        .api()
        .submit(
            name,
            cluster.withLookupIn(
                list, sink, "connection.url=" + customers.url(), "retry.timeout.ms=" + retryMs));
    return name;
  }

  private List<String> rows(String table) {
    return cluster.database.rows("SELECT id, name FROM " + table + " ORDER BY id");
  }
}
