package io.tenon.connect.benchmarks.script;

import io.tenon.connect.benchmarks.harness.BenchmarkResult;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.InterleavedRuns;
import io.tenon.connect.benchmarks.harness.PeerProcess;
import io.tenon.connect.benchmarks.harness.SinkTrials;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Downloads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/**
 * Runs the aggregate workloads with SqlConnector on its defaults, and with the Kafka Streams peer.
 */
public final class ScriptComparison {
  private static final String TENON = "Tenon";
  private static final String PEER = "Streams";
  private static final int MANY_KEYS = 10_000_000;
  private static final int LATENCY_SAMPLES = 200;

  /** Results have all been written once their topic has not grown for this long. */
  private static final Duration QUIET = Duration.ofSeconds(3);

  private final CommandLine arguments;
  private final LocalStack stack;
  private final Topics topics;
  private int trials;

  public ScriptComparison(CommandLine arguments, LocalStack stack, Topics topics) {
    this.arguments = arguments;
    this.stack = stack;
    this.topics = topics;
  }

  public List<BenchmarkResult> results() {
    List<BenchmarkResult> results = new ArrayList<>();
    ConnectWorker worker =
        stack.startWorker(arguments.worker("script", List.of(PluginArchive.suite())));
    try (PeerProcess peer =
        new PeerProcess(
            "script.StreamsAggregate",
            Downloads.streams(),
            stack.scratch(),
            stack.broker().address())) {
      if (arguments.parts().contains("aggregate")) {
        results.addAll(
            compare(
                "aggregate, 1,000",
                new AggregateWorkload(topics, false, 1_000, 8_000_000),
                worker,
                peer));
        results.addAll(
            compare(
                "aggregate, 200,000",
                new AggregateWorkload(topics, false, 200_000, 3_500_000),
                worker,
                peer));
      }
      if (arguments.parts().contains("retract")) {
        results.addAll(
            compare(
                "retract, 1,000",
                new AggregateWorkload(topics, true, 1_000, 2_500_000),
                worker,
                peer));
        results.addAll(
            compare(
                "retract, 200,000",
                new AggregateWorkload(topics, true, 200_000, 1_500_000),
                worker,
                peer));
      }
      if (arguments.parts().contains("script-latency")) {
        results.add(latency(worker));
      }
    } finally {
      worker.stop();
    }
    if (arguments.parts().contains("large-state")) {
      ConnectWorker small = stack.startWorker(arguments.smallWorker("large-state"));
      double speed = runTenon(new AggregateWorkload(topics, false, MANY_KEYS, MANY_KEYS), small);
      results.add(BenchmarkResult.of("10M groups", "Tenon, 512 MB", speed));
    }
    return results;
  }

  private List<BenchmarkResult> compare(
      String work, AggregateWorkload workload, ConnectWorker worker, PeerProcess peer) {
    Map<String, Double> speeds =
        InterleavedRuns.medians(
            work,
            arguments.alone() ? List.of(TENON) : List.of(TENON, PEER),
            arguments.runs(),
            product ->
                product.equals(TENON)
                    ? runTenon(workload, worker)
                    : run(
                        workload,
                        output ->
                            peer.send(
                                (workload.isTable ? "table " : "stream ")
                                    + workload.topic
                                    + " "
                                    + output),
                        output -> peer.checkHealth(),
                        output -> peer.send("stop")));
    topics.delete(workload.topic);
    return BenchmarkResult.compared(work, speeds);
  }

  private double runTenon(AggregateWorkload workload, ConnectWorker worker) {
    return run(
        workload,
        output -> submit(worker, output, workload.script(output)),
        worker.api()::checkHealthy,
        worker.api()::delete);
  }

  private void submit(ConnectWorker worker, String name, String script) {
    worker
        .api()
        .call(
            "PUT",
            "/connectors/" + name + "/config",
            Map.of(
                "connector.class",
                "io.tenon.connect.sql.SqlConnector",
                "bootstrap.servers",
                stack.broker().address(),
                "state.dir",
                stack.scratch().toString(),
                "errors.tolerance",
                "all",
                "errors.deadletterqueue.topic.name",
                "dead",
                "sql",
                script));
  }

  /** Returns the records per second, from the job's submission until its last result is written. */
  private double run(
      AggregateWorkload workload,
      Consumer<String> start,
      Consumer<String> checkHealth,
      Consumer<String> stop) {
    String output = "totals_" + ++trials;
    topics.create(output, 1, Map.of("message.timestamp.type", "LogAppendTime"));
    long submitted = System.currentTimeMillis();
    start.accept(output);
    SinkTrials.await(
        () -> topics.committed("tenon-sql-" + output, workload.topic::equals) >= workload.records,
        () -> checkHealth.accept(output),
        Duration.ofSeconds(1));
    for (long size = -1; size != topics.size(output); Await.pause(QUIET)) {
      size = topics.size(output);
    }
    stop.accept(output);
    long finished = workload.checkResults(topics, output);
    topics.names().stream()
        .filter(topic -> topic.equals(output) || topic.startsWith("tenon-sql-" + output + "-"))
        .forEach(topics::delete);
    return workload.records * 1e3 / (finished - submitted);
  }

  /** Times each record from its sending until its group's row is committed, through one shuffle. */
  private BenchmarkResult latency(ConnectWorker worker) {
    topics.create("idle", 1);
    topics.create("idle_counts", 1);
    submit(
        worker,
        "idle",
        "CREATE STREAM idle (k STRING) WITH (VALUE_FORMAT='JSON'); CREATE TABLE idle_counts AS"
            + " SELECT k, COUNT(*) FROM idle GROUP BY k");
    double[] millis = new double[LATENCY_SAMPLES + 1];
    Random random = new Random(1);
    try (KafkaConsumer<String, String> results = topics.follow("idle_counts")) {
      for (int i = 0; i < millis.length; i++) {
        Await.pause(Duration.ofMillis(random.nextInt(500)));
        long sent = System.nanoTime();
        topics.send("idle", null, "{\"k\":\"k\"}");
        millis[i] =
            (SinkTrials.await(
                        () -> !results.poll(Duration.ofSeconds(1)).isEmpty(),
                        () -> worker.api().checkHealthy("idle"),
                        Duration.ZERO)
                    - sent)
                / 1e6;
      }
    }
    worker.api().delete("idle");
    double[] sorted = Arrays.stream(millis).skip(1).sorted().toArray();
    return BenchmarkResult.of("script-latency", TENON, 0)
        .withRemark(
            BenchmarkResult.format(
                "median %.0f ms, 99th percentile %.0f ms",
                BenchmarkResult.percentile(sorted, 50), BenchmarkResult.percentile(sorted, 99)));
  }
}
