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

/** What the workers have said in their logs, statuses, refusals and metrics. */
final class WorkerDiagnostics {
  /**
   * A task is fenced, or the broker refuses its commit as empty. The producer's thread looks for
   * unsent records before it takes the next request, so after a pause, a commit can overtake them.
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

  /** Ends the round at once if Tenon has failed a task. */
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

  /** Why tasks have died. The logs have those too whose status another worker held. */
  Stream<String> taskFailures() {
    return workers.stream()
        .flatMap(worker -> TASK_FAILURE.matcher(worker.log()).results())
        .map(MatchResult::group);
  }

  /** Every line of it. */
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
