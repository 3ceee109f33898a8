package io.tenon.connect.benchmarks.sink;

import io.tenon.connect.benchmarks.workload.JdbcSinkCandidate;
import io.tenon.connect.benchmarks.workload.Workload;
import io.tenon.connect.localstack.database.ClickHouse;
import java.util.Map;

/** The sinks that are compared on ClickHouse. All use the same converter. */
enum ClickHouseSinkCandidate {
  TENON("Tenon", "io.tenon.connect.clickhouse.ClickHouseTableSinkConnector"),
  AT_LEAST_ONCE("at_least_once", TENON.connectorClass),
  DISCARDING("Discarding", DiscardingSink.class.getName()),
  OFFICIAL("Official", "com.clickhouse.kafka.connect.ClickHouseSinkConnector");

  final String connectorClass;
  private final String label;

  ClickHouseSinkCandidate(String label, String connectorClass) {
    this.label = label;
    this.connectorClass = connectorClass;
  }

  Map<String, String> config(Workload workload, ClickHouse server) {
    Map<String, String> config = workload.consumerOptions(false);
    config.put("connector.class", connectorClass);
    config.put("hostname", server.host());
    config.put("port", Integer.toString(server.port()));
    config.put("username", ClickHouse.USER);
    config.put("password", ClickHouse.PASSWORD);
    if (workload.keyPattern == Workload.KeyPattern.CHANGELOG) {
      config.put("insert.mode", "upsert");
    }
    if (this == AT_LEAST_ONCE) {
      config.put("delivery.guarantee", "at_least_once");
    } else if (this == OFFICIAL) {
      config.putAll(JdbcSinkCandidate.LARGE_POLLS);
      config.put("ssl", "false");
    }
    return config;
  }

  @Override
  public String toString() {
    return label;
  }
}
