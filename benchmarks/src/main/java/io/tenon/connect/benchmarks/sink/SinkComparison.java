package io.tenon.connect.benchmarks.sink;

import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.Measurement;
import io.tenon.connect.benchmarks.harness.SinkTrials;
import io.tenon.connect.benchmarks.workload.JdbcSinkSide;
import io.tenon.connect.benchmarks.workload.KeyDistribution;
import io.tenon.connect.benchmarks.workload.Workload;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.process.Downloads;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the JDBC sinks at hand on one worker. */
public final class SinkComparison {
  private static final int LATENCY_SAMPLES = 500;

  private final CommandLine arguments;
  private final SinkTrials trials;
  private final SinkMeasurements<JdbcSinkSide> measured;
  private final ConnectWorker worker;
  private final List<JdbcSinkSide> sinks;

  public SinkComparison(CommandLine arguments, LocalStack stack, Database database, Topics topics) {
    this.arguments = arguments;
    trials = new SinkTrials(database, topics);
    measured =
        new SinkMeasurements<>(arguments, stack, topics, JdbcSinkSide.TENON, trials::throughput);
    List<Path> plugins = new ArrayList<>(List.of(PluginArchive.suite()));
    if (!arguments.alone()) {
      plugins.add(Downloads.debeziumJdbcSink());
    }
    worker = stack.startWorker(arguments.workerWithPeers("sinks", plugins));
    sinks = JdbcSinkSide.installedOn(worker.api());
  }

  public List<Measurement> figures() {
    List<Measurement> figures = new ArrayList<>();
    for (Workload.Kind kind : Workload.Kind.values()) {
      if (arguments.parts().contains(kind.toString())) {
        figures.addAll(
            measured.compare(kind.toString(), worker.api(), sinks, kind, KeyDistribution.PLAIN));
      }
    }
    if (arguments.parts().contains("shapes")) {
      KeyDistribution.UNUSUAL.forEach(
          shape ->
              figures.addAll(
                  measured.compare(
                      "distinct",
                      worker.api(),
                      List.of(JdbcSinkSide.TENON),
                      Workload.Kind.DISTINCT,
                      shape)));
    }
    if (arguments.parts().contains("latency")) {
      sinks.stream()
          .filter(sink -> sink == JdbcSinkSide.TENON || sink.isPeer())
          .map(this::latency)
          .forEach(figures::add);
    }
    worker.stop();
    figures.addAll(measured.inSmallHeap("sinks-small"));
    return figures;
  }

  /** The changelog alone, for a database that is not the one of the other figures. */
  public List<Measurement> changelogFigures(String name) {
    return measured.compare(
        name,
        worker.api(),
        sinks.stream()
            .filter(sink -> sink == JdbcSinkSide.TENON || sink == JdbcSinkSide.DEBEZIUM)
            .toList(),
        Workload.Kind.CHANGELOG,
        KeyDistribution.PLAIN);
  }

  private Measurement latency(JdbcSinkSide sink) {
    double[] millis = trials.latencies(worker.api(), sink, LATENCY_SAMPLES);
    return Measurement.of("latency", sink, 0)
        .with(
            Measurement.format(
                "median %.1f ms, 99th percentile %.1f ms",
                Measurement.percentile(millis, 50), Measurement.percentile(millis, 99)));
  }
}
