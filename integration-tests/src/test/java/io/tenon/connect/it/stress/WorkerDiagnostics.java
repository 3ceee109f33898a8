package io.tenon.connect.it.stress;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.process.ServerProcess;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Collects the workers' logs, connector statuses, rejected submissions and metrics. */
final class WorkerDiagnostics {
  /**
   * The expected failures in Connect's own code: a task is fenced, or the broker rejects its commit
   * as empty. The latter happens because the producer's thread looks for unsent records before it
   * takes the next request, so after a pause a commit can overtake them.
   */
  private static final Pattern KNOWN_CONNECT_FAILURE =
      Pattern.compile(
          "ProducerFenced|InvalidProducerEpoch|InvalidTxnState|zombie"
              + " fencing|fenceZombieSourceTasks");

  /** The log's entry for the end of a failed task, with its stack trace. */
  private static final Pattern TASK_FAILURE =
      Pattern.compile("(?ms)(Task threw an uncaught|Failed to start task).*?(?=^\\d|\\z)");

  /** Failures in Connect's own code that are not of a known kind. */
  final Set<String> unexplainedFailures = new HashSet<>();

  private final List<ConnectWorker> workers;
  private final Set<String> responses = new HashSet<>();

  WorkerDiagnostics(List<ConnectWorker> workers) {
    this.workers = workers;
  }

  /** Records a connector's status, and fails the test at once if Tenon has failed a task. */
  void recordStatus(JsonNode connector) {
    responses.add(connector.toString());
    List<String> traces = connector.findValuesAsText("trace");
    assertThat(traces)
        .as("failures, though no fault is long enough to excuse one")
        .noneMatch(trace -> trace.contains("io.tenon"));
    traces.stream()
        .filter(KNOWN_CONNECT_FAILURE.asPredicate().negate())
        .forEach(unexplainedFailures::add);
  }

  void recordRejection(JsonNode reply) {
    responses.add(reply.toString());
  }

  void readMetrics() {
    workers.forEach(worker -> responses.addAll(ResourceSnapshot.of(worker).metrics()));
  }

  /**
   * Returns the stack traces of failed tasks. They come from the logs, which also have the failures
   * that no status showed because another worker owned the task by then.
   */
  Stream<String> taskFailures() {
    return workers.stream()
        .flatMap(worker -> TASK_FAILURE.matcher(worker.log()).results())
        .map(MatchResult::group);
  }

  /** Returns every line of the logs, statuses, rejections and metrics. */
  Stream<String> lines() {
    return Stream.concat(
        workers.stream().flatMap(worker -> worker.log().lines()), responses.stream());
  }

  /** Copies a server's log to the test reports, which outlast the server's folder. */
  static void keepLog(ServerProcess server) {
    String name = "campaign-" + server.logFile().getParent().getFileName() + ".log";
    Path copy = Path.of("target", "failsafe-reports", name);
    Unchecked.call(() -> Files.copy(server.logFile(), copy, StandardCopyOption.REPLACE_EXISTING));
  }
}
