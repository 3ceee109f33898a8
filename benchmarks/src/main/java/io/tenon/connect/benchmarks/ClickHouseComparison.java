package io.tenon.connect.benchmarks;

import io.tenon.connect.localstack.ClickHouse;
import io.tenon.connect.localstack.ConnectApi;
import io.tenon.connect.localstack.ConnectWorker;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.PluginArchive;
import io.tenon.connect.localstack.Topics;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkConnector;

/** Appends and upserts into ClickHouse, beside a sink that discards its records. */
final class ClickHouseComparison {

  private final CommandLine arguments;
  private final LocalStack stack;
  private final ClickHouse server;
  private final Topics topics;
  private List<String> tables = List.of();
  private int trials;

  ClickHouseComparison(CommandLine arguments, LocalStack stack, Topics topics) {
    this.arguments = arguments;
    this.stack = stack;
    this.topics = topics;
    server = stack.clickHouse();
  }

  List<Figure> figures() {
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
                        Tally.class))));
    List<String> installed =
        worker.api().call("GET", "/connector-plugins", null).findValuesAsText("class");
    SinkFigures<ClickHouseSide> measured =
        new SinkFigures<>(arguments, stack, topics, ClickHouseSide.TENON, this::run);
    List<ClickHouseSide> pair = List.of(ClickHouseSide.TENON, ClickHouseSide.DISCARDING);
    List<Figure> figures = new ArrayList<>();
    if (arguments.parts().contains("append")) {
      figures.addAll(
          measured.compare(
              "append",
              worker.api(),
              Stream.of(ClickHouseSide.values())
                  .filter(side -> installed.contains(side.connectorClass))
                  .toList(),
              Workload.Kind.DISTINCT,
              Shape.PLAIN));
    }
    if (arguments.parts().contains("replace")) {
      figures.addAll(
          measured.compare("replace", worker.api(), pair, Workload.Kind.CHANGELOG, Shape.PLAIN));
    }
    if (arguments.parts().contains("shapes")) {
      for (Shape shape : Shape.UNUSUAL) {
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
      long nanos = TallyReport.await(report, () -> worker.checkHealthy(name)).nanos();
      worker.delete(name);
      return workload.records * 1e9 / nanos;
    }
    return Trials.speed(worker, name, config, workload, upserts ? " FINAL" : "", this::rows);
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
