package io.tenon.connect.benchmarks.workload;

import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.Postgres;
import io.tenon.connect.localstack.kafka.ConnectApi;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The JDBC sinks that are compared. Tenon has its defaults, and each peer has its fastest settings.
 */
public enum JdbcSinkCandidate {
  TENON("Tenon", "io.tenon.connect.jdbc.JdbcTableSinkConnector"),
  /** Uses Tenon's JSON converter, whereas every other candidate uses Kafka's. */
  TENON_JSON("Tenon + JSON", "io.tenon.connect.jdbc.JdbcTableSinkConnector"),
  AT_LEAST_ONCE("at_least_once", "io.tenon.connect.jdbc.JdbcTableSinkConnector"),
  DEBEZIUM("Debezium", "io.debezium.connector.jdbc.JdbcSinkConnector"),
  CONFLUENT("Confluent", "io.confluent.connect.jdbc.JdbcSinkConnector");

  public static final Map<String, String> LARGE_POLLS =
      Map.of(
          "consumer.override.max.poll.records",
          "10000",
          "consumer.override.max.partition.fetch.bytes",
          Integer.toString(16 << 20));

  private final String label;
  private final String connectorClass;

  JdbcSinkCandidate(String label, String connectorClass) {
    this.label = label;
    this.connectorClass = connectorClass;
  }

  /** The sinks whose plugins the worker has. */
  public static List<JdbcSinkCandidate> installedOn(ConnectApi worker) {
    List<String> classes = worker.call("GET", "/connector-plugins", null).findValuesAsText("class");
    return Stream.of(values()).filter(sink -> classes.contains(sink.connectorClass)).toList();
  }

  public boolean isPeer() {
    return this == DEBEZIUM || this == CONFLUENT;
  }

  /** The options of any sink that reads orders. */
  public static Map<String, String> consumerOptions(
      String topics, WorkloadShape shape, boolean ownConverter) {
    Map<String, String> config = new HashMap<>();
    config.put("topics", topics);
    config.put("consumer.override.isolation.level", "read_committed");
    config.put("tasks.max", Integer.toString(shape.tasks));
    if (ownConverter) {
      config.put("key.converter", ConverterCandidate.TENON_JSON.className);
      config.put("key.converter.schema", "id BIGINT");
      config.put("value.converter", ConverterCandidate.TENON_JSON.className);
      config.put("value.converter.schema", ShopOrder.DECLARATION);
    } else {
      config.put("key.converter", ConverterCandidate.KAFKA_JSON.className);
      config.put("key.converter.schema.content", ShopOrder.KEY_SCHEMA);
      config.put("value.converter", ConverterCandidate.KAFKA_JSON.className);
      config.put("value.converter.schema.content", shape.schema());
    }
    return config;
  }

  /** Adds to the options of {@link #consumerOptions}. Each topic goes to the table of its name. */
  public Map<String, String> config(
      Map<String, String> config, Database database, boolean distinctKeys) {
    config.put("connector.class", connectorClass);
    config.put("connection.url", database.url());
    config.put("connection.password", Postgres.PASSWORD);
    if (this == AT_LEAST_ONCE) {
      config.put("delivery.guarantee", "at_least_once");
    }
    config.put("insert.mode", "upsert");
    config.put(
        this == DEBEZIUM ? "connection.username" : "connection.user",
        database.login().get("connection.user"));

    if (isPeer()) {
      config.put("delete.enabled", "true");
      config.put("batch.size", "10000");
      config.putAll(LARGE_POLLS);
    }
    if (this == DEBEZIUM) {
      config.put("primary.key.mode", "record_key");
      config.put("primary.key.fields", "id");
      config.put("use.reduction.buffer", "true");
      config.put("dialect.postgres.unnest.insert.enabled", "true");
      config.put(
          "connection.url",
          database.url() + (database.url().startsWith("jdbc:mariadb") ? "&useBulkStmts=true" : ""));
    } else if (this == CONFLUENT) {
      config.put("pk.mode", "record_key");
      config.put("pk.fields", "id");
      // Rewritten batches fail when a key repeats.
      config.put("connection.reWriteBatchedInserts", Boolean.toString(distinctKeys));
    }
    return config;
  }

  @Override
  public String toString() {
    return label;
  }
}
