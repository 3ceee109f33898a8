package io.tenon.connect.it;

import static io.tenon.connect.it.Cluster.STACK;
import static io.tenon.connect.it.Cluster.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.process.Await;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * One pipeline through all twelve plugins, each by its short name. A table of change events is
 * polled, unwrapped, joined and filtered on its way to PostgreSQL and ClickHouse.
 */
final class EveryPlugin {
  private final Cluster cluster;
  final List<Map<String, String>> connectors;

  /** The test's own topic must exist. */
  EveryPlugin(Cluster cluster, Path store) {
    this.cluster = cluster;
    cluster.database.execute(
        """
        CREATE TABLE events (n serial PRIMARY KEY, id int, customer_id int, total int);
        INSERT INTO events (id, customer_id, total) VALUES (1, 7, 50), (2, 7, 5), (3, 8, 500), (4, 9, 20);
        CREATE TABLE tiers AS SELECT 7 AS id, 'gold' AS tier;
        CREATE TABLE kept (id int PRIMARY KEY, name text, tier text, total int)
        """);
    TOPICS.create(cluster.output(), 1);
    connectors =
        List.of(
            Cluster.with(source(cluster), "name=" + cluster.name + "source"),
            Cluster.with(query(cluster, store), "name=" + cluster.name + "query"),
            Cluster.with(sink(cluster), "name=" + cluster.name + "sink"),
            Cluster.with(append(cluster), "name=" + cluster.name + "append"));
  }

  void submitTo(ConnectWorker worker) {
    connectors.forEach(config -> worker.api().submit(config.get("name"), config));
  }

  void awaitResults(ConnectWorker worker) {
    Supplier<List<String>> kept = () -> cluster.database.rows("TABLE kept ORDER BY id");
    Supplier<List<String>> appended =
        () -> STACK.clickHouse().rows(cluster.name, "SELECT * FROM t ORDER BY id");
    Await.until(
        "the rows",
        () -> {
          connectors.forEach(config -> worker.api().checkHealthy(config.get("name")));
          return kept.get().size() >= 2 && appended.get().size() >= 3;
        });

    assertThat(kept.get()).containsExactly("1|c7|gold|50", "4|c9|null|20");
    assertThat(appended.get()).containsExactly("1|c7", "3|c8", "4|c9");
  }

  private static Map<String, String> source(Cluster cluster) {
    return Cluster.with(
        new HashMap<>(cluster.database.login()),
        "connector.class=JdbcTableSourceConnector",
        "query=TABLE events",
        "mode=incrementing",
        "incrementing.column.name=n",
        "key.columns=id",
        "key.form=value",
        "topic.prefix=" + cluster.name,
        "key.converter=KafkaFormatConverter",
        "key.converter.schema=INT",
        "value.converter=AvroFormatConverter",
        "value.converter.schema.registry.url=" + STACK.registry().url());
  }

  /** Its results have the shape of Debezium's events. */
  private static Map<String, String> query(Cluster cluster, Path store) {
    return Cluster.with(
        cluster.withTopicLookupIn(
            "stages",
            cluster.query(),
            "value.format.schema=name STRING",
            "key.format.schema=STRING",
            "store=rocksdb",
            "store.dir=" + store),
        "source.key.format.schema=INT",
        "key.converter.schema=INT",
        "source.value.format=AVRO",
        "source.value.format.schema.registry.url=" + STACK.registry().url(),
        "stages=join,event",
        "stages.event.type=Select",
        "stages.event.sql=SELECT 'c' AS op, STRUCT(id := id, customer_id := customer_id, name :="
            + " name, total := total) AS after, STRUCT(db := 'shop') AS source WHERE total >= 10");
  }

  private static Map<String, String> sink(Cluster cluster) {
    return Cluster.with(
        cluster.withLookup(reading(cluster), "type=JdbcLookup", "table=tiers"),
        "connector.class=JdbcTableSinkConnector",
        "table.name.format=kept",
        "transforms=row,small,join",
        "transforms.row.type=ToUpsert",
        "transforms.small.type=org.apache.kafka.connect.transforms.Filter",
        "transforms.small.predicate=large",
        "predicates=large",
        "predicates.large.type=Where",
        "predicates.large.on.filtered=drop",
        "predicates.large.condition=total > 100");
  }

  private static Map<String, String> append(Cluster cluster) {
    Map<String, String> sink =
        cluster.onClickHouse(
            reading(cluster),
            "connector.class=ClickHouseTableSinkConnector",
            "insert.mode=insert",
            "exactlyOnce=true",
            "linger.ms=20",
            "stages=row",
            "stages.row.type=ToUpsert");
    STACK
        .clickHouse()
        .rows(
            cluster.name,
            "CREATE TABLE t (id Int32, name String) ENGINE = MergeTree ORDER BY id SETTINGS"
                + " non_replicated_deduplication_window = 100");
    return sink;
  }

  private static Map<String, String> reading(Cluster cluster) {
    return cluster.sink(
        "topics=" + cluster.output(),
        "key.converter=KafkaFormatConverter",
        "key.converter.schema=id INT",
        "value.converter=JsonFormatConverter",
        "unknown.fields=ignore",
        "errors.tolerance=none");
  }
}
