package io.tenon.connect.it;

import static io.tenon.connect.it.Cluster.STACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tenon.connect.localstack.ConnectWorker;
import io.tenon.connect.localstack.Downloads;
import io.tenon.connect.localstack.Jdk;
import io.tenon.connect.localstack.PluginArchive;
import io.tenon.connect.localstack.WorkerOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The suite beside Debezium's plugins, on each kind of worker. {@link WorkerVersionsIT} has the
 * distributed ones of Java 17, and the profile {@code campaign} runs every combination.
 */
class EveryWorkerIT {
  @RegisterExtension final Cluster cluster = new Cluster();

  static Stream<Arguments> workers() {
    if (!Boolean.getBoolean("campaign.long")) {
      return Stream.of(arguments("3.7.2", Jdk.newest(), true, "service_load"));
    }
    List<Arguments> all = new ArrayList<>();
    for (String kafka : List.of("3.7.2", "3.9.2", Downloads.KAFKA_VERSION)) {
      for (Jdk jdk : Stream.of(Jdk.current(), Jdk.newest()).distinct().toList()) {
        for (String discovery : List.of("service_load", "hybrid_fail")) {
          all.addAll(
              List.of(
                  arguments(kafka, jdk, true, discovery), arguments(kafka, jdk, false, discovery)));
        }
      }
    }
    return all.stream();
  }

  @ParameterizedTest(name = "Kafka {0}, {1}, standalone={2}, {3}")
  @MethodSource("workers")
  void everyPluginIsFoundAndDoesItsJob(
      String kafka, Jdk jdk, boolean standalone, String discovery, @TempDir Path store) {
    Cluster.TOPICS.create(cluster.name, 1);
    EveryPlugin pipeline = new EveryPlugin(cluster, store);
    ConnectWorker worker =
        STACK.startWorker(
            WorkerOptions.quick(
                    cluster.name,
                    List.of(
                        PluginArchive.suite(),
                        Downloads.debeziumPostgresSource(),
                        Downloads.debeziumJdbcSink()))
                .withKafka(kafka)
                .withJdk(jdk)
                .withStandalone(standalone ? pipeline.connectors : List.of())
                .withSetting("plugin.discovery", discovery));
    try {
      List<String> classes =
          worker
              .api()
              .call("GET", "/connector-plugins?connectorsOnly=false", null)
              .findValuesAsText("class");
      assertThat(classes)
          .filteredOn(name -> name.startsWith("io.tenon"))
          .hasSize(12)
          .doesNotHaveDuplicates();
      for (String alias : List.of("PostgresConnector", "JdbcSinkConnector", "JsonConverter")) {
        assertThat(worker.api().call("GET", "/connector-plugins/" + alias + "/config", null))
            .isNotEmpty();
      }

      if (!standalone) {
        pipeline.submitTo(worker);
      }
      pipeline.awaitResults(worker);
    } finally {
      worker.kill();
    }
  }
}
