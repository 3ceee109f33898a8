package io.tenon.connect.benchmarks;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.localstack.ConnectApi;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The figures that both sinks have.
 *
 * @param <S> a side
 */
final class SinkFigures<S> {
  private final CommandLine arguments;
  private final LocalStack stack;
  private final Topics topics;
  private final S tenon;
  private final Trial<S> trial;
  private final Map<Workload.Kind, Figure> own = new TreeMap<>();

  /** One run's speed. */
  interface Trial<S> {
    double run(ConnectApi worker, S side, Workload workload);
  }

  SinkFigures(CommandLine arguments, LocalStack stack, Topics topics, S tenon, Trial<S> trial) {
    this.arguments = arguments;
    this.stack = stack;
    this.topics = topics;
    this.tenon = tenon;
    this.trial = trial;
  }

  /** Tenon's is the first side. */
  List<Figure> compare(
      String work, ConnectApi worker, List<S> sides, Workload.Kind kind, Shape shape) {
    String name = work + shape.label;
    List<Figure> figures =
        Figure.compared(
            name,
            medians(
                name,
                worker,
                sides,
                new Workload(kind, shape, 1, stack, topics),
                arguments.runs()));
    if (shape == Shape.PLAIN) {
      own.put(kind, figures.get(0));
    }
    return figures;
  }

  /**
   * If they are asked for, the plain workloads of {@link #compare} again, on a worker of their own.
   */
  List<Figure> inSmallHeap(String workerName) {
    if (!arguments.parts().contains("memory") || own.isEmpty()) {
      return List.of();
    }
    ConnectApi worker = stack.startWorker(arguments.smallWorker(workerName)).api();
    List<Figure> figures = new ArrayList<>();
    own.forEach(
        (kind, usual) -> {
          Workload large = new Workload(kind, Shape.PLAIN, Workload.LARGE, stack, topics);
          double speed =
              requireNonNull(
                  medians(
                          usual.work() + " x10",
                          worker,
                          List.of(tenon),
                          large,
                          Math.min(3, arguments.runs()))
                      .get(tenon));
          figures.add(Figure.inSmallHeap(usual.work(), speed, usual.speed()));
        });
    return figures;
  }

  private Map<S, Double> medians(
      String work, ConnectApi worker, List<S> sides, Workload workload, int runs) {
    Map<S, Double> medians =
        Turns.medians(work, sides, runs, side -> trial.run(worker, side, workload));
    workload.topics.forEach(topics::delete);
    return medians;
  }
}
