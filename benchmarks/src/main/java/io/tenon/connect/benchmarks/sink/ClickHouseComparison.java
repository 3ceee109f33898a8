package io.tenon.connect.benchmarks.sink;

import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.Measurement;
import io.tenon.connect.benchmarks.harness.RecordCounter;
import io.tenon.connect.benchmarks.harness.RecordCounterReport;
import io.tenon.connect.benchmarks.harness.SinkTrials;
import io.tenon.connect.benchmarks.workload.KeyDistribution;
import io.tenon.connect.benchmarks.workload.Order;
import io.tenon.connect.benchmarks.workload.Workload;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.kafka.ConnectApi;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.Topics;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkConnector;

/** Appends and upserts into ClickHouse, beside a sink that discards its records. */
public final class ClickHouseComparison {

  private final CommandLine arguments;
  private final LocalStack stack;
  private final ClickHouse server;
  private final Topics topics;
  private List<String> tables = List.of();
  private int trials;

  public ClickHouseComparison(CommandLine arguments, LocalStack stack, Topics topics) {
    this.arguments = arguments;
    this.stack = stack;
    this.topics = topics;
    server = stack.clickHouse();
  }

  public List<Measurement> figures() {
    System.out.println("ClickHouse " + rows("SELECT version()").get(0));
    ConnectWorker worker =
        stack.startWorker(
            arguments.workerWithPeers(
                "clickhouse",
                List.of(
                    PluginArchive.suite(),
                    stack.plugin(
                        SinkConnector.class,
                        DiscardingSink.class,
                        DiscardingSink.Counter.class,
                        RecordCounter.class))));
    List<String> installed =
        worker.api().call("GET", "/connector-plugins", null).findValuesAsText("class");
    SinkMeasurements<ClickHouseSide> measured =
        new SinkMeasurements<>(arguments, stack, topics, ClickHouseSide.TENON, this::run);
    List<ClickHouseSide> pair = List.of(ClickHouseSide.TENON, ClickHouseSide.DISCARDING);
    List<Measurement> figures = new ArrayList<>();
    if (arguments.parts().contains("append")) {
      figures.addAll(
          measured.compare(
              "append",
              worker.api(),
              Stream.of(ClickHouseSide.values())
                  .filter(side -> installed.contains(side.connectorClass))
                  .toList(),
              Workload.Kind.DISTINCT,
              KeyDistribution.PLAIN));
    }
    if (arguments.parts().contains("replace")) {
      figures.addAll(
          measured.compare(
              "replace", worker.api(), pair, Workload.Kind.CHANGELOG, KeyDistribution.PLAIN));
    }
    if (arguments.parts().contains("shapes")) {
      for (KeyDistribution shape : KeyDistribution.UNUSUAL) {
        // The discarding sink counts in one task.
        figures.addAll(
            measured.compare(
                "append",
                worker.api(),
                shape.tasks == 1 ? pair : List.of(ClickHouseSide.TENON),
                Workload.Kind.DISTINCT,
                shape));
      }
    }
    worker.stop();
    figures.addAll(measured.inSmallHeap("clickhouse-small"));
    return figures;
  }

  private double run(ConnectApi worker, ClickHouseSide side, Workload workload) {
    String name = "trial-" + ++trials;
    Map<String, String> config = side.config(workload, server);
    boolean upserts = workload.kind == Workload.Kind.CHANGELOG;
    createTables(workload, upserts);
    if (side == ClickHouseSide.DISCARDING) {
      Path report = stack.scratch().resolve(name);
      config.putAll(
          Map.of("report", report.toString(), "records", Integer.toString(workload.records)));
      worker.submit(name, config);
      long nanos = RecordCounterReport.await(report, () -> worker.checkHealthy(name)).nanos();
      worker.delete(name);
      return workload.records * 1e9 / nanos;
    }
    return SinkTrials.speed(worker, name, config, workload, upserts ? " FINAL" : "", this::rows);
  }

  private void createTables(Workload workload, boolean upserts) {
    tables.forEach(table -> rows("DROP TABLE " + table + " SYNC"));
    tables = workload.topics;
    for (String table : tables) {
      rows(
          "CREATE TABLE "
              + table
              + " ("
              + workload.shape.columns(Order.CLICKHOUSE_COLUMNS)
              + (upserts
                  ? ", _version UInt64, is_deleted UInt8) ENGINE = ReplacingMergeTree(_version,"
                      + " is_deleted)"
                  : ") ENGINE = MergeTree")
              + " ORDER BY id");
    }
  }

  private List<String> rows(String sql) {
    return server.rows("default", sql);
  }
}
