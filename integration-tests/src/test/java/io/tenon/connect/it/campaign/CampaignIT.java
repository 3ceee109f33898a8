package io.tenon.connect.it.campaign;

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
 * Numbered records flow through every connector while faults strike. The profile {@code campaign}
 * makes it long. The seed decides the faults and the records, but not their timing.
 */
@Timeout(value = 1, unit = TimeUnit.HOURS, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CampaignIT {
  private static final Rig RIG = new Rig();
  private static final long SEED = Long.getLong("campaign.seed");

  /** How often a long campaign injects each kind of fault. */
  private static final int ROUNDS = Integer.getInteger("campaign.rounds", 10);

  private final Random random = new Random(SEED);

  @AfterAll
  static void stopServers() {
    RIG.close();
  }

  @Test
  void exactlyOnceLosesAndRepeatsNothing() {
    List<Flow> flows = Flow.all(RIG, "once", Guarantee.EXACTLY_ONCE);
    try (Workers workers = RIG.startWorkers("once", 2, Guarantee.EXACTLY_ONCE)) {
      new Round(RIG, workers, flows)
          .run(
              Rig.LONG ? Fault.deal(ROUNDS, Fault.ALL, random) : Fault.deal(1, Fault.QUICK, random),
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
  void atLeastOnceLosesNothingWhereABrokenCommitOrderDoes() {
    List<Flow> flows =
        Rig.LONG
            ? Flow.all(RIG, "least", Guarantee.AT_LEAST_ONCE)
            : List.of(
                new EventFlow(RIG, "least_inserts", RIG::onPostgres, Guarantee.AT_LEAST_ONCE),
                new EventFlow(RIG, "least_appended", RIG::onClickHouse, Guarantee.AT_LEAST_ONCE),
                new QueryFlow(RIG, "least_query", Guarantee.AT_LEAST_ONCE));
    Flow broken = new EventFlow(RIG, "broken", RIG::onPostgres, Guarantee.AT_LEAST_ONCE);
    broken.set("connector.class=" + EagerSink.class.getName());
    List<Fault> plan = new ArrayList<>(List.of(Fault.ALL_WORKERS_KILLED_IN_AN_OUTAGE));
    plan.addAll(Fault.deal(Rig.LONG ? Math.min(6, ROUNDS) : 0, Fault.ALL, random));
    try (Workers workers = RIG.startWorkers("least", Rig.LONG ? 2 : 1, Guarantee.AT_LEAST_ONCE)) {
      new Round(RIG, workers, Stream.concat(flows.stream(), Stream.of(broken)).toList())
          .run(plan, random);

      check(workers, flows, Guarantee.AT_LEAST_ONCE);
      Verdict verdict = broken.result();
      assertThat(verdict.lost()).isNotEmpty().hasSizeLessThan(verdict.expected());
      assertThat(verdict.strange()).isEmpty();
      assertThatThrownBy(() -> check(workers, List.of(broken), Guarantee.AT_LEAST_ONCE))
          .hasMessageContaining("broken: " + verdict);
    }
  }

  private static void check(Workers workers, List<Flow> flows, Guarantee guarantee) {
    List<String> broken = new ArrayList<>(workers.evidence.unexplained);
    Stream<String> words = workers.evidence.words();
    for (Flow flow : flows) {
      judge(flow.name, flow.result(), guarantee, broken);
      if (flow instanceof TopicFlow read) {
        judge(flow.name + ", dead letters", read.deadLetters(), Guarantee.AT_LEAST_ONCE, broken);
        words = Stream.concat(words, read.errors());
      }
    }
    assertThat(broken).as("promises broken with the seed %s", SEED).isEmpty();
    assertThat(workers.evidence.deaths().filter(trace -> trace.contains("io.tenon")))
        .as("tasks that Tenon has failed")
        .isEmpty();
    assertThat(workers.evidence.words().anyMatch(line -> line.contains(" = [hidden]")))
        .as("whether the search reaches the lines where a secret would be")
        .isTrue();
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
