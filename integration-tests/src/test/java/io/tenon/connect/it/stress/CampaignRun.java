package io.tenon.connect.it.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.process.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Runs flows on a cluster, under load and faults, until they have processed all their input. */
final class CampaignRun {
  static final Duration PROGRESS_TIMEOUT = Duration.ofSeconds(150);

  private final CampaignServers servers;
  private final WorkerCluster workers;
  private final List<Flow> flows;

  CampaignRun(CampaignServers servers, WorkerCluster workers, List<Flow> flows) {
    this.servers = servers;
    this.workers = workers;
    this.flows = flows;
  }

  /**
   * Most faults are injected once the flows are making progress again. The others are injected
   * while the flows still recover from the previous fault.
   */
  void run(List<Fault> plan, Random random) {
    FaultInjector faults = new FaultInjector(servers, workers, flows, random);
    long start = System.nanoTime();
    try (LoadGenerator load = new LoadGenerator(servers.topics, flows, random)) {
      submit();
      awaitProgress();
      for (int i = 0; i < plan.size(); i++) {
        System.out.println(
            (System.nanoTime() - start) / 1_000_000_000
                + " s, fault "
                + (i + 1)
                + ": "
                + plan.get(i));
        faults.inject(plan.get(i));
        if (random.nextInt(4) > 0
            || i == plan.size() - 1
            || plan.get(i + 1) == Fault.ALL_WORKERS_KILLED_IN_AN_OUTAGE) {
          awaitProgress();
          if (i % 5 == 0) {
            workers.diagnostics.readMetrics();
          }
        } else {
          Await.pause(Duration.ofMillis(random.nextInt(2000)));
        }
      }
    }
    awaitEach(Flow::isDone)
        .forEach(name -> System.out.println(name + " is behind, and what it lacks counts as lost"));
    workers.restartFailedTasks();
    workers.diagnostics.readMetrics();
    delete();
  }

  void submit() {
    flows.forEach(flow -> workers.submit(flow, 2));
  }

  void delete() {
    flows.forEach(flow -> workers.api().delete(flow.name));
  }

  void awaitProgress() {
    Map<Flow, Long> before = flows.stream().collect(Collectors.toMap(flow -> flow, Flow::progress));
    assertThat(awaitEach(flow -> flow.progress() > before.get(flow)))
        .as(() -> "flows that make no progress, among " + workers.statuses())
        .isEmpty();
  }

  /** Returns the names of the flows for which the condition did not hold before the timeout. */
  private List<String> awaitEach(Predicate<Flow> condition) {
    List<Flow> waiting = new ArrayList<>(flows);
    workers.await(
        PROGRESS_TIMEOUT,
        () -> {
          waiting.removeIf(condition);
          return waiting.isEmpty();
        });
    return waiting.stream().map(flow -> flow.name).toList();
  }
}
