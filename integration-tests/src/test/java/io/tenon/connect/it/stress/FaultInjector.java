package io.tenon.connect.it.stress;

import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.FaultProxy;
import io.tenon.connect.localstack.process.ServerProcess;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Injects faults into the servers, the network and the flows of a campaign. */
final class FaultInjector {
  /** Campaigns share their servers, so the databases are numbered across them. */
  private static final AtomicInteger READ_ONLY_PERIODS = new AtomicInteger();

  /**
   * Longer than the session timeouts of the workers and their consumers, and than the query
   * timeout.
   */
  private static final Duration FREEZE = Duration.ofSeconds(9);

  private final CampaignServers servers;
  private final WorkerCluster workers;
  private final List<Flow> flows;
  private final Random random;
  private int changes;

  FaultInjector(CampaignServers servers, WorkerCluster workers, List<Flow> flows, Random random) {
    this.servers = servers;
    this.workers = workers;
    this.flows = flows;
    this.random = random;
  }

  void inject(Fault fault) {
    Runnable injection =
        switch (fault) {
          case WORKER_KILLED -> () -> restart(any(workers.all), ServerProcess::kill);
          case WORKER_FROZEN -> this::freeze;
          case WORKER_LEAVES -> () -> restart(any(workers.all), ServerProcess::stop);
          case RECONFIGURED ->
              () ->
                  flows.stream()
                      .filter(flow -> random.nextBoolean())
                      .forEach(flow -> workers.submit(flow, 2 + random.nextInt(3)));
          case BROKER_RESTARTED -> () -> restart(servers.broker, killOrStop());
          case DATABASE_RESTARTED -> () -> restart(any(servers.databases()), killOrStop());
          case REGISTRY_RESTARTED ->
              () -> withNewSchemas(servers.registry::kill, servers.registry::start);
          case ALL_WORKERS_KILLED_IN_AN_OUTAGE -> this::killAllInAnOutage;
          case CONNECTIONS_CUT ->
              () -> injectNetworkFault(() -> servers.proxies().forEach(FaultProxy::cut));
          case CONNECTIONS_SILENT ->
              () -> injectNetworkFault(() -> servers.proxies().forEach(FaultProxy::silence));
          case NEW_CONNECTIONS_SILENT -> this::silenceNewConnections;
          case REPLIES_LOST -> () -> injectNetworkFault(this::loseReplies);
          case TABLES_ALTERED -> this::alter;
          case BAD_RECORDS ->
              () ->
                  flowsOf(TopicFlow.class)
                      .forEach(flow -> flow.makeNextBad(1 + random.nextInt(40)));
          case TRANSACTIONS_ABORTED ->
              () -> flowsOf(SinkFlow.class).forEach(flow -> flow.abortTransaction(random));
          case PARTITIONS_ADDED -> this::addPartitions;
          case TOPIC_RECREATED -> this::recreateTopics;
          case DATABASE_READ_ONLY -> this::makeReadOnly;
        };
    injection.run();
  }

  private void restart(ServerProcess server, Consumer<ServerProcess> end) {
    end.accept(server);
    Await.pause(Duration.ofMillis(random.nextInt(1500)));
    server.start();
  }

  private void freeze() {
    List<Flow> unfenced = flows.stream().filter(Flow::isUnfenced).toList();
    unfenced.forEach(flow -> workers.api().call("PUT", "/connectors/" + flow.name + "/stop", null));
    Await.until(
        "the unfenced tasks to stop",
        () -> unfenced.stream().allMatch(flow -> workers.api().taskStates(flow.name).isEmpty()));
    any(workers.all).whileFrozen(() -> Await.pause(FREEZE));
    unfenced.forEach(
        flow -> workers.api().call("PUT", "/connectors/" + flow.name + "/resume", null));
  }

  private void killAllInAnOutage() {
    servers.databases().forEach(ServerProcess::kill);
    Await.pause(Duration.ofSeconds(2));
    workers.all.forEach(ServerProcess::kill);
    Stream.concat(servers.databases().stream(), workers.all.stream()).toList().parallelStream()
        .forEach(ServerProcess::start);
  }

  private void silenceNewConnections() {
    servers.toPostgres.silenceAt(any(List.of("tenon-connect", "SELECT pg_backend_pid()")));
    servers.toMariaDb.silenceAt(any(List.of("tenon-connect", "lock_wait_timeout")));
    servers.toPostgres.cut();
    servers.toMariaDb.cut();
  }

  private void loseReplies() {
    servers.toPostgres.loseReplyTo("COMMIT\0");
    // The driver prepares COMMIT once for each connection, so only a new connection sends its text.
    servers.toPostgres.cut();
    servers.toMariaDb.loseReplyTo("COMMIT");
    servers.toClickHouse.loseReplyTo(
        random.nextInt(4) == 0 ? "INSERT" : "FORMAT%20RowBinaryWithNamesAndTypes");
    servers.toRegistry.loseReplyTo("GET");
  }

  private void addPartitions() {
    int count = 1 + random.nextInt(4);
    flowsOf(SinkFlow.class).parallel().forEach(flow -> flow.addPartitions(count));
  }

  private void recreateTopics() {
    int count = 2 + random.nextInt(4);
    flowsOf(SinkFlow.class)
        .forEach(
            flow ->
                flow.recreateTopic(
                    () -> workers.await(CampaignRun.PROGRESS_TIMEOUT, flow::isDone), count));
  }

  private void makeReadOnly() {
    try (Database server =
        servers.mariaDb.createDatabase("read_only_" + READ_ONLY_PERIODS.incrementAndGet())) {
      server.execute("SET GLOBAL read_only = ON");
      Await.pause(Duration.ofMillis(500 + random.nextInt(3000)));
      server.execute("SET GLOBAL read_only = OFF");
    }
  }

  private void alter() {
    changes++;
    flows.forEach(flow -> flow.alter(changes));
  }

  private void injectNetworkFault(Runnable fault) {
    withNewSchemas(fault, () -> {});
  }

  /**
   * Switches the Avro flows to new schemas between the two actions. Otherwise the fault would not
   * reach the converters, which ask the registry only for schemas that they have not cached.
   */
  private void withNewSchemas(Runnable before, Runnable after) {
    List<Runnable> switches = flowsOf(AvroInsertFlow.class).map(AvroInsertFlow::evolve).toList();
    before.run();
    switches.forEach(Runnable::run);
    after.run();
  }

  private Consumer<ServerProcess> killOrStop() {
    return random.nextBoolean() ? ServerProcess::kill : ServerProcess::stop;
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private <F extends Flow> Stream<F> flowsOf(Class<F> kind) {
    return flows.stream().filter(kind::isInstance).map(kind::cast);
  }
}
