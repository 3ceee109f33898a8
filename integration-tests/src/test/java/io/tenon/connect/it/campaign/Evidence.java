package io.tenon.connect.it.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.process.Server;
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
final class Evidence {
  /**
   * A task is fenced, or the broker refuses its commit as empty. The producer's thread looks for
   * unsent records before it takes the next request, so after a pause, a commit can overtake them.
   */
  private static final Pattern KNOWN =
      Pattern.compile(
          "ProducerFenced|InvalidProducerEpoch|InvalidTxnState|zombie"
              + " fencing|fenceZombieSourceTasks");

  /** The log's entry for the end of a failed task, with its stack trace. */
  private static final Pattern DEATH =
      Pattern.compile("(?ms)(Task threw an uncaught|Failed to start task).*?(?=^\\d|\\z)");

  /** Failures in Connect's own code that are not of a known kind. */
  final Set<String> unexplained = new HashSet<>();

  private final List<ConnectWorker> workers;
  private final Set<String> shown = new HashSet<>();

  Evidence(List<ConnectWorker> workers) {
    this.workers = workers;
  }

  /** Ends the round at once if Tenon has failed a task. */
  void noteStatus(JsonNode connector) {
    shown.add(connector.toString());
    List<String> traces = connector.findValuesAsText("trace");
    assertThat(traces)
        .as("failures, though no fault is long enough to excuse one")
        .noneMatch(trace -> trace.contains("io.tenon"));
    traces.stream().filter(KNOWN.asPredicate().negate()).forEach(unexplained::add);
  }

  void noteRefusal(JsonNode reply) {
    shown.add(reply.toString());
  }

  void readMetrics() {
    workers.forEach(worker -> shown.addAll(Footprint.of(worker).metrics()));
  }

  /** Why tasks have died. The logs have those too whose status another worker held. */
  Stream<String> deaths() {
    return workers.stream()
        .flatMap(worker -> DEATH.matcher(worker.log()).results())
        .map(MatchResult::group);
  }

  /** Every line of it. */
  Stream<String> words() {
    return Stream.concat(workers.stream().flatMap(worker -> worker.log().lines()), shown.stream());
  }

  /** Copies a server's log to the test reports, which outlast the server's folder. */
  static void keepLog(Server server) {
    String name = "campaign-" + server.logFile().getParent().getFileName() + ".log";
    Path copy = Path.of("target", "failsafe-reports", name);
    Unchecked.call(() -> Files.copy(server.logFile(), copy, StandardCopyOption.REPLACE_EXISTING));
  }
}
