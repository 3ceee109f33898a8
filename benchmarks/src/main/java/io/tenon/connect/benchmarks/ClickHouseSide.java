package io.tenon.connect.benchmarks;

import io.tenon.connect.localstack.ClickHouse;
import java.util.Map;

/** The sides of the comparison on ClickHouse. All read with Kafka's JsonConverter. */
enum ClickHouseSide {
  TENON("Tenon", "io.tenon.connect.clickhouse.ClickHouseTableSinkConnector"),
  EXACTLY_ONCE("exactly_once", TENON.connectorClass),
  DISCARDING("Discarding", DiscardingSink.class.getName()),
  OFFICIAL("Official", "com.clickhouse.kafka.connect.ClickHouseSinkConnector");

  final String connectorClass;
  private final String label;

  ClickHouseSide(String label, String connectorClass) {
    this.label = label;
    this.connectorClass = connectorClass;
  }

  Map<String, String> config(String topic, ClickHouse server, String table, boolean upserts) {
    Map<String, String> config = Sink.reading(topic, connectorClass, false);
    config.put("hostname", server.host());
    config.put("port", Integer.toString(server.port()));
    config.put("username", ClickHouse.USER);
    config.put("password", ClickHouse.PASSWORD);
    config.put("topic2TableMap", topic + "=" + table);
    if (upserts) {
      config.put("insert.mode", "upsert");
    }
    if (this == EXACTLY_ONCE) {
      config.put("delivery.guarantee", "exactly_once");
    } else if (this == OFFICIAL) {
      config.putAll(Sink.LARGE_POLLS);
      config.put("ssl", "false");
    }
    return config;
  }

  @Override
  public String toString() {
    return label;
  }
}
