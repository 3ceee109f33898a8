package io.tenon.connect.benchmarks.sink;

import io.tenon.connect.benchmarks.harness.BenchmarkResult;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.SinkTrials;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import io.tenon.connect.benchmarks.workload.Workload;
import io.tenon.connect.benchmarks.workload.WorkloadShape;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.kafka.ConnectApi;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkConnector;

/** Measures appends and upserts into ClickHouse, compared with a sink that discards its records. */
public final class ClickHouseSinkComparison {

  private final CommandLine arguments;
  private final LocalStack stack;
  private final ClickHouse server;
  private final Topics topics;
  private List<String> tables = List.of();
  private int trials;

  public ClickHouseSinkComparison(CommandLine arguments, LocalStack stack, Topics topics) {
    this.arguments = arguments;
    this.stack = stack;
    this.topics = topics;
    server = stack.clickHouse();
  }

  public List<BenchmarkResult> results() {
    System.out.println("ClickHouse " + rows("SELECT version()").get(0));
    ConnectWorker worker =
        stack.startWorker(
            arguments.workerWithPeers(
                "clickhouse",
                List.of(
                    PluginArchive.suite(),
                    stack.plugin(
                        SinkConnector.class, DiscardingSink.class, DiscardingSink.Counter.class))));
    List<String> installed =
        worker.api().call("GET", "/connector-plugins", null).findValuesAsText("class");
    ThroughputComparison<ClickHouseSinkCandidate> measured =
        new ThroughputComparison<>(
            arguments, stack, topics, ClickHouseSinkCandidate.TENON, this::run);
    List<ClickHouseSinkCandidate> pair =
        List.of(ClickHouseSinkCandidate.TENON, ClickHouseSinkCandidate.DISCARDING);
    List<BenchmarkResult> results = new ArrayList<>();
    if (arguments.parts().contains("append")) {
      results.addAll(
          measured.compare(
              "append",
              worker.api(),
              Stream.of(ClickHouseSinkCandidate.values())
                  .filter(candidate -> installed.contains(candidate.connectorClass))
                  .toList(),
              Workload.KeyPattern.DISTINCT,
              WorkloadShape.PLAIN));
    }
    if (arguments.parts().contains("replace")) {
      results.addAll(
          measured.compare(
              "replace", worker.api(), pair, Workload.KeyPattern.CHANGELOG, WorkloadShape.PLAIN));
    }
    if (arguments.parts().contains("shapes")) {
      for (WorkloadShape shape : WorkloadShape.VARIANTS) {
        // The discarding sink can count only in a single task.
        results.addAll(
            measured.compare(
                "append",
                worker.api(),
                shape.tasks == 1 ? pair : List.of(ClickHouseSinkCandidate.TENON),
                Workload.KeyPattern.DISTINCT,
                shape));
      }
    }
    worker.stop();
    results.addAll(measured.inSmallHeap("clickhouse-small"));
    return results;
  }

  private double run(ConnectApi worker, ClickHouseSinkCandidate candidate, Workload workload) {
    String name = "trial-" + ++trials;
    Map<String, String> config = candidate.config(workload, server);
    boolean upserts = workload.keyPattern == Workload.KeyPattern.CHANGELOG;
    createTables(workload, upserts);
    if (candidate == ClickHouseSinkCandidate.DISCARDING) {
      Path report = stack.scratch().resolve(name);
      config.putAll(
          Map.of("report", report.toString(), "records", Integer.toString(workload.records)));
      worker.submit(name, config);
      SinkTrials.await(
          () -> Files.exists(report), () -> worker.checkHealthy(name), Duration.ofMillis(200));
      long nanos = Long.parseLong(Unchecked.call(() -> Files.readString(report)));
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
              + workload.shape.columns(ShopOrder.CLICKHOUSE_COLUMNS)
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
