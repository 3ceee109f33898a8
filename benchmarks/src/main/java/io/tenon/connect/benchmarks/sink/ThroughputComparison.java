package io.tenon.connect.benchmarks.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.benchmarks.harness.BenchmarkResult;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.InterleavedRuns;
import io.tenon.connect.benchmarks.workload.Workload;
import io.tenon.connect.benchmarks.workload.WorkloadShape;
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
 * The throughput measurements that the JDBC and ClickHouse comparisons share.
 *
 * @param <S> the type of the candidates
 */
final class ThroughputComparison<S> {
  private final CommandLine arguments;
  private final LocalStack stack;
  private final Topics topics;
  private final S tenon;
  private final Trial<S> trial;
  private final Map<Workload.KeyPattern, BenchmarkResult> tenonResults = new TreeMap<>();

  /** The worker that has the archive given by {@code --baseline}. */
  private final @Nullable ConnectWorker baseline;

  /** A candidate, and the worker that it runs on. */
  private record Participant<S>(String label, S candidate, ConnectApi worker) {
    @Override
    public String toString() {
      return label;
    }
  }

  /** Performs one run, and returns its speed. */
  interface Trial<S> {
    double run(ConnectApi worker, S candidate, Workload workload);
  }

  ThroughputComparison(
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

  /** The first candidate must be Tenon. */
  List<BenchmarkResult> compare(
      String work,
      ConnectApi worker,
      List<S> candidates,
      Workload.KeyPattern keyPattern,
      WorkloadShape shape) {
    String name = work + shape.label;
    List<Participant<S>> participants = new ArrayList<>();
    candidates.forEach(
        candidate ->
            participants.add(new Participant<>(String.valueOf(candidate), candidate, worker)));
    if (baseline != null) {
      participants.add(1, new Participant<>("Baseline", tenon, baseline.api()));
    }
    List<BenchmarkResult> results =
        BenchmarkResult.compared(
            name,
            medians(
                name,
                participants,
                new Workload(keyPattern, shape, 1, stack, topics),
                arguments.runs()));
    if (shape == WorkloadShape.PLAIN) {
      tenonResults.put(keyPattern, results.get(0));
    }
    return results;
  }

  /**
   * If the part {@code memory} was requested, repeats the plain workloads of {@link #compare} at
   * ten times their size, on a worker with a small heap.
   */
  List<BenchmarkResult> inSmallHeap(String workerName) {
    if (!arguments.parts().contains("memory") || tenonResults.isEmpty()) {
      return List.of();
    }
    ConnectApi worker = stack.startWorker(arguments.smallWorker(workerName)).api();
    Participant<S> participant = new Participant<>(String.valueOf(tenon), tenon, worker);
    List<BenchmarkResult> results = new ArrayList<>();
    tenonResults.forEach(
        (keyPattern, usual) -> {
          Workload large =
              new Workload(keyPattern, WorkloadShape.PLAIN, Workload.LARGE, stack, topics);
          double speed =
              requireNonNull(
                  medians(
                          usual.work() + " x10",
                          List.of(participant),
                          large,
                          Math.min(3, arguments.runs()))
                      .get(participant));
          results.add(BenchmarkResult.inSmallHeap(usual.work(), speed, usual.speed()));
        });
    return results;
  }

  private Map<Participant<S>, Double> medians(
      String work, List<Participant<S>> participants, Workload workload, int runs) {
    Map<Participant<S>, Double> medians =
        InterleavedRuns.medians(
            work,
            participants,
            runs,
            participant -> trial.run(participant.worker, participant.candidate, workload));
    workload.topics.forEach(topics::delete);
    return medians;
  }
}
