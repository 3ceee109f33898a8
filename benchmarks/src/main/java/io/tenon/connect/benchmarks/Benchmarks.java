package io.tenon.connect.benchmarks;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.localstack.ConnectApi;
import io.tenon.connect.localstack.ConnectWorker;
import io.tenon.connect.localstack.Database;
import io.tenon.connect.localstack.Downloads;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.PluginArchive;
import io.tenon.connect.localstack.Topics;
import io.tenon.connect.localstack.Unchecked;
import io.tenon.connect.localstack.WorkerOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The benchmark command. It prints each run as it ends, and then the figures. */
public final class Benchmarks {
  private static final int LATENCY_SAMPLES = 500;
  private static final int MEMORY_SCALE = 10;

  private final CommandLine arguments;
  private final LocalStack stack;
  private final Topics topics;
  private final Trials trials;
  private final Map<Workload.Kind, Double> ownSpeed = new TreeMap<>();
  private final List<String> figures = new ArrayList<>();

  private Benchmarks(CommandLine arguments, LocalStack stack, Database database, Topics topics) {
    this.arguments = arguments;
    this.stack = stack;
    this.topics = topics;
    this.trials = new Trials(database, topics);
  }

  public static void main(String[] words) {
    CommandLine arguments;
    try {
      arguments = CommandLine.parse(words);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n" + CommandLine.USAGE);
      System.exit(2);
      return;
    }
    try (LocalStack stack = new LocalStack();
        Database database = stack.postgres().createDatabase("benchmark");
        Topics topics = stack.broker().topics()) {
      System.out.println(
          format(
              "%d cores, Java %s, Kafka %s, PostgreSQL %s, Debezium %s",
              Runtime.getRuntime().availableProcessors(),
              Runtime.version(),
              Downloads.KAFKA_VERSION,
              database.rows("SHOW server_version").get(0),
              Downloads.DEBEZIUM_VERSION));
      new Benchmarks(arguments, stack, database, topics).run();
    }
  }

  private void run() {
    ConnectWorker worker = stack.startWorker(workerOptions());
    List<Sink> sinks = Sink.installedOn(worker.api());
    List<Workload.Kind> kinds =
        Stream.of(Workload.Kind.values())
            .filter(kind -> arguments.parts().contains(kind.toString()))
            .toList();
    kinds.forEach(kind -> compareThroughput(worker.api(), sinks, kind));
    if (arguments.parts().contains("latency")) {
      sinks.forEach(sink -> measureLatency(worker.api(), sink));
    }
    worker.stop();
    if (arguments.parts().contains("memory")) {
      measureInSmallHeap(kinds.isEmpty() ? List.of(Workload.Kind.values()) : kinds);
    }
    System.out.println();
    figures.forEach(System.out::println);
  }

  private void compareThroughput(ConnectApi worker, List<Sink> sinks, Workload.Kind kind) {
    Map<Sink, Double> speeds = medianSpeeds(worker, sinks, kind, 1, arguments.runs());
    double own = requireNonNull(speeds.get(Sink.TENON));
    ownSpeed.put(kind, own);
    speeds.forEach(
        (sink, speed) ->
            figures.add(
                format("%-10s %-10s %,9.0f records/s", kind, sink, speed)
                    + (sink == Sink.TENON
                        ? ""
                        : format("   Tenon is %.2f times as fast", own / speed))));
  }

  private void measureLatency(ConnectApi worker, Sink sink) {
    double[] millis = trials.latencies(worker, sink, LATENCY_SAMPLES);
    figures.add(
        format(
            "%-10s %-10s median %.1f ms, 99th percentile %.1f ms",
            "latency", sink, percentile(millis, 50), percentile(millis, 99)));
  }

  private void measureInSmallHeap(List<Workload.Kind> kinds) {
    ConnectWorker worker =
        stack.startWorker(
            WorkerOptions.standard("small", List.of(PluginArchive.suite()))
                .withJvmOptions(List.of("-Xmx512m", "-XX:+ExitOnOutOfMemoryError")));
    for (Workload.Kind kind : kinds) {
      int runs = Math.min(3, arguments.runs());
      double speed =
          requireNonNull(
              medianSpeeds(worker.api(), List.of(Sink.TENON), kind, MEMORY_SCALE, runs)
                  .get(Sink.TENON));
      Double usual = ownSpeed.get(kind);
      figures.add(
          format(
                  "%-10s %-10s %,9.0f records/s at ten times the size in a 512 MB heap",
                  kind, Sink.TENON, speed)
              + (usual == null ? "" : format(", %.0f%% of its speed above", 100 * speed / usual)));
    }
  }

  /** The sides take turns, so that a slow spell of the machine falls on all of them. */
  private Map<Sink, Double> medianSpeeds(
      ConnectApi worker, List<Sink> sinks, Workload.Kind kind, int scale, int runs) {
    Workload workload = new Workload(kind, scale, topics);
    Map<Sink, double[]> speeds = new TreeMap<>();
    for (int run = 0; run < runs; run++) {
      for (Sink sink : sinks) {
        double speed = trials.throughput(worker, sink, workload, kind == Workload.Kind.DISTINCT);
        speeds.computeIfAbsent(sink, first -> new double[runs])[run] = speed;
        System.out.println(
            format("%s, run %d: %s %,.0f records/s", workload.topic(), run + 1, sink, speed));
      }
    }
    topics.delete(workload.topic());
    Map<Sink, Double> medians = new TreeMap<>();
    speeds.forEach(
        (sink, all) -> medians.put(sink, percentile(Arrays.stream(all).sorted().toArray(), 50)));
    return medians;
  }

  private WorkerOptions workerOptions() {
    List<Path> plugins = new ArrayList<>(List.of(PluginArchive.suite()));
    if (!arguments.alone()) {
      plugins.add(Downloads.debeziumJdbcSink());
    }
    Path peers = arguments.peers();
    if (peers != null) {
      Unchecked.run(
          () -> {
            try (Stream<Path> folders = Files.list(peers)) {
              folders.forEach(plugins::add);
            }
          });
    }
    WorkerOptions options = WorkerOptions.standard("benchmark", plugins);
    if (peers != null) {
      options = options.withSetting("plugin.discovery", "hybrid_warn");
    }
    return arguments.recording() == null
        ? options
        : options.withJvmOptions(
            List.of("-XX:StartFlightRecording=settings=profile,filename=" + arguments.recording()));
  }

  /** By nearest rank. */
  private static double percentile(double[] sorted, int percent) {
    return sorted[(sorted.length * percent + 99) / 100 - 1];
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
