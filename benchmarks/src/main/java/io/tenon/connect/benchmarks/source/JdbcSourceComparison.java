package io.tenon.connect.benchmarks.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.benchmarks.harness.BenchmarkResult;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.InterleavedRuns;
import io.tenon.connect.benchmarks.harness.TopicTrial;
import io.tenon.connect.benchmarks.join.JoinTrials;
import io.tenon.connect.benchmarks.workload.ConverterCandidate;
import io.tenon.connect.benchmarks.workload.OrderStructs;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import io.tenon.connect.benchmarks.workload.Workload;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.kafka.ConnectApi;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.Topics;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.source.SourceConnector;

/**
 * Measures the initial read of a PostgreSQL table, compared with a source that emits the same
 * records from memory.
 */
public final class JdbcSourceComparison {
  private static final int ROWS = 1_000_000;
  private static final int ROWS_OF_AN_INSERT = 10_000;

  private final CommandLine arguments;
  private final LocalStack stack;
  private final Database database;
  private final Topics topics;
  private int count;

  public JdbcSourceComparison(CommandLine arguments, LocalStack stack) {
    this.arguments = arguments;
    this.stack = stack;
    database = stack.postgres().createDatabase("benchmark");
    topics = stack.broker().topics();
  }

  public List<BenchmarkResult> results() {
    try (database;
        topics) {
      database.execute("CREATE TABLE orders (" + ShopOrder.COLUMNS + ")");
      fill(0, ROWS);
      Path peer =
          stack.plugin(
              SourceConnector.class,
              MemorySource.class,
              MemorySource.Emitter.class,
              ShopOrder.class,
              OrderStructs.class);
      ConnectWorker worker =
          stack.startWorker(arguments.worker("source", List.of(PluginArchive.suite(), peer)));
      Map<String, Double> speeds =
          InterleavedRuns.medians(
              "source",
              List.of("Tenon", "Memory", "Tenon batched", "Memory batched"),
              arguments.runs(),
              candidate -> run(worker.api(), candidate, ROWS));
      worker.stop();
      List<BenchmarkResult> results = new ArrayList<>();
      speeds.forEach(
          (candidate, speed) ->
              results.add(
                  BenchmarkResult.of("source", candidate, speed)
                      .withSpeedup(
                          candidate.startsWith("Tenon")
                              ? null
                              : speeds.get(candidate.replace("Memory", "Tenon")))));
      if (arguments.parts().contains("memory")) {
        fill(ROWS, Workload.LARGE * ROWS);
        ConnectWorker small = stack.startWorker(arguments.smallWorker("source-small"));
        results.add(
            BenchmarkResult.inSmallHeap(
                "source",
                run(small.api(), "Tenon", Workload.LARGE * ROWS),
                requireNonNull(speeds.get("Tenon"))));
        small.stop();
      }
      return results;
    }
  }

  private double run(ConnectApi worker, String candidate, int rows) {
    String name = "read-" + ++count + "-";
    Map<String, String> config =
        new HashMap<>(
            Map.of(
                "key.converter",
                ConverterCandidate.KAFKA_JSON.className,
                "key.converter.schemas.enable",
                "false",
                "value.converter",
                ConverterCandidate.KAFKA_JSON.className,
                "value.converter.schemas.enable",
                "false"));
    if (candidate.startsWith("Tenon")) {
      config.putAll(database.login());
      config.putAll(
          Map.of(
              "connector.class",
              "io.tenon.connect.jdbc.JdbcTableSourceConnector",
              "mode",
              "incrementing",
              "incrementing.column.name",
              "id",
              "topic.prefix",
              name));
    } else {
      config.putAll(
          Map.of(
              "connector.class",
              MemorySource.class.getName(),
              "topic",
              name + "orders",
              "records",
              Integer.toString(rows)));
    }
    if (candidate.endsWith("batched")) {
      config.put("producer.override.batch.size", Integer.toString(JoinTrials.PRODUCER_BATCH));
    }
    return new TopicTrial(topics, name + "orders", rows)
        .speed(
            output -> worker.submit(output, config),
            worker::checkHealthy,
            worker::delete,
            id -> ShopOrder.of(id, id).tree());
  }

  private void fill(int from, int to) {
    for (int first = from; first < to; first += ROWS_OF_AN_INSERT) {
      database.execute(
          IntStream.range(first, first + ROWS_OF_AN_INSERT)
              .mapToObj(id -> ShopOrder.of(id, id).sql())
              .collect(joining(",", "INSERT INTO orders VALUES ", "")));
    }
    database.execute("VACUUM ANALYZE orders");
    database.execute("CHECKPOINT");
  }
}
