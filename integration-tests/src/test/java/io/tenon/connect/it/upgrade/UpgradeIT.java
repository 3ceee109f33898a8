package io.tenon.connect.it.upgrade;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SinkUnderTest;
import io.tenon.connect.localstack.database.MySql;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.EarlierRelease;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.ServerProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/**
 * Each connector runs on an earlier release, whose worker is then killed. A worker with this
 * checkout's archive takes its place, finds the same configurations, and must resume each connector
 * where it stopped.
 */
class UpgradeIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private final List<ConnectWorker> workers = new ArrayList<>();
  private final List<ServerProcess> databases = new ArrayList<>();

  @AfterEach
  void stopServersAndKeepLogs() throws IOException {
    workers.forEach(ServerProcess::kill);
    databases.forEach(ServerProcess::kill);
    for (ConnectWorker worker : workers) {
      String file = cluster.name + "-upgrade-" + workers.indexOf(worker) + ".log";
      Files.writeString(Path.of("target", "failsafe-reports", file), worker.log());
    }
  }

  @ParameterizedTest(name = "from {0}")
  @CsvFileSource(resources = "/releases.csv")
  void everyConnectorResumesWithNoLossOrDuplicate(
      String version, String commit, String sinkSettings) {
    Path released = new EarlierRelease(version, commit).suite();
    MySql mariaDb = STACK.startMariaDb();
    databases.add(mariaDb);
    UpgradeScenario scenario =
        new UpgradeScenario(cluster, mariaDb.createDatabase("shop"), sinkSettings);
    // This worker commits offsets, and ends a source's transaction, only when a task stops.
    // It runs Kafka 3.7, because Kafka 4's producer can commit that transaction without its
    // offsets, which would repeat records whichever archive came next.
    ConnectWorker old =
        start(
            options(released)
                .withKafka("3.7.2")
                .withSetting("offset.flush.interval.ms", "3600000"));
    scenario.connectors.forEach(each -> old.api().submit(each.name(), each.config()));

    scenario.write(1);
    for (UpgradedConnector each : scenario.connectors) {
      // The order matters: a source's records become visible to its sink only when the source stops
      // and commits.
      await(old, List.of(each), UpgradedConnector::hasWritten);
      old.api().restartTasks(each.name());
    }
    awaitCommittedAndCompare(old, scenario);

    scenario.write(2);
    await(old, scenario.connectors, UpgradedConnector::hasWritten);
    old.kill();
    assertThat(scenario.connectors)
        .filteredOn(UpgradedConnector::isCommitted)
        .as("those that are not ahead of their offsets in Kafka")
        .allMatch(each -> each.name().contains(UpgradeScenario.IDLE));

    scenario.write(3);
    ConnectWorker upgraded = start(options(PluginArchive.suite()));
    awaitCommittedAndCompare(upgraded, scenario);
    scenario.write(4);
    awaitCommittedAndCompare(upgraded, scenario);

    assertThat(upgraded.log()).contains("Resuming topic").doesNotContain("Loading topic");
    for (String topic : scenario.registeredTopics()) {
      assertThat(
              TOPICS.readBytes(topic).stream()
                  .map(record -> ByteBuffer.wrap(record.value()).getInt(1))
                  .distinct())
          .as("the ids of the schemas in %s", topic)
          .hasSize(1);
    }
  }

  /** In a rolling upgrade, a task can go back to a worker that has not been upgraded yet. */
  @Tag("campaign")
  @ParameterizedTest(name = "from {0}")
  @CsvFileSource(resources = "/releases.csv")
  void upsertsIntoClickHouseWinOnWhicheverReleaseWritesThem(String version, String commit) {
    Path released = new EarlierRelease(version, commit).suite();
    TOPICS.create(cluster.name, 1);
    SinkUnderTest sink = new SinkUnderTest(cluster, SinkUnderTest.DatabaseKind.CLICKHOUSE, true);
    int round = 0;
    for (Path archive : List.of(released, PluginArchive.suite(), released, PluginArchive.suite())) {
      ConnectWorker worker = start(options(archive));
      if (round++ == 0) {
        worker.api().submit(cluster.name, sink.config);
      }
      cluster.send(1, "{'v':'round " + round + "'}");
      cluster.awaitCommitted(worker, round);
      assertThat(sink.rows()).containsExactly("1|round " + round);
      worker.stop();
    }
  }

  private WorkerOptions options(Path archive) {
    return WorkerOptions.quick(cluster.name + "-upgrade", List.of(archive))
        .withSetting("exactly.once.source.support", "enabled");
  }

  private ConnectWorker start(WorkerOptions options) {
    ConnectWorker worker = STACK.startWorker(options);
    workers.add(worker);
    return worker;
  }

  private static void await(
      ConnectWorker worker, List<UpgradedConnector> connectors, Predicate<UpgradedConnector> done) {
    for (UpgradedConnector each : connectors) {
      Await.until(
          each.name() + " to be done",
          () -> {
            worker.api().checkHealthy(each.name());
            return done.test(each);
          });
    }
  }

  private static void awaitCommittedAndCompare(ConnectWorker worker, UpgradeScenario scenario) {
    await(worker, scenario.connectors, UpgradedConnector::isCommitted);
    assertSoftly(
        softly ->
            scenario.connectors.forEach(
                each ->
                    softly
                        .assertThat(each.rows())
                        .as(each.name())
                        .containsExactlyInAnyOrderElementsOf(each.expected().get())));
  }
}
