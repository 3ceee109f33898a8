package io.tenon.connect.it.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Sends numbered records through every connector while faults are injected. The profile {@code
 * campaign} makes the run long. The seed determines the faults and the records, but not their
 * timing.
 */
@Timeout(value = 1, unit = TimeUnit.HOURS, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CampaignIT {
  private static final CampaignServers SERVERS = new CampaignServers();
  private static final long SEED = Long.getLong("campaign.seed");

  /** How often a long campaign injects each kind of fault. */
  private static final int ROUNDS = Integer.getInteger("campaign.rounds", 10);

  private final Random random = new Random(SEED);

  @AfterAll
  static void stopServers() {
    SERVERS.close();
  }

  @Test
  void exactlyOnceHasNoLossOrDuplicate() {
    List<Flow> flows = Flow.all(SERVERS, "once", Guarantee.EXACTLY_ONCE);
    try (WorkerCluster workers = SERVERS.startWorkers("once", 2, Guarantee.EXACTLY_ONCE)) {
      new CampaignRun(SERVERS, workers, flows)
          .run(
              CampaignServers.LONG
                  ? Fault.shuffled(ROUNDS, Fault.ALL, random)
                  : Fault.shuffled(1, Fault.QUICK, random),
              random);

      check(workers, flows, Guarantee.EXACTLY_ONCE);
      assertThat(SERVERS.proxies()).allMatch(proxy -> proxy.repliesLost() > 0);
      SinkFlow events =
          (SinkFlow)
              flows.stream().filter(AvroInsertFlow.class::isInstance).findFirst().orElseThrow();
      events.database.execute("INSERT INTO t (n) VALUES (1)");
      assertThat(events.diff().satisfies(Guarantee.EXACTLY_ONCE))
          .as("whether a table with a duplicate passes")
          .isFalse();
    }
  }

  @Test
  void atLeastOnceLosesNothingWhereABrokenCommitOrderDoes() {
    List<Flow> flows =
        CampaignServers.LONG
            ? Flow.all(SERVERS, "least", Guarantee.AT_LEAST_ONCE)
            : List.of(
                new AvroInsertFlow(
                    SERVERS, "least_inserts", SERVERS::onPostgres, Guarantee.AT_LEAST_ONCE),
                new AvroInsertFlow(
                    SERVERS, "least_appended", SERVERS::onClickHouse, Guarantee.AT_LEAST_ONCE),
                new StreamQueryFlow(SERVERS, "least_query", Guarantee.AT_LEAST_ONCE));
    Flow broken =
        new AvroInsertFlow(SERVERS, "broken", SERVERS::onPostgres, Guarantee.AT_LEAST_ONCE);
    broken.set("connector.class=" + EarlyCommitSink.class.getName());
    List<Fault> plan = new ArrayList<>(List.of(Fault.ALL_WORKERS_KILLED_IN_AN_OUTAGE));
    plan.addAll(Fault.shuffled(CampaignServers.LONG ? Math.min(6, ROUNDS) : 0, Fault.ALL, random));
    try (WorkerCluster workers =
        SERVERS.startWorkers("least", CampaignServers.LONG ? 2 : 1, Guarantee.AT_LEAST_ONCE)) {
      new CampaignRun(SERVERS, workers, Stream.concat(flows.stream(), Stream.of(broken)).toList())
          .run(plan, random);

      check(workers, flows, Guarantee.AT_LEAST_ONCE);
      ResultDiff diff = broken.diff();
      assertThat(diff.lost()).isNotEmpty().hasSizeLessThan(diff.expected());
      assertThat(diff.unexpected()).isEmpty();
      assertThatThrownBy(() -> check(workers, List.of(broken), Guarantee.AT_LEAST_ONCE))
          .hasMessageContaining("broken: " + diff);
    }
  }

  private static void check(WorkerCluster workers, List<Flow> flows, Guarantee guarantee) {
    List<String> broken = new ArrayList<>(workers.diagnostics.unexplainedFailures);
    Stream<String> words = workers.diagnostics.lines();
    for (Flow flow : flows) {
      checkResult(flow.name, flow.diff(), guarantee, broken);
      if (flow instanceof TopicFlow read) {
        checkResult(
            flow.name + ", dead letters", read.deadLetterDiff(), Guarantee.AT_LEAST_ONCE, broken);
        words = Stream.concat(words, read.errors());
      }
    }
    assertThat(broken).as("guarantees broken with the seed %s", SEED).isEmpty();
    assertThat(workers.diagnostics.taskFailures().filter(trace -> trace.contains("io.tenon")))
        .as("tasks that Tenon has failed")
        .isEmpty();
    assertThat(workers.diagnostics.lines().anyMatch(line -> line.contains(" = [hidden]")))
        .as("whether the search reaches the lines where a secret would be")
        .isTrue();
    assertThat(words.filter(line -> CampaignServers.SECRETS.stream().anyMatch(line::contains)))
        .as("lines with a secret")
        .isEmpty();
  }

  private static void checkResult(
      String what, ResultDiff diff, Guarantee guarantee, List<String> broken) {
    System.out.println(what + ": " + diff);
    if (diff.expected() == 0 || !diff.satisfies(guarantee)) {
      broken.add(what + ": " + diff);
    }
  }
}
