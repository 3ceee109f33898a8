package io.tenon.connect.it.replication;

import static io.tenon.connect.it.fixture.SharedCluster.POSTGRES;
import static io.tenon.connect.it.fixture.SharedCluster.STACK;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.DatabaseServer;
import io.tenon.connect.localstack.database.MySql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A target database, and the one connector that fills it. The connector tolerates no errors, so any
 * record that would be a dead letter fails its task.
 *
 * @param tableName gives the target's name of a source's table, as it follows {@code FROM}
 */
record Replica(
    String name,
    Map<String, String> config,
    Function<String, List<String>> query,
    UnaryOperator<String> tableName) {

  /** The login owns the tables, as {@code auto.evolve} needs, and has no other right. */
  static Replica inPostgres(String prefix) {
    String name = prefix + "_postgres";
    Database database = POSTGRES.createDatabase(name);
    database.execute(
        "CREATE ROLE %1$s LOGIN PASSWORD '%2$s'; GRANT CREATE ON SCHEMA public TO %1$s; SET ROLE %1$s"
            .formatted(name, DatabaseServer.PASSWORD));
    database.execute(ShopSchema.ddl(true));
    return overJdbc(prefix, database);
  }

  static Replica inMySql(String prefix, MySql server) {
    Database database = server.createDatabase(prefix + "_mysql");
    database.execute(
        "CREATE USER %1$s@'%2$s' IDENTIFIED BY '%3$s'; GRANT ALL ON %1$s.* TO %1$s@'%2$s'"
            .formatted(database.name(), server.host(), DatabaseServer.PASSWORD));
    database.execute(ShopSchema.ddl(false));
    return overJdbc(prefix, database);
  }

  /** The sink creates the tables, and names them after their whole topics. */
  static Replica inClickHouse(SharedCluster cluster, String topicPrefix) {
    return new Replica(
        cluster.name + "_clickhouse",
        cluster.onClickHouse(sink(cluster.name, topicPrefix), "auto.create=true"),
        sql -> STACK.clickHouse().rows(cluster.name, sql),
        table -> "`" + topicPrefix + table + "` FINAL");
  }

  private static Replica overJdbc(String prefix, Database database) {
    Map<String, String> config = sink(prefix, "");
    config.putAll(database.login());
    config.put("connection.user", database.name());
    return new Replica(
        database.name(),
        config,
        sql -> {
          try (database) {
            return database.rows(sql);
          }
        },
        table -> table);
  }

  private static Map<String, String> sink(String prefix, String tablePrefix) {
    return SharedCluster.with(
        new HashMap<>(SharedCluster.json(true)),
        "connector.class=io.tenon.connect.jdbc.JdbcTableSinkConnector",
        "topics.regex=" + prefix + "\\..*",
        "consumer.override.isolation.level=read_committed",
        "tasks.max=3",
        "auto.evolve=true",
        "column.renames=" + ShopSchema.renames(tablePrefix));
  }

  /** Describes the rows that only the source or only this target has, in the source's columns. */
  List<String> differencesFrom(Database source, String table, List<String> columns) {
    // MariaDB's driver prints a time's fraction without its leading zeros, so the servers print it.
    String select =
        "SELECT " + String.join(", ", columns).replace("placed", "concat(placed, '')") + " FROM ";
    List<String> missing = new ArrayList<>(comparable(source.rows(select + table)));
    List<String> differences = new ArrayList<>();
    for (String row : comparable(query.apply(select + tableName.apply(table)))) {
      if (!missing.remove(row)) {
        differences.add(table + " should not have " + row);
      }
    }
    missing.forEach(row -> differences.add(table + " lacks " + row));
    return differences.stream().map(RandomValues::abridged).toList();
  }

  /** The databases differ in how they print a null, and the zeros at the end of a fraction. */
  private static List<String> comparable(List<String> rows) {
    return rows.stream()
        .map(
            row ->
                row.replace("\\N", "null").replaceAll("(?:\\.0+|(\\.\\d*[1-9])0+)(?=\\||$)", "$1"))
        .sorted()
        .toList();
  }
}
