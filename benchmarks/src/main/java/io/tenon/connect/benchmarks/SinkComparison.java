package io.tenon.connect.benchmarks;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.localstack.ConnectApi;
import io.tenon.connect.localstack.ConnectWorker;
import io.tenon.connect.localstack.Database;
import io.tenon.connect.localstack.Downloads;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.PluginArchive;
import io.tenon.connect.localstack.Topics;
import io.tenon.connect.localstack.WorkerOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Runs the sinks at hand on one worker. */
final class SinkComparison {
  private static final int LATENCY_SAMPLES = 500;

  private final CommandLine arguments;
  private final LocalStack stack;
  private final Topics topics;
  private final Trials trials;
  private final Map<Workload.Kind, Double> ownSpeed = new TreeMap<>();
  private final List<String> figures = new ArrayList<>();

  SinkComparison(CommandLine arguments, LocalStack stack, Database database, Topics topics) {
    this.arguments = arguments;
    this.stack = stack;
    this.topics = topics;
    this.trials = new Trials(database, topics);
  }

  List<String> figures() {
    ConnectWorker worker = stack.startWorker(workerOptions());
    List<Sink> sinks = Sink.installedOn(worker.api());
    List<Workload.Kind> kinds =
        Stream.of(Workload.Kind.values())
            .filter(kind -> arguments.parts().contains(kind.toString()))
            .toList();
    kinds.forEach(kind -> compareThroughput(worker.api(), sinks, kind));
    if (arguments.parts().contains("latency")) {
      sinks.stream()
          .filter(sink -> sink == Sink.TENON || sink.isPeer())
          .forEach(sink -> measureLatency(worker.api(), sink));
    }
    worker.stop();
    if (arguments.parts().contains("memory") && !kinds.isEmpty()) {
      measureInSmallHeap(kinds);
    }
    return figures;
  }

  /** The changelog alone, for a database that is not the one of the other figures. */
  List<String> changelogFigures(String name) {
    ConnectWorker worker = stack.startWorker(workerOptions());
    List<Sink> sinks =
        Sink.installedOn(worker.api()).stream()
            .filter(sink -> sink == Sink.TENON || sink == Sink.DEBEZIUM)
            .toList();
    Map<Sink, Double> speeds =
        medianSpeeds(worker.api(), sinks, Workload.Kind.CHANGELOG, 1, arguments.runs());
    worker.stop();
    return sinks.stream()
        .map(
            sink ->
                Figures.speed(
                    name,
                    sink,
                    requireNonNull(speeds.get(sink)),
                    sink.isPeer() ? speeds.get(Sink.TENON) : null))
        .toList();
  }

  private void compareThroughput(ConnectApi worker, List<Sink> sinks, Workload.Kind kind) {
    Map<Sink, Double> speeds = medianSpeeds(worker, sinks, kind, 1, arguments.runs());
    double own = requireNonNull(speeds.get(Sink.TENON));
    ownSpeed.put(kind, own);
    speeds.forEach(
        (sink, speed) ->
            figures.add(Figures.speed(kind, sink, speed, sink == Sink.TENON ? null : own)));
  }

  private void measureLatency(ConnectApi worker, Sink sink) {
    double[] millis = trials.latencies(worker, sink, LATENCY_SAMPLES);
    figures.add(
        Figures.format(
            "%-10s %-12s median %.1f ms, 99th percentile %.1f ms",
            "latency", sink, Figures.percentile(millis, 50), Figures.percentile(millis, 99)));
  }

  private void measureInSmallHeap(List<Workload.Kind> kinds) {
    ConnectWorker worker = stack.startWorker(arguments.smallWorker("sinks-small"));
    for (Workload.Kind kind : kinds) {
      int runs = Math.min(3, arguments.runs());
      double speed =
          requireNonNull(
              medianSpeeds(worker.api(), List.of(Sink.TENON), kind, Workload.LARGE, runs)
                  .get(Sink.TENON));
      figures.add(Figures.inSmallHeap(kind, speed, requireNonNull(ownSpeed.get(kind))));
    }
  }

  private Map<Sink, Double> medianSpeeds(
      ConnectApi worker, List<Sink> sinks, Workload.Kind kind, int scale, int runs) {
    Workload workload = new Workload(kind, scale, topics);
    Map<Sink, Double> medians =
        Turns.medians(
            workload.topic(),
            sinks,
            runs,
            sink -> trials.throughput(worker, sink, workload, kind == Workload.Kind.DISTINCT));
    topics.delete(workload.topic());
    return medians;
  }

  private WorkerOptions workerOptions() {
    List<Path> plugins = new ArrayList<>(List.of(PluginArchive.suite()));
    if (!arguments.alone()) {
      plugins.add(Downloads.debeziumJdbcSink());
    }
    return arguments.workerWithPeers("sinks", plugins);
  }
}
