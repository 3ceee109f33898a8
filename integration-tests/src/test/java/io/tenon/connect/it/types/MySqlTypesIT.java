package io.tenon.connect.it.types;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.types.TypeRoute.LOOKUP;
import static io.tenon.connect.it.types.TypeRoute.SCHEMALESS;
import static io.tenon.connect.it.types.TypeRoute.SOURCE;
import static io.tenon.connect.it.types.TypeRoute.TYPED;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.DatabaseServer;
import io.tenon.connect.localstack.database.MySql;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.ServerProcess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The extreme values of MySQL's types, into MySQL and PostgreSQL. */
@Tag("campaign")
@Tag("installed-servers")
class MySqlTypesIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @Test
  void eachValueLandsWholeOrIsRefused() {
    MySql server = STACK.startMySql("--log-bin=binlog", "--server-id=1");
    ConnectWorker worker =
        STACK.startWorker(
            WorkerOptions.quick(
                "mysql-types", List.of(PluginArchive.suite(), Downloads.debeziumMySqlSource())));
    try (Database source = server.createDatabase("types");
        Database copy = server.createDatabase("types_copy");
        Database postgres = STACK.postgres().createDatabase("mysql_types")) {
      source.execute("SET GLOBAL time_zone = '+00:00', SESSION time_zone = '+00:00'");
      copy.execute("SET time_zone = '+00:00'");
      new TypeRun(cluster, worker, new SourceValues("mysql.txt"), source, new MySqlStore(source))
          .capture(TYPED, "types", name -> debezium(server, name, 98))
          .capture(SCHEMALESS, "types", name -> debezium(server, name, 99))
          .into(new MySqlStore(copy), "mysql-into-mysql.txt", TYPED, SCHEMALESS, SOURCE, LOOKUP)
          .into(new MySqlStore(copy), "mysql-into-created-mysql.txt", TYPED)
          .into(new PostgresStore(postgres), "mysql-into-postgres.txt", TYPED)
          .check();
    } finally {
      List.of(worker, server).forEach(ServerProcess::stop);
    }
  }

  private static Map<String, String> debezium(MySql server, String name, int serverId) {
    return SharedCluster.with(
        new HashMap<>(),
        "connector.class=io.debezium.connector.mysql.MySqlConnector",
        "database.hostname=" + server.host(),
        "database.port=" + server.port(),
        "database.user=owner",
        "database.password=" + DatabaseServer.PASSWORD,
        "database.server.id=" + serverId,
        "database.connectionTimeZone=UTC",
        "database.include.list=types",
        "snapshot.locking.mode=none",
        "enable.time.adjuster=false",
        "include.schema.changes=false",
        "topic.prefix=" + name,
        "schema.history.internal.store.only.captured.databases.ddl=true",
        "schema.history.internal.kafka.bootstrap.servers=" + STACK.broker().address(),
        "schema.history.internal.kafka.topic=" + name + "-history");
  }
}
