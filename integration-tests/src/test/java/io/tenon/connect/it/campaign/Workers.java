package io.tenon.connect.it.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tenon.connect.localstack.Await;
import io.tenon.connect.localstack.ConnectApi;
import io.tenon.connect.localstack.ConnectWorker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A cluster, looked after as an operator would. */
final class Workers implements AutoCloseable {
  private static final Pattern FENCED =
      Pattern.compile("ProducerFenced|InvalidProducerEpoch|zombie fencing|fenceZombieSourceTasks");

  /** The log's entry for the end of a failed task, with its stack trace. */
  private static final Pattern DEATH =
      Pattern.compile("(?ms)(Task threw an uncaught|Failed to start task).*?(?=^\\d|\\z)");

  private static final Duration UNASSIGNED_LIMIT = Duration.ofSeconds(40);

  private static final int VALIDATION_TRIES = 5;

  final List<ConnectWorker> all;

  /** Failures in Connect's own code that are not the fencing of a task. */
  final Set<String> unexplained = new HashSet<>();

  /** The statuses, refusals and metrics that have been read. */
  private final Set<String> shown = new HashSet<>();

  private final Map<String, Long> withoutTasksSince = new HashMap<>();

  Workers(List<ConnectWorker> all) {
    this.all = all;
  }

  ConnectApi api() {
    return all.get(0).api();
  }

  JsonNode statuses() {
    return api().call("GET", "/connectors?expand=status", null);
  }

  void submit(Flow flow, int tasks) {
    Map<String, String> config = new HashMap<>(flow.config);
    config.put("tasks.max", Integer.toString(tasks));
    String path = "/connectors/" + flow.name + "/config";
    // The validator connects, so the last fault, or a busy machine, can make it refuse.
    for (int tries = 1; tries < VALIDATION_TRIES; tries++) {
      ConnectApi.Response response = api().send("PUT", path, config);
      if (response.status() < 300) {
        return;
      }
      shown.add(response.body().toString());
      Await.pause(Duration.ofMillis(500));
    }
    api().call("PUT", path, config);
  }

  /** Restarts the tasks that Connect itself has failed, as it does one that it has fenced. */
  void tend() {
    for (JsonNode connector : statuses()) {
      shown.add(connector.toString());
      List<String> traces = connector.findValuesAsText("trace");
      assertThat(traces)
          .as("failures, though no fault is long enough to excuse one")
          .noneMatch(trace -> trace.contains("io.tenon"));
      traces.stream().filter(FENCED.asPredicate().negate()).forEach(unexplained::add);
      String name = connector.at("/status/name").asText();
      if (!connector.at("/status/tasks").isEmpty()) {
        withoutTasksSince.remove(name);
      } else if (System.nanoTime()
              - withoutTasksSince.computeIfAbsent(name, first -> System.nanoTime())
          > UNASSIGNED_LIMIT.toNanos()) {
        withoutTasksSince.remove(name);
        reassign(name);
      }
      if (!traces.isEmpty()) {
        System.out.println(
            "Restarting " + name + " after " + traces.get(0).lines().findFirst().orElseThrow());
        api()
            .send(
                "POST", "/connectors/" + name + "/restart?includeTasks=true&onlyFailed=true", null);
      }
    }
  }

  /**
   * Connect can leave the tasks of a connector that resumes as a worker wakes with no worker, until
   * their number changes.
   */
  private void reassign(String name) {
    System.out.println("Connect has assigned no task of " + name);
    ObjectNode config = (ObjectNode) api().call("GET", "/connectors/" + name + "/config", null);
    api()
        .call(
            "PUT",
            "/connectors/" + name + "/config",
            config.put("tasks.max", config.path("tasks.max").asInt() == 2 ? "3" : "2"));
  }

  /**
   * A fenced task dies on a worker that wakes. If Connect then gives it back to that worker, nobody
   * starts it and its status shows no failure. A task that hangs has a thread, and is left to hang.
   */
  private void restartAbandonedTasks() {
    List<String> threads =
        all.stream().flatMap(worker -> Footprint.of(worker).threads().stream()).toList();
    for (JsonNode connector : statuses()) {
      String name = connector.at("/status/name").asText();
      for (JsonNode task : connector.at("/status/tasks")) {
        if (!threads.contains("task-thread-" + name + "-" + task.path("id"))) {
          System.out.println("No worker runs this task of " + name + ": " + task);
          api()
              .send("POST", "/connectors/" + name + "/tasks/" + task.path("id") + "/restart", null);
        }
      }
    }
  }

  /** Returns whether the condition has come to hold. */
  boolean await(Duration limit, BooleanSupplier condition) {
    long deadline = System.nanoTime() + limit.toNanos();
    long inspection = System.nanoTime() + UNASSIGNED_LIMIT.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      if (System.nanoTime() - inspection > 0) {
        restartAbandonedTasks();
        inspection += UNASSIGNED_LIMIT.toNanos();
      }
      tend();
      Await.pause(Duration.ofMillis(400));
    }
    return true;
  }

  void readMetrics() {
    all.forEach(worker -> shown.addAll(Footprint.of(worker).metrics()));
  }

  /** Why tasks have died. The logs have those too whose status another worker held. */
  Stream<String> deaths() {
    return all.stream()
        .flatMap(worker -> DEATH.matcher(worker.log()).results())
        .map(MatchResult::group);
  }

  /** Each line of the logs, statuses, refusals and metrics. */
  Stream<String> words() {
    return Stream.concat(all.stream().flatMap(worker -> worker.log().lines()), shown.stream());
  }

  @Override
  public void close() throws IOException {
    for (ConnectWorker worker : all) {
      worker.kill();
      Files.copy(
          worker.logFile(),
          Path.of(
              "target",
              "failsafe-reports",
              "campaign-" + worker.logFile().getParent().getFileName() + ".log"),
          StandardCopyOption.REPLACE_EXISTING);
    }
  }
}
