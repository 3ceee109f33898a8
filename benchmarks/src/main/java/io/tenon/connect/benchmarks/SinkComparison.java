package io.tenon.connect.benchmarks;

import io.tenon.connect.localstack.ConnectWorker;
import io.tenon.connect.localstack.Database;
import io.tenon.connect.localstack.Downloads;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.PluginArchive;
import io.tenon.connect.localstack.Topics;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the JDBC sinks at hand on one worker. */
final class SinkComparison {
  private static final int LATENCY_SAMPLES = 500;

  private final CommandLine arguments;
  private final Trials trials;
  private final SinkFigures<Sink> measured;
  private final ConnectWorker worker;
  private final List<Sink> sinks;

  SinkComparison(CommandLine arguments, LocalStack stack, Database database, Topics topics) {
    this.arguments = arguments;
    trials = new Trials(database, topics);
    measured = new SinkFigures<>(arguments, stack, topics, Sink.TENON, trials::throughput);
    List<Path> plugins = new ArrayList<>(List.of(PluginArchive.suite()));
    if (!arguments.alone()) {
      plugins.add(Downloads.debeziumJdbcSink());
    }
    worker = stack.startWorker(arguments.workerWithPeers("sinks", plugins));
    sinks = Sink.installedOn(worker.api());
  }

  List<Figure> figures() {
    List<Figure> figures = new ArrayList<>();
    for (Workload.Kind kind : Workload.Kind.values()) {
      if (arguments.parts().contains(kind.toString())) {
        figures.addAll(measured.compare(kind.toString(), worker.api(), sinks, kind, Shape.PLAIN));
      }
    }
    if (arguments.parts().contains("shapes")) {
      Shape.UNUSUAL.forEach(
          shape ->
              figures.addAll(
                  measured.compare(
                      "distinct",
                      worker.api(),
                      List.of(Sink.TENON),
                      Workload.Kind.DISTINCT,
                      shape)));
    }
    if (arguments.parts().contains("latency")) {
      sinks.stream()
          .filter(sink -> sink == Sink.TENON || sink.isPeer())
          .map(this::latency)
          .forEach(figures::add);
    }
    worker.stop();
    figures.addAll(measured.inSmallHeap("sinks-small"));
    return figures;
  }

  /** The changelog alone, for a database that is not the one of the other figures. */
  List<Figure> changelogFigures(String name) {
    return measured.compare(
        name,
        worker.api(),
        sinks.stream().filter(sink -> sink == Sink.TENON || sink == Sink.DEBEZIUM).toList(),
        Workload.Kind.CHANGELOG,
        Shape.PLAIN);
  }

  private Figure latency(Sink sink) {
    double[] millis = trials.latencies(worker.api(), sink, LATENCY_SAMPLES);
    return Figure.of("latency", sink, 0)
        .with(
            Figure.format(
                "median %.1f ms, 99th percentile %.1f ms",
                Figure.percentile(millis, 50), Figure.percentile(millis, 99)));
  }
}
