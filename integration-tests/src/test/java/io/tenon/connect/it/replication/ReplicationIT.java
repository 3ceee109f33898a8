package io.tenon.connect.it.replication;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.DatabaseServer;
import io.tenon.connect.localstack.database.MySql;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * One connector for each target keeps a whole database equal to its source, through random
 * transactions, migrations and crashes. {@code -Dcampaign.seed=N} gives other histories.
 */
class ReplicationIT {
  private static final long SEED = Long.getLong("campaign.seed");
  private static final boolean LONG = Boolean.getBoolean("campaign.long");
  private static final int KILLS = LONG ? 5 : 2;

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private final List<ServerProcess> servers = new ArrayList<>();

  static LongStream seeds() {
    return LongStream.range(SEED, SEED + (LONG ? 4 : 1));
  }

  @AfterEach
  void stopServers() {
    servers.forEach(ServerProcess::kill);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void fromPostgres(long seed) throws IOException {
    Map<String, String> debezium = cluster.debezium(".*");
    String topicPrefix = cluster.name + ".public.";
    List<Replica> replicas =
        List.of(
            Replica.inPostgres(cluster.name),
            Replica.inMySql(cluster.name, own(STACK.startMariaDb())),
            Replica.inClickHouse(cluster, topicPrefix));

    try (RandomShop shop = new RandomShop(cluster.database, true, seed)) {
      verify(shop, debezium, Downloads.debeziumPostgresSource(), topicPrefix, replicas, seed);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Tag("campaign")
  @Tag("installed-servers")
  void fromMySql(long seed) throws IOException {
    fromMySql(seed, true);
  }

  /** As all versions before 9.6. Only a target with the source's foreign keys can follow it. */
  @ParameterizedTest
  @MethodSource("seeds")
  @Tag("campaign")
  @Tag("installed-servers")
  void fromMySqlThatLogsNoCascades(long seed) throws IOException {
    fromMySql(seed, false);
  }

  private void fromMySql(long seed, boolean logsCascades) throws IOException {
    MySql server =
        own(
            STACK.startMySql(
                "--log-bin=binlog",
                "--server-id=1",
                "--innodb-native-foreign-keys=" + (logsCascades ? "OFF" : "ON")));
    Map<String, String> debezium =
        SharedCluster.with(
            new HashMap<>(),
            "connector.class=io.debezium.connector.mysql.MySqlConnector",
            "database.hostname=" + server.host(),
            "database.port=" + server.port(),
            "database.user=owner",
            "database.password=" + DatabaseServer.PASSWORD,
            "database.server.id=99",
            "database.connectionTimeZone=UTC",
            "database.include.list=shop",
            "topic.prefix=" + cluster.name,
            "schema.history.internal.kafka.bootstrap.servers=" + STACK.broker().address(),
            "schema.history.internal.kafka.topic=" + cluster.name + "-history");
    String topicPrefix = cluster.name + ".shop.";
    List<Replica> replicas = new ArrayList<>();
    replicas.add(Replica.inPostgres(cluster.name));
    replicas.add(Replica.inMySql(cluster.name, server));
    if (logsCascades) {
      replicas.add(Replica.inClickHouse(cluster, topicPrefix));
    }

    try (Database source = server.createDatabase("shop");
        RandomShop shop = new RandomShop(source, false, seed)) {
      verify(shop, debezium, Downloads.debeziumMySqlSource(), topicPrefix, replicas, seed);
    }
  }

  private void verify(
      RandomShop shop,
      Map<String, String> debezium,
      Path plugin,
      String topicPrefix,
      List<Replica> replicas,
      long seed)
      throws IOException {
    // Debezium sends again the events of up to one such interval.
    WorkerOptions options =
        WorkerOptions.quick(cluster.name, List.of(PluginArchive.suite(), plugin))
            .withSetting("offset.flush.interval.ms", "2500");
    new ReplicationRun(own(STACK.startWorker(options)), shop, topicPrefix, replicas, seed)
        .verify(
            SharedCluster.with(debezium, "skipped.operations=none", "poll.interval.ms=50"),
            KILLS,
            Path.of("target", "failsafe-reports", cluster.name + "-seed-" + seed));
  }

  private <S extends ServerProcess> S own(S server) {
    servers.add(server);
    return server;
  }
}
