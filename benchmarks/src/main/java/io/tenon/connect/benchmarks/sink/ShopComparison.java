package io.tenon.connect.benchmarks.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.benchmarks.harness.BenchmarkResult;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.InterleavedRuns;
import io.tenon.connect.benchmarks.harness.SinkTrials;
import io.tenon.connect.benchmarks.workload.ShopEvents;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Measures what foreign keys in the target cost a connector that replicates a shop. */
public final class ShopComparison {
  private final CommandLine arguments;
  private final Database database;
  private final ShopEvents events;
  private final ConnectWorker worker;
  private int count;

  private enum Target {
    PLAIN("No foreign keys", parent -> ""),
    RESTRICTING("Foreign keys", parent -> "REFERENCES " + parent),
    CASCADING("With cascades", parent -> "REFERENCES " + parent + " ON DELETE CASCADE");

    private final String label;
    private final String ddl;

    Target(String label, UnaryOperator<String> referenceTo) {
      this.label = label;
      ddl = ShopEvents.ddl(referenceTo);
    }

    @Override
    public String toString() {
      return label;
    }
  }

  public ShopComparison(CommandLine arguments, LocalStack stack, Database database, Topics topics) {
    this.arguments = arguments;
    this.database = database;
    events = new ShopEvents(topics);
    worker = stack.startWorker(arguments.worker("shop", List.of(PluginArchive.suite())));
  }

  public List<BenchmarkResult> results() {
    // The worker's first run is slow, whichever target it has.
    speed(Target.CASCADING);
    Map<Target, Double> speeds =
        InterleavedRuns.medians("shop", List.of(Target.values()), arguments.runs(), this::speed);
    worker.stop();
    double plain = requireNonNull(speeds.get(Target.PLAIN));
    return speeds.entrySet().stream()
        .map(
            target ->
                BenchmarkResult.of("shop", target.getKey(), target.getValue())
                    .withRemark(
                        target.getKey() == Target.PLAIN
                            ? ""
                            : BenchmarkResult.format(
                                "%.0f%% of the speed with none", 100 * target.getValue() / plain)))
        .toList();
  }

  /**
   * Returns the records per second, from the connector's submission until its last offset is
   * stored.
   */
  private double speed(Target target) {
    String name = "shop_" + ++count;
    database.execute("DROP TABLE IF EXISTS items, orders, customers, tenon_offsets; " + target.ddl);
    database.execute("CHECKPOINT");
    long start = System.nanoTime();
    worker.api().call("PUT", "/connectors/" + name + "/config", config(name));
    long end =
        SinkTrials.await(
            this::isWritten, () -> worker.api().checkHealthy(name), Duration.ofMillis(50));
    worker.api().delete(name);
    if (!events.matchesModel(database)) {
      throw new IllegalStateException("The sink gave wrong tables with: " + target);
    }
    return events.records() * 1e9 / (end - start);
  }

  /** A partition's row has format 3 while earlier offsets wait. */
  private boolean isWritten() {
    return database.number("SELECT count(to_regclass('tenon_offsets'))") > 0
        && database.number(
                "SELECT coalesce(sum(next_offset), 0) FROM tenon_offsets WHERE format_version < 3")
            == events.records();
  }

  private Map<String, String> config(String name) {
    Map<String, String> config = new HashMap<>(database.login());
    config.put("connector.class", "io.tenon.connect.jdbc.JdbcTableSinkConnector");
    config.put("topics.regex", Pattern.quote(ShopEvents.TOPIC_PREFIX) + ".*");
    config.put("consumer.override.isolation.level", "read_committed");
    config.put("errors.tolerance", "all");
    config.put("errors.deadletterqueue.topic.name", name + "-dead");
    config.put("errors.deadletterqueue.topic.replication.factor", "1");
    for (String part : List.of("key", "value")) {
      config.put(part + ".converter", "org.apache.kafka.connect.json.JsonConverter");
      config.put(part + ".converter.schemas.enable", "false");
    }
    return config;
  }
}
