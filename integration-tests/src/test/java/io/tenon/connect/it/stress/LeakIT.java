package io.tenon.connect.it.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.process.Await;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Creates and deletes every connector over and over, on one worker. */
@Tag("campaign")
class LeakIT {
  private static final CampaignServers SERVERS = new CampaignServers();
  private static final int CYCLES = Integer.getInteger("campaign.cycles", 100);
  private static final int WARM_UP_CYCLES = 2;

  /** The worker's own threads that come and go with its load. */
  private static final String POOLED =
      "qtp.*|pool-.*|process"
          + " reaper|ForkJoinPool.*|SourceTaskOffsetCommitter.*|StartAndStopExecutor.*|ForwardRequestExecutor.*";

  @AfterAll
  static void stopServers() {
    SERVERS.close();
  }

  @ParameterizedTest
  @EnumSource
  void connectorsThatComeAndGoLeaveNothingBehind(Guarantee guarantee) {
    String prefix = guarantee.isExact() ? "leaks_once" : "leaks_least";
    List<Flow> flows = Flow.all(SERVERS, prefix, guarantee);
    try (WorkerCluster workers = SERVERS.startWorkers(prefix, 1, guarantee);
        LoadGenerator load = new LoadGenerator(SERVERS.topics, flows, new Random(1))) {
      CampaignRun run = new CampaignRun(SERVERS, workers, flows);
      ResourceSnapshot before = afterCycles(WARM_UP_CYCLES, run, workers);

      ResourceSnapshot after = afterCycles(CYCLES, run, workers);

      System.out.println(
          "Heap "
              + before.heap()
              + " to "
              + after.heap()
              + ", files "
              + before.files()
              + " to "
              + after.files()
              + ", threads "
              + before.threads().size()
              + " to "
              + after.threads().size()
              + ", grown: "
              + after.growthSince(before).stream().limit(10).toList());
      assertThat(after.threads()).noneMatch(name -> name.contains("tenon"));
      assertThat(kinds(after.threads()))
          .allSatisfy(
              (kind, count) ->
                  assertThat(count)
                      .as(kind)
                      .isLessThanOrEqualTo(
                          kinds(before.threads()).getOrDefault(kind, 0L)
                              + (kind.matches(POOLED) ? 10 : 0)));
      assertThat(after.growthSince(before))
          .noneMatch(type -> type.getKey().startsWith("io.tenon") && type.getValue() > 500);
      assertThat(beans(after)).isEqualTo(beans(before));
      assertThat(after.files()).isLessThanOrEqualTo(before.files() + 2);
      assertThat(after.heap() - before.heap()).isLessThan(3 << 20);
    }
  }

  private static ResourceSnapshot afterCycles(int cycles, CampaignRun run, WorkerCluster workers) {
    for (int i = 0; i < cycles; i++) {
      run.submit();
      run.awaitProgress();
      run.delete();
    }
    ConnectWorker worker = workers.all.get(0);
    Await.until(
        "the tasks to end",
        () ->
            worker.threadNames().stream()
                .noneMatch(name -> name.matches("(task|connector)-thread-.*")));
    // The JDK's HTTP client ends its threads when it is garbage collected, which the probe
    // triggers.
    Await.until(
        "the HTTP client to end",
        () ->
            ResourceSnapshot.of(worker).threads().stream()
                .noneMatch(name -> name.startsWith("HttpClient")));
    Await.until(
        "the connections to close",
        () -> SERVERS.proxies().stream().allMatch(proxy -> proxy.connections() == 0));
    return ResourceSnapshot.of(worker);
  }

  /**
   * Leaves out the beans that the worker's own client adds when it first talks to a broker, which
   * happens at an unpredictable time.
   */
  private static List<String> beans(ResourceSnapshot snapshot) {
    return snapshot.beans().stream()
        .filter(bean -> !bean.startsWith("kafka.connect:type=connect-node-metrics,"))
        .toList();
  }

  private static Map<String, Long> kinds(List<String> threads) {
    return threads.stream()
        .collect(
            Collectors.groupingBy(name -> name.replaceAll("\\d+", "N"), Collectors.counting()));
  }
}
