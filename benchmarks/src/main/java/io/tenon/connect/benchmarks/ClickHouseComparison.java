package io.tenon.connect.benchmarks;

import static java.util.Objects.requireNonNull;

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
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkConnector;

/** Appends and upserts into ClickHouse, beside a sink that discards its records. */
final class ClickHouseComparison {
  private static final String TABLE = "orders";

  private final CommandLine arguments;
  private final LocalStack stack;
  private final ClickHouse server;
  private final Topics topics;
  private final Map<Workload.Kind, Double> ownSpeed = new TreeMap<>();
  private final List<String> figures = new ArrayList<>();
  private int trials;

  ClickHouseComparison(CommandLine arguments, LocalStack stack, Topics topics) {
    this.arguments = arguments;
    this.stack = stack;
    this.topics = topics;
    server = stack.clickHouse();
  }

  List<String> figures() {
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
    if (arguments.parts().contains("append")) {
      compare(
          worker.api(),
          Workload.Kind.DISTINCT,
          Stream.of(ClickHouseSide.values())
              .filter(side -> installed.contains(side.connectorClass))
              .toList());
    }
    if (arguments.parts().contains("replace")) {
      compare(
          worker.api(),
          Workload.Kind.CHANGELOG,
          List.of(ClickHouseSide.TENON, ClickHouseSide.DISCARDING));
    }
    worker.stop();
    if (arguments.parts().contains("memory")) {
      ConnectApi small = stack.startWorker(arguments.smallWorker("clickhouse-small")).api();
      ownSpeed.forEach(
          (kind, usual) -> {
            Map<ClickHouseSide, Double> speeds =
                medianSpeeds(
                    small,
                    kind,
                    List.of(ClickHouseSide.TENON),
                    Workload.LARGE,
                    Math.min(3, arguments.runs()));
            figures.add(
                Figures.inSmallHeap(
                    nameOf(kind), requireNonNull(speeds.get(ClickHouseSide.TENON)), usual));
          });
    }
    return figures;
  }

  private void compare(ConnectApi worker, Workload.Kind kind, List<ClickHouseSide> sides) {
    Map<ClickHouseSide, Double> speeds = medianSpeeds(worker, kind, sides, 1, arguments.runs());
    double own = requireNonNull(speeds.get(ClickHouseSide.TENON));
    ownSpeed.put(kind, own);
    speeds.forEach(
        (side, speed) ->
            figures.add(
                Figures.speed(
                    nameOf(kind), side, speed, side == ClickHouseSide.TENON ? null : own)));
  }

  private Map<ClickHouseSide, Double> medianSpeeds(
      ConnectApi worker, Workload.Kind kind, List<ClickHouseSide> sides, int scale, int runs) {
    Workload workload = new Workload(kind, scale, topics);
    Map<ClickHouseSide, Double> medians =
        Turns.medians(
            workload.topic(),
            sides,
            runs,
            side -> run(worker, side, workload, kind == Workload.Kind.CHANGELOG));
    topics.delete(workload.topic());
    return medians;
  }

  private double run(ConnectApi worker, ClickHouseSide side, Workload workload, boolean upserts) {
    String name = "trial-" + ++trials;
    Map<String, String> config = side.config(workload.topic(), server, TABLE, upserts);
    createTable(upserts);
    if (side == ClickHouseSide.DISCARDING) {
      Path report = stack.scratch().resolve(name);
      config.putAll(
          Map.of("report", report.toString(), "records", Integer.toString(workload.records())));
      worker.submit(name, config);
      long nanos = TallyReport.await(report, () -> worker.checkHealthy(name)).nanos();
      worker.delete(name);
      return workload.records() * 1e9 / nanos;
    }
    return Trials.speed(
        worker, name, config, workload, TABLE, upserts ? TABLE + " FINAL" : TABLE, this::rows);
  }

  private void createTable(boolean upserts) {
    rows("DROP TABLE IF EXISTS " + TABLE + " SYNC");
    rows(
        "CREATE TABLE "
            + TABLE
            + " ("
            + Order.CLICKHOUSE_COLUMNS
            + (upserts
                ? ", _version UInt64, is_deleted UInt8) ENGINE = ReplacingMergeTree(_version,"
                    + " is_deleted)"
                : ") ENGINE = MergeTree")
            + " ORDER BY id SETTINGS non_replicated_deduplication_window = 1000");
  }

  private List<String> rows(String sql) {
    return server.rows("default", sql);
  }

  private static String nameOf(Workload.Kind kind) {
    return kind == Workload.Kind.DISTINCT ? "append" : "replace";
  }
}
