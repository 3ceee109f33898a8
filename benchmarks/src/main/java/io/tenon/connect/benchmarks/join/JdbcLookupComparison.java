package io.tenon.connect.benchmarks.join;

import io.tenon.connect.benchmarks.harness.BenchmarkResult;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.InterleavedRuns;
import io.tenon.connect.benchmarks.harness.PeerProcess;
import io.tenon.connect.benchmarks.workload.Customers;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import io.tenon.connect.benchmarks.workload.Workload;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.Postgres;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.process.Downloads;
import java.util.ArrayList;
import java.util.List;

/** Joins a topic of orders to their customers in PostgreSQL, with JdbcLookup and with Flink. */
public final class JdbcLookupComparison {
  public static final String LOOKUP = "io.tenon.connect.jdbc.JdbcLookup";

  private static final List<String> CACHES = List.of("NONE", "PARTIAL");

  private final CommandLine arguments;
  private final LocalStack stack;
  private final Database database;

  public JdbcLookupComparison(CommandLine arguments, LocalStack stack, Database database) {
    this.arguments = arguments;
    this.stack = stack;
    this.database = database;
  }

  public List<BenchmarkResult> results() {
    List<BenchmarkResult> results = new ArrayList<>(compareWithFlink());
    if (arguments.parts().contains("memory")) {
      Customers.add(database, ShopOrder.CUSTOMERS, Workload.LARGE * ShopOrder.CUSTOMERS);
      ConnectWorker small = stack.startWorker(arguments.smallWorker("join-small"));
      try (Topics topics = stack.broker().topics()) {
        JoinTrials trials = JoinTrials.large(stack.broker().address(), topics);
        for (String cache : CACHES) {
          double speed =
              trials.runTenon(small.api(), LOOKUP, Customers.lookup(database.url(), cache), false);
          results.add(BenchmarkResult.inSmallHeap("join, " + cache, speed, results));
        }
      }
      small.stop();
    }
    return results;
  }

  private List<BenchmarkResult> compareWithFlink() {
    String broker = stack.broker().address();
    ConnectWorker worker =
        stack.startWorker(arguments.worker("join", List.of(PluginArchive.suite())));
    try (Topics topics = stack.broker().topics();
        PeerProcess flink =
            new PeerProcess(
                "join.FlinkJoin",
                Downloads.flink(),
                stack.scratch(),
                broker,
                JoinTrials.ORDERS,
                database.url(),
                Postgres.USER,
                Postgres.PASSWORD)) {
      JoinTrials trials = new JoinTrials(broker, topics, 1);
      return InterleavedRuns.paired(
          "join",
          CACHES,
          "Flink",
          arguments,
          (cache, largeBatches) ->
              trials.runTenon(
                  worker.api(), LOOKUP, Customers.lookup(database.url(), cache), largeBatches),
          cache ->
              trials.run(
                  output -> flink.send(cache + " " + output),
                  output -> flink.checkHealth(),
                  output -> {}));
    } finally {
      worker.stop();
    }
  }
}
