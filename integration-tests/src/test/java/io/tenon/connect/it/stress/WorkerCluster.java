package io.tenon.connect.it.stress;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tenon.connect.localstack.kafka.ConnectApi;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.process.Await;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A Connect cluster, with the manual repairs that an operator would make. */
final class WorkerCluster implements AutoCloseable {
  private static final Duration UNASSIGNED_TIMEOUT = Duration.ofSeconds(40);

  private static final int VALIDATION_TRIES = 5;

  private static final String TASK_THREAD = "task-thread-";

  final List<ConnectWorker> all;
  final WorkerDiagnostics diagnostics;

  private final Map<String, Long> withoutTasksSince = new HashMap<>();

  WorkerCluster(List<ConnectWorker> all) {
    this.all = all;
    diagnostics = new WorkerDiagnostics(all);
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
    // Validation connects to the database, so the last fault or a busy machine can make it fail.
    for (int tries = 1; tries < VALIDATION_TRIES; tries++) {
      ConnectApi.Response response = api().send("PUT", path, config);
      if (response.status() < 300) {
        return;
      }
      diagnostics.recordRejection(response.body());
      Await.pause(Duration.ofMillis(500));
    }
    api().call("PUT", path, config);
  }

  /** Restarts the connectors and tasks that Connect itself has failed, such as a fenced task. */
  void restartFailedTasks() {
    for (JsonNode connector : statuses()) {
      diagnostics.recordStatus(connector);
      String name = connector.at("/status/name").asText();
      if (!connector.at("/status/tasks").isEmpty()) {
        withoutTasksSince.remove(name);
      } else if (System.nanoTime()
              - withoutTasksSince.computeIfAbsent(name, first -> System.nanoTime())
          > UNASSIGNED_TIMEOUT.toNanos()) {
        withoutTasksSince.remove(name);
        reassign(name);
      }
      if (connector.at("/status/connector").has("trace")) {
        restart(name, connector.at("/status/connector"));
      }
      for (JsonNode task : connector.at("/status/tasks")) {
        if (task.has("trace")) {
          restart(name + "/tasks/" + task.path("id"), task);
        }
      }
    }
  }

  private void restart(String path, JsonNode status) {
    String cause =
        status.path("trace").asText().lines().findFirst().orElse("an unreported failure");
    System.out.println("Restarting " + path + " after " + cause);
    api().send("POST", "/connectors/" + path + "/restart", null);
  }

  /**
   * If a connector resumes just as a worker wakes from a freeze, Connect can leave its tasks
   * unassigned until their number changes.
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
   * A fenced task dies when its frozen worker wakes. If Connect then assigns the task to that
   * worker again, nothing starts it and its status shows no failure. A hung task still has a
   * thread, so this does not restart it and hide the hang.
   */
  private void restartAbandonedTasks() {
    List<String> threads =
        all.stream().flatMap(worker -> ResourceSnapshot.of(worker).threads().stream()).toList();
    if (threads.stream().noneMatch(thread -> thread.startsWith(TASK_THREAD))) {
      // The workers are waiting for their assignments, and would do the restarts only afterwards.
      return;
    }
    for (JsonNode connector : statuses()) {
      String name = connector.at("/status/name").asText();
      for (JsonNode task : connector.at("/status/tasks")) {
        if (!threads.contains(TASK_THREAD + name + "-" + task.path("id"))) {
          restart(name + "/tasks/" + task.path("id"), task);
        }
      }
    }
  }

  /** Waits for the condition while repairing the cluster, and returns false on a timeout. */
  boolean await(Duration timeout, BooleanSupplier condition) {
    long deadline = System.nanoTime() + timeout.toNanos();
    long inspection = System.nanoTime() + UNASSIGNED_TIMEOUT.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      if (System.nanoTime() - inspection > 0) {
        restartAbandonedTasks();
        inspection += UNASSIGNED_TIMEOUT.toNanos();
      }
      restartFailedTasks();
      Await.pause(Duration.ofMillis(400));
    }
    return true;
  }

  @Override
  public void close() {
    all.forEach(ConnectWorker::kill);
    all.forEach(WorkerDiagnostics::keepLog);
  }
}
