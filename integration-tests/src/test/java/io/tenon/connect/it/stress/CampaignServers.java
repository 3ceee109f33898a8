package io.tenon.connect.it.stress;

import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.database.DatabaseServer;
import io.tenon.connect.localstack.database.MySql;
import io.tenon.connect.localstack.database.Postgres;
import io.tenon.connect.localstack.kafka.KafkaBroker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.SchemaRegistry;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Certificate;
import io.tenon.connect.localstack.process.FaultProxy;
import io.tenon.connect.localstack.process.ServerProcess;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.source.SourceConnector;

/** The servers of a campaign. Connectors reach the databases and the registry through proxies. */
final class CampaignServers implements AutoCloseable {
  static final String REGISTRY_PASSWORD = "registry-secret";
  static final List<String> SECRETS =
      List.of(
          DatabaseServer.PASSWORD,
          ClickHouse.PASSWORD,
          KafkaBroker.PASSWORD,
          Certificate.PASSWORD,
          REGISTRY_PASSWORD);

  /**
   * Kafka 4.3 and 4.4 treat a partition that has no leader as deleted, and skip its transaction
   * markers. Restarting the only broker of those versions can therefore leave a transaction open
   * forever.
   */
  private static final String RESTARTABLE_BROKER = "4.2.2";

  static final boolean LONG = Boolean.getBoolean("campaign.long");

  /** Only the long campaign restarts the broker. */
  final LocalStack stack = LONG ? new LocalStack(RESTARTABLE_BROKER) : new LocalStack();

  final KafkaBroker broker = stack.broker();
  final Topics topics = broker.topics();
  final Postgres postgres = stack.postgres();
  final MySql mariaDb = stack.startMariaDb();
  final ClickHouse clickHouse = stack.clickHouse();
  final SchemaRegistry registry = stack.registry();
  final FaultProxy toPostgres = new FaultProxy(postgres.port());
  final FaultProxy toMariaDb = new FaultProxy(mariaDb.port());
  final FaultProxy toClickHouse = new FaultProxy(clickHouse.port());
  final FaultProxy toRegistry = new FaultProxy(registry.port());
  private final List<Path> plugins = plugins();

  List<ServerProcess> databases() {
    return List.of(postgres, mariaDb, clickHouse);
  }

  List<FaultProxy> proxies() {
    return List.of(toPostgres, toMariaDb, toClickHouse, toRegistry);
  }

  /**
   * After a broker restarts, a group can wait for its whole rebalance timeout. The timeouts of the
   * workers' group and then the consumers' group are shortened, so that together they fit in {@link
   * CampaignRun#PROGRESS_TIMEOUT}.
   */
  WorkerCluster startWorkers(String group, int count, Guarantee guarantee) {
    WorkerOptions options =
        WorkerOptions.quick(group, plugins)
            .withSetting("rebalance.timeout.ms", "30000")
            .withSetting("consumer.max.poll.interval.ms", "60000")
            .withSetting(
                "exactly.once.source.support", guarantee.isExact() ? "enabled" : "disabled");
    return new WorkerCluster(
        IntStream.range(0, count).parallel().mapToObj(i -> stack.startWorker(options)).toList());
  }

  /** Creates a database for one flow. */
  FlowDatabase onPostgres(String name) {
    return FlowDatabase.of(postgres.createDatabase(name), toPostgres);
  }

  FlowDatabase onMariaDb(String name) {
    return FlowDatabase.of(mariaDb.createDatabase(name), toMariaDb);
  }

  FlowDatabase onClickHouse(String name) {
    clickHouse.rows("default", "CREATE DATABASE " + name);
    return FlowDatabase.of(clickHouse, name, toClickHouse);
  }

  @Override
  public void close() {
    try (stack) {
      proxies().forEach(FaultProxy::close);
      topics.close();
      WorkerDiagnostics.keepLog(broker);
    }
  }

  /** The broken sink wraps Tenon's, so it must be among the suite's jars. */
  private List<Path> plugins() {
    Path archive = PluginArchive.suite();
    Path suite =
        stack.unpack(archive).resolve(archive.getFileName().toString().replace(".zip", ""));
    Path broken =
        stack.plugin(
            SinkConnector.class, EarlyCommitSink.class, EarlyCommitSink.EarlyCommitTask.class);
    Unchecked.call(() -> Files.copy(broken.resolve("plugin.jar"), suite.resolve("lib/eager.jar")));
    return List.of(suite, stack.plugin(SourceConnector.class, WorkerProbe.class));
  }
}
