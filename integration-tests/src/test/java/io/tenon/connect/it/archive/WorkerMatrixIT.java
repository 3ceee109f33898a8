package io.tenon.connect.it.archive;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.AllPluginsPipeline;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.Jdk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each archive together with Debezium's plugins, on combinations of Kafka version, JDK, worker
 * mode and plugin discovery. By default only one combination runs, since {@code WorkerVersionsIT}
 * covers distributed workers on Java 17. The profile {@code campaign} runs them all.
 */
class WorkerMatrixIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private record WorkerSetup(String kafka, Jdk jdk, boolean standalone, String discovery) {}

  static List<WorkerSetup> workers() {
    if (!Boolean.getBoolean("campaign.long")) {
      return List.of(new WorkerSetup("3.7.2", Jdk.newest(), true, "service_load"));
    }
    List<WorkerSetup> all = new ArrayList<>();
    for (String kafka : List.of("3.7.2", "3.9.2", Downloads.KAFKA_VERSION)) {
      for (Jdk jdk : Stream.of(Jdk.current(), Jdk.newest()).distinct().toList()) {
        for (String discovery : List.of("service_load", "hybrid_fail")) {
          all.add(new WorkerSetup(kafka, jdk, true, discovery));
          all.add(new WorkerSetup(kafka, jdk, false, discovery));
        }
      }
    }
    return all;
  }

  @ParameterizedTest
  @MethodSource("workers")
  void everyPluginOfTheSuiteIsFoundAndDoesItsJob(WorkerSetup setup, @TempDir Path store) {
    TOPICS.create(cluster.name, 1);
    AllPluginsPipeline pipeline = new AllPluginsPipeline(cluster, store);

    run(setup, PluginArchive.suite(), 15, pipeline.connectors, pipeline::awaitResults);
  }

  @Tag("campaign")
  @ParameterizedTest
  @MethodSource("workers")
  void everyConverterOfTheSlimArchiveIsFoundAndWritesForDebezium(WorkerSetup setup) {
    cluster.database.execute(
        "CREATE TABLE notes (id bigint PRIMARY KEY, note text); INSERT INTO notes VALUES (1, 'a')");
    List<Map<String, String>> sources =
        List.of(
            snapshot("json", "value.converter=JsonFormatConverter"),
            snapshot(
                "avro",
                "value.converter=AvroFormatConverter",
                "value.converter.schema.registry.url=" + STACK.registry().url()));

    run(
        setup,
        PluginArchive.converters(),
        5,
        sources,
        worker -> {
          assertThat(awaitNote("json").key()).containsExactly(0, 0, 0, 0, 0, 0, 0, 1);
          assertThat(awaitNote("json").value())
              .asString(UTF_8)
              .isEqualTo("{\"id\":1,\"note\":\"a\"}");
          assertThat(awaitNote("avro").value()).hasSize(5 + 4).endsWith(2, 2, 2, 'a');
        });
  }

  private void run(
      WorkerSetup setup,
      Path archive,
      int plugins,
      List<Map<String, String>> connectors,
      Consumer<ConnectWorker> check) {
    ConnectWorker worker =
        STACK.startWorker(
            WorkerOptions.quick(
                    cluster.name,
                    List.of(
                        archive, Downloads.debeziumPostgresSource(), Downloads.debeziumJdbcSink()))
                .withKafka(setup.kafka)
                .withJdk(setup.jdk)
                .withStandalone(setup.standalone ? connectors : List.of())
                .withSetting("plugin.discovery", setup.discovery));
    try {
      List<String> classes =
          worker
              .api()
              .call("GET", "/connector-plugins?connectorsOnly=false", null)
              .findValuesAsText("class");
      assertThat(classes)
          .filteredOn(name -> name.startsWith("io.tenon"))
          .hasSize(plugins)
          .doesNotHaveDuplicates();
      for (String alias : List.of("PostgresConnector", "JdbcSinkConnector", "JsonConverter")) {
        assertThat(worker.api().call("GET", "/connector-plugins/" + alias + "/config", null))
            .isNotEmpty();
      }

      if (!setup.standalone) {
        connectors.forEach(config -> worker.api().submit(config.get("name"), config));
      }
      check.accept(worker);
    } finally {
      worker.kill();
    }
  }

  private Map<String, String> snapshot(String format, String... settings) {
    TOPICS.create(notes(format), 1);
    return SharedCluster.with(
        cluster.debezium(
            "notes",
            "name=" + cluster.name + format,
            "topic.prefix=" + cluster.name + format,
            "slot.name=" + cluster.name + format,
            "snapshot.mode=initial_only",
            "transforms=row",
            "transforms.row.type=io.debezium.transforms.ExtractNewRecordState",
            "key.converter=KafkaFormatConverter",
            "key.converter.schema=BIGINT"),
        settings);
  }

  private ConsumerRecord<byte[], byte[]> awaitNote(String format) {
    Await.until("the note", () -> TOPICS.size(notes(format)) > 0);
    return TOPICS.readBytes(notes(format)).get(0);
  }

  private String notes(String format) {
    return cluster.name + format + ".public.notes";
  }
}
