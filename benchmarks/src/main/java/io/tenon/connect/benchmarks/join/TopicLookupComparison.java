package io.tenon.connect.benchmarks.join;

import io.tenon.connect.benchmarks.harness.BenchmarkResult;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.InterleavedRuns;
import io.tenon.connect.benchmarks.harness.PeerProcess;
import io.tenon.connect.benchmarks.workload.Customers;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import io.tenon.connect.benchmarks.workload.Workload;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.process.Downloads;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Joins a topic of orders to a topic of customers, with TopicLookup and with Kafka Streams. */
public final class TopicLookupComparison {
  private static final String LOOKUP = "io.tenon.connect.transforms.TopicLookup";
  private static final String CUSTOMERS = "customers";
  private static final String MANY_CUSTOMERS = "many-customers";
  private static final int LARGE_TABLE = 5_000_000;

  private final CommandLine arguments;
  private final LocalStack stack;
  private final String broker;

  public TopicLookupComparison(CommandLine arguments, LocalStack stack) {
    this.arguments = arguments;
    this.stack = stack;
    broker = stack.broker().address();
  }

  /**
   * The small-heap run uses only RocksDB, because ten times as many customers do not fit in that
   * heap.
   */
  public List<BenchmarkResult> results() {
    List<BenchmarkResult> results = new ArrayList<>(compareWithStreams());
    if (arguments.parts().contains("memory")) {
      ConnectWorker small = stack.startWorker(arguments.smallWorker("table-small"));
      try (Topics topics = stack.broker().topics()) {
        Customers.fill(topics, MANY_CUSTOMERS, Workload.LARGE * ShopOrder.CUSTOMERS);
        Map<String, String> lookup = new HashMap<>(lookup("rocksdb", stack.scratch()));
        lookup.put("topic", MANY_CUSTOMERS);
        double speed =
            JoinTrials.large(broker, topics).runTenon(small.api(), LOOKUP, lookup, false);
        results.add(BenchmarkResult.inSmallHeap("table, rocksdb", speed, results));
      }
      small.stop();
    }
    return results;
  }

  /** Each run starts with an empty store. */
  private List<BenchmarkResult> compareWithStreams() {
    ConnectWorker worker =
        stack.startWorker(arguments.worker("table", List.of(PluginArchive.suite())));
    try (Topics topics = stack.broker().topics();
        PeerProcess streams =
            new PeerProcess(
                "join.StreamsJoin",
                Downloads.streams(),
                stack.scratch(),
                broker,
                JoinTrials.ORDERS,
                CUSTOMERS)) {
      Customers.fill(topics, CUSTOMERS, ShopOrder.CUSTOMERS);
      JoinTrials trials = new JoinTrials(broker, topics, 1);
      return InterleavedRuns.paired(
          "table",
          List.of("memory", "rocksdb"),
          "Streams",
          arguments,
          (store, largeBatches) ->
              trials.runTenon(worker.api(), LOOKUP, lookup(store, stack.scratch()), largeBatches),
          store ->
              trials.run(
                  output -> streams.send(store + " " + output),
                  output -> streams.checkHealth(),
                  output -> streams.send("stop")));
    } finally {
      worker.stop();
    }
  }

  /** The orders' customers are spread over the whole table. The second run follows a kill -9. */
  public List<BenchmarkResult> largeTableResults() {
    ConnectWorker worker = stack.startWorker(arguments.smallWorker("large-table"));
    try (Topics topics = stack.broker().topics()) {
      Customers.fill(topics, CUSTOMERS, LARGE_TABLE);
      JoinTrials trials = new JoinTrials(broker, topics, LARGE_TABLE / ShopOrder.CUSTOMERS);
      Map<String, String> lookup = lookup("rocksdb", stack.scratch());
      double loaded = trials.runTenon(worker.api(), LOOKUP, lookup, false);
      worker.kill();
      worker.start();
      double resumed = trials.runTenon(worker.api(), LOOKUP, lookup, false);
      List<String> times =
          Pattern.compile("Loaded topic " + CUSTOMERS + ": " + LARGE_TABLE + " rows in (\\d+ ms)")
              .matcher(worker.log())
              .results()
              .map(line -> line.group(1))
              .toList();
      return List.of(
          BenchmarkResult.of("5M rows", "loaded", loaded)
              .withRemark("in a 512 MB heap, after a load of " + times.get(0)),
          BenchmarkResult.of("5M rows", "resumed", resumed)
              .withRemark("after resuming in " + times.get(1)));
    }
  }

  private Map<String, String> lookup(String store, Path folder) {
    return Map.of(
        "bootstrap.servers",
        broker,
        "topic",
        CUSTOMERS,
        "key.format",
        "JSON",
        "key.format.schema",
        "id BIGINT",
        "value.format.schema",
        "name STRING, tier STRING",
        "on",
        "customer_id=id",
        "store",
        store,
        "store.dir",
        folder.toString());
  }
}
