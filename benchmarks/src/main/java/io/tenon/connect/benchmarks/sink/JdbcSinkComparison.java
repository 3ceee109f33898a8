package io.tenon.connect.benchmarks.sink;

import io.tenon.connect.benchmarks.harness.BenchmarkResult;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.SinkTrials;
import io.tenon.connect.benchmarks.workload.JdbcSinkCandidate;
import io.tenon.connect.benchmarks.workload.Workload;
import io.tenon.connect.benchmarks.workload.WorkloadShape;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.process.Downloads;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs all the available JDBC sinks on one worker. */
public final class JdbcSinkComparison {
  private static final int LATENCY_SAMPLES = 500;

  private final CommandLine arguments;
  private final SinkTrials trials;
  private final ThroughputComparison<JdbcSinkCandidate> measured;
  private final ConnectWorker worker;
  private final List<JdbcSinkCandidate> sinks;

  public JdbcSinkComparison(
      CommandLine arguments, LocalStack stack, Database database, Topics topics) {
    this.arguments = arguments;
    trials = new SinkTrials(database, topics);
    measured =
        new ThroughputComparison<>(
            arguments, stack, topics, JdbcSinkCandidate.TENON, trials::throughput);
    List<Path> plugins = new ArrayList<>(List.of(PluginArchive.suite()));
    if (!arguments.alone()) {
      plugins.add(Downloads.debeziumJdbcSink());
    }
    worker = stack.startWorker(arguments.workerWithPeers("sinks", plugins));
    sinks = JdbcSinkCandidate.installedOn(worker.api());
  }

  public List<BenchmarkResult> results() {
    List<BenchmarkResult> results = new ArrayList<>();
    for (Workload.KeyPattern keyPattern : Workload.KeyPattern.values()) {
      if (arguments.parts().contains(keyPattern.toString())) {
        results.addAll(
            measured.compare(
                keyPattern.toString(), worker.api(), sinks, keyPattern, WorkloadShape.PLAIN));
      }
    }
    if (arguments.parts().contains("shapes")) {
      WorkloadShape.VARIANTS.forEach(
          shape ->
              results.addAll(
                  measured.compare(
                      "distinct",
                      worker.api(),
                      List.of(JdbcSinkCandidate.TENON),
                      Workload.KeyPattern.DISTINCT,
                      shape)));
    }
    if (arguments.parts().contains("latency")) {
      sinks.stream()
          .filter(sink -> sink == JdbcSinkCandidate.TENON || sink.isPeer())
          .map(this::latency)
          .forEach(results::add);
    }
    worker.stop();
    results.addAll(measured.inSmallHeap("sinks-small"));
    return results;
  }

  /** Measures only the changelog workload, for a database other than PostgreSQL. */
  public List<BenchmarkResult> changelogResults(String name) {
    return measured.compare(
        name,
        worker.api(),
        sinks.stream()
            .filter(sink -> sink == JdbcSinkCandidate.TENON || sink == JdbcSinkCandidate.DEBEZIUM)
            .toList(),
        Workload.KeyPattern.CHANGELOG,
        WorkloadShape.PLAIN);
  }

  private BenchmarkResult latency(JdbcSinkCandidate sink) {
    double[] millis = trials.latencies(worker.api(), sink, LATENCY_SAMPLES);
    return BenchmarkResult.of("latency", sink, 0)
        .withRemark(
            BenchmarkResult.format(
                "median %.1f ms, 99th percentile %.1f ms",
                BenchmarkResult.percentile(millis, 50), BenchmarkResult.percentile(millis, 99)));
  }
}
