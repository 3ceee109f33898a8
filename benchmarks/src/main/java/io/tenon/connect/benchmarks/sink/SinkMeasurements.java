package io.tenon.connect.benchmarks.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.benchmarks.harness.AlternatingRuns;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.Measurement;
import io.tenon.connect.benchmarks.workload.KeyDistribution;
import io.tenon.connect.benchmarks.workload.Workload;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.kafka.ConnectApi;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.Topics;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The figures that both sinks have.
 *
 * @param <S> a side
 */
final class SinkMeasurements<S> {
  private final CommandLine arguments;
  private final LocalStack stack;
  private final Topics topics;
  private final S tenon;
  private final Trial<S> trial;
  private final Map<Workload.Kind, Measurement> own = new TreeMap<>();

  /** Has the archive of {@code --baseline}. */
  private final @Nullable ConnectWorker baseline;

  /** A side, and the worker that it runs on. */
  private record Turn<S>(String label, S side, ConnectApi worker) {
    @Override
    public String toString() {
      return label;
    }
  }

  /** One run's speed. */
  interface Trial<S> {
    double run(ConnectApi worker, S side, Workload workload);
  }

  SinkMeasurements(
      CommandLine arguments, LocalStack stack, Topics topics, S tenon, Trial<S> trial) {
    this.arguments = arguments;
    this.stack = stack;
    this.topics = topics;
    this.tenon = tenon;
    this.trial = trial;
    Path archive = arguments.baseline();
    baseline =
        archive == null ? null : stack.startWorker(arguments.worker("baseline", List.of(archive)));
  }

  /** Tenon's is the first side. */
  List<Measurement> compare(
      String work, ConnectApi worker, List<S> sides, Workload.Kind kind, KeyDistribution shape) {
    String name = work + shape.label;
    List<Turn<S>> turns = new ArrayList<>();
    sides.forEach(side -> turns.add(new Turn<>(String.valueOf(side), side, worker)));
    if (baseline != null) {
      turns.add(1, new Turn<>("Baseline", tenon, baseline.api()));
    }
    List<Measurement> figures =
        Measurement.compared(
            name,
            medians(name, turns, new Workload(kind, shape, 1, stack, topics), arguments.runs()));
    if (shape == KeyDistribution.PLAIN) {
      own.put(kind, figures.get(0));
    }
    return figures;
  }

  /**
   * If they are asked for, the plain workloads of {@link #compare} again, on a worker of their own.
   */
  List<Measurement> inSmallHeap(String workerName) {
    if (!arguments.parts().contains("memory") || own.isEmpty()) {
      return List.of();
    }
    ConnectApi worker = stack.startWorker(arguments.smallWorker(workerName)).api();
    Turn<S> turn = new Turn<>(String.valueOf(tenon), tenon, worker);
    List<Measurement> figures = new ArrayList<>();
    own.forEach(
        (kind, usual) -> {
          Workload large = new Workload(kind, KeyDistribution.PLAIN, Workload.LARGE, stack, topics);
          double speed =
              requireNonNull(
                  medians(
                          usual.work() + " x10",
                          List.of(turn),
                          large,
                          Math.min(3, arguments.runs()))
                      .get(turn));
          figures.add(Measurement.inSmallHeap(usual.work(), speed, usual.speed()));
        });
    return figures;
  }

  private Map<Turn<S>, Double> medians(
      String work, List<Turn<S>> turns, Workload workload, int runs) {
    Map<Turn<S>, Double> medians =
        AlternatingRuns.medians(
            work, turns, runs, turn -> trial.run(turn.worker, turn.side, workload));
    workload.topics.forEach(topics::delete);
    return medians;
  }
}
