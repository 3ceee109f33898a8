package io.tenon.connect.it.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.Await;
import io.tenon.connect.localstack.ConnectWorker;
import io.tenon.connect.localstack.FaultProxy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Numbered records flow through every connector while faults strike. The profile {@code campaign}
 * makes it long. The seed decides the faults and the records, but not their timing.
 */
class CampaignIT {
  private static final Rig RIG = new Rig();
  private static final long SEED = Long.getLong("campaign.seed");

  private static final boolean LONG = Boolean.getBoolean("campaign.long");
  private static final int CYCLES = Integer.getInteger("campaign.cycles", 100);
  private static final int WARM_UP_CYCLES = 2;

  /** The worker's own threads that come and go with its load. */
  private static final String POOLED =
      "qtp.*|pool-.*|process"
          + " reaper|ForkJoinPool.*|SourceTaskOffsetCommitter.*|StartAndStopExecutor.*|ForwardRequestExecutor.*";

  private final Random random = new Random(SEED);

  @AfterAll
  static void stopServers() {
    RIG.close();
  }

  @Test
  void exactlyOnceLosesAndRepeatsNothing() throws IOException {
    List<Flow> flows = Flow.all(RIG, "once", Guarantee.EXACTLY_ONCE);
    try (Workers workers = RIG.startWorkers("once", 2, Guarantee.EXACTLY_ONCE)) {
      new Round(RIG, workers, flows)
          .run(
              LONG ? Fault.deal(10, Fault.ALL, random) : Fault.deal(1, Fault.QUICK, random),
              random);

      check(workers, flows, Guarantee.EXACTLY_ONCE);
      assertThat(RIG.proxies()).allMatch(proxy -> proxy.repliesLost() > 0);
      SinkFlow events =
          (SinkFlow) flows.stream().filter(EventFlow.class::isInstance).findFirst().orElseThrow();
      events.target.execute("INSERT INTO t (n) VALUES (1)");
      assertThat(events.result().keeps(Guarantee.EXACTLY_ONCE))
          .as("the verdict on a repeat")
          .isFalse();
    }
  }

  @Test
  void atLeastOnceLosesNothingWhereABrokenCommitOrderDoes() throws IOException {
    List<Flow> flows =
        LONG
            ? Flow.all(RIG, "least", Guarantee.AT_LEAST_ONCE)
            : List.of(
                new EventFlow(RIG, "least_inserts", RIG::onPostgres, Guarantee.AT_LEAST_ONCE),
                new EventFlow(RIG, "least_appended", RIG::onClickHouse, Guarantee.AT_LEAST_ONCE),
                new QueryFlow(RIG, "least_query", Guarantee.AT_LEAST_ONCE));
    Flow broken = new EventFlow(RIG, "broken", RIG::onPostgres, Guarantee.AT_LEAST_ONCE);
    broken.set("connector.class=" + EagerSink.class.getName());
    List<Fault> plan = new ArrayList<>(List.of(Fault.ALL_WORKERS_KILLED_IN_AN_OUTAGE));
    plan.addAll(Fault.deal(LONG ? 6 : 0, Fault.ALL, random));
    try (Workers workers = RIG.startWorkers("least", LONG ? 2 : 1, Guarantee.AT_LEAST_ONCE)) {
      new Round(RIG, workers, Stream.concat(flows.stream(), Stream.of(broken)).toList())
          .run(plan, random);

      check(workers, flows, Guarantee.AT_LEAST_ONCE);
      assertThat(broken.result().lost()).isNotEmpty();
    }
  }

  @Test
  @Tag("campaign")
  void connectorsThatComeAndGoLeaveNothingBehind() throws IOException {
    RIG.proxies().forEach(FaultProxy::cut);
    List<Flow> flows = Flow.all(RIG, "leaks", Guarantee.EXACTLY_ONCE);
    try (Workers workers = RIG.startWorkers("leaks", 1, Guarantee.EXACTLY_ONCE);
        Traffic traffic = new Traffic(RIG.topics, flows, random)) {
      Round round = new Round(RIG, workers, flows);
      Footprint before = afterCycles(WARM_UP_CYCLES, round, workers);

      Footprint after = afterCycles(CYCLES, round, workers);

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
      assertThat(after.beans()).isEqualTo(before.beans());
      assertThat(after.files()).isLessThanOrEqualTo(before.files() + 2);
      assertThat(after.heap() - before.heap()).isLessThan(3 << 20);
    }
  }

  private static Footprint afterCycles(int cycles, Round round, Workers workers) {
    for (int i = 0; i < cycles; i++) {
      round.submit();
      round.awaitProgress();
      round.delete();
    }
    ConnectWorker worker = workers.all.get(0);
    Await.until(
        "the tasks to end",
        () ->
            worker.threadNames().stream()
                .noneMatch(name -> name.matches("(task|connector)-thread-.*")));
    // The JDK's HTTP client ends when it is collected, which the probe brings about.
    Await.until(
        "the HTTP client to end",
        () ->
            Footprint.of(worker).threads().stream()
                .noneMatch(name -> name.startsWith("HttpClient")));
    Await.until(
        "the connections to close",
        () -> RIG.proxies().stream().allMatch(proxy -> proxy.connections() == 0));
    return Footprint.of(worker);
  }

  private static Map<String, Long> kinds(List<String> threads) {
    return threads.stream()
        .collect(
            Collectors.groupingBy(name -> name.replaceAll("\\d+", "N"), Collectors.counting()));
  }

  private static void check(Workers workers, List<Flow> flows, Guarantee guarantee) {
    List<String> broken = new ArrayList<>(workers.unexplained);
    Stream<String> words = workers.words();
    for (Flow flow : flows) {
      judge(flow.name, flow.result(), guarantee, broken);
      if (flow instanceof TopicFlow read) {
        judge(flow.name + ", dead letters", read.deadLetters(), Guarantee.AT_LEAST_ONCE, broken);
        words = Stream.concat(words, read.errors());
      }
    }
    assertThat(broken).as("promises broken with the seed %s", SEED).isEmpty();
    assertThat(words.filter(line -> Rig.SECRETS.stream().anyMatch(line::contains)))
        .as("lines with a secret")
        .isEmpty();
  }

  private static void judge(
      String what, Verdict verdict, Guarantee guarantee, List<String> broken) {
    System.out.println(what + ": " + verdict);
    if (verdict.expected() == 0 || !verdict.keeps(guarantee)) {
      broken.add(what + ": " + verdict);
    }
  }
}
