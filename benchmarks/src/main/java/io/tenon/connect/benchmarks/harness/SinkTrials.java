package io.tenon.connect.benchmarks.harness;

import io.tenon.connect.benchmarks.workload.JdbcSinkCandidate;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import io.tenon.connect.benchmarks.workload.Workload;
import io.tenon.connect.benchmarks.workload.WorkloadShape;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.kafka.ConnectApi;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.process.Await;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Single measurements of a sink, each with a new connector and a new table. */
public final class SinkTrials {

  private static final Duration RUN_TIMEOUT = Duration.ofMinutes(20);
  private static final Duration IDLE_TIME = Duration.ofMillis(100);
  private static final int LATENCY_WARM_UP = 20;

  private final Database database;
  private final Topics topics;
  private List<String> tables = List.of();
  private int count;

  public SinkTrials(Database database, Topics topics) {
    this.database = database;
    this.topics = topics;
  }

  public double throughput(ConnectApi worker, JdbcSinkCandidate sink, Workload workload) {
    create(workload.topics, workload.shape);
    return speed(
        worker,
        "trial_" + ++count,
        sink.config(
            workload.consumerOptions(sink == JdbcSinkCandidate.TENON_JSON),
            database,
            workload.keyPattern == Workload.KeyPattern.DISTINCT),
        workload,
        "",
        database::rows);
  }

  /**
   * Returns the records per second, timed from the first row written to the last. Throws if the
   * resulting table is wrong.
   *
   * @param modifier as in {@link Workload#matchesModel}
   */
  public static double speed(
      ConnectApi worker,
      String name,
      Map<String, String> config,
      Workload workload,
      String modifier,
      Function<String, List<String>> rows) {
    worker.call("PUT", "/connectors/" + name + "/config", config);
    Runnable health = () -> worker.checkHealthy(name);
    long start =
        await(() -> !rows.apply(workload.startQuery()).isEmpty(), health, Duration.ofMillis(5));
    long end = start;
    for (String query : workload.endQueries()) {
      end = await(() -> !rows.apply(query).isEmpty(), health, Duration.ofMillis(50));
    }
    // A sink may commit the rest of its last batch just after the row that we waited for.
    Await.pause(Duration.ofSeconds(1));
    worker.delete(name);
    if (!workload.matchesModel(rows, modifier)) {
      throw new IllegalStateException(
          config.get("connector.class") + " gave a wrong table on " + workload.topics);
    }
    return workload.records * 1e9 / (end - start);
  }

  /**
   * Returns the milliseconds from each send until its row is visible, sorted. The topic is idle
   * between sends.
   */
  public double[] latencies(ConnectApi worker, JdbcSinkCandidate sink, int samples) {
    String name = "trial_" + ++count;
    create(List.of(name), WorkloadShape.PLAIN);
    topics.create(name, 1);
    worker.submit(
        name,
        sink.config(
            JdbcSinkCandidate.consumerOptions(name, WorkloadShape.PLAIN, false), database, true));
    double[] millis = new double[LATENCY_WARM_UP + samples];
    for (int id = 0; id < millis.length; id++) {
      Await.pause(IDLE_TIME);
      long sent = System.nanoTime();
      topics.send(name, ShopOrder.key(id), ShopOrder.of(id, id).json());
      String query = "SELECT 1 FROM " + name + " WHERE id = " + id;
      long seen =
          await(
              () -> !database.rows(query).isEmpty(),
              () -> worker.checkHealthy(name),
              Duration.ofNanos(200_000));
      millis[id] = (seen - sent) / 1e6;
    }
    worker.delete(name);
    return Arrays.stream(millis).skip(LATENCY_WARM_UP).sorted().toArray();
  }

  private void create(List<String> names, WorkloadShape shape) {
    tables.forEach(table -> database.execute("DROP TABLE " + table));
    tables = names;
    tables.forEach(
        table ->
            database.execute(
                "CREATE TABLE " + table + " (" + shape.columns(ShopOrder.COLUMNS) + ")"));
    database.execute(database.url().startsWith("jdbc:postgresql") ? "CHECKPOINT" : "FLUSH TABLES");
  }

  /** Returns the time at which the condition was found to hold. */
  public static long await(BooleanSupplier condition, Runnable checkHealth, Duration interval) {
    long start = System.nanoTime();
    long checked = start;
    while (!condition.getAsBoolean()) {
      long now = System.nanoTime();
      if (now - start > RUN_TIMEOUT.toNanos()) {
        throw new IllegalStateException("A run did not finish in " + RUN_TIMEOUT);
      } else if (now - checked > Duration.ofSeconds(5).toNanos()) {
        checkHealth.run();
        checked = now;
      }
      LockSupport.parkNanos(interval.toNanos());
    }
    return System.nanoTime();
  }
}
