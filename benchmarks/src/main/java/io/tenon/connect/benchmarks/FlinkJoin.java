package io.tenon.connect.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/**
 * Flink's side of the join, in a JVM of its own. It runs a job for each line of its input, so that
 * its code stays compiled from run to run as a worker's does. A line is a cache and a report file.
 */
public final class FlinkJoin {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "parallelism.default", "1",
          "pipeline.object-reuse", "true",
          "rest.bind-address", "127.0.0.1",
          "jobmanager.bind-host", "127.0.0.1",
          "taskmanager.bind-host", "127.0.0.1",
          "taskmanager.host", "127.0.0.1");

  private FlinkJoin() {}

  /** The arguments are the broker, the topic, and the database's URL, user and password. */
  public static void main(String[] arguments)
      throws IOException, InterruptedException, ExecutionException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ", 2);
      run(arguments, words[0], words[1]);
    }
  }

  private static void run(String[] places, String cache, String report)
      throws InterruptedException, ExecutionException {
    TableEnvironment flink =
        TableEnvironment.create(
            EnvironmentSettings.newInstance()
                .withConfiguration(Configuration.fromMap(SETTINGS))
                .build());
    flink.createTemporarySystemFunction("tally", new TallyFunction(report));
    flink.executeSql(
        """
        CREATE TABLE orders (%s, seen AS PROCTIME()) WITH (
          'connector' = 'kafka', 'properties.bootstrap.servers' = '%s', 'topic' = '%s',
          'format' = 'json', 'properties.max.poll.records' = '10000',
          'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset')
        """
            .formatted(Order.DECLARATION, places[0], places[1]));
    flink.executeSql(
        """
        CREATE TABLE customers (id BIGINT, name STRING, tier STRING) WITH (
          'connector' = 'jdbc', 'url' = '%s', 'username' = '%s', 'password' = '%s',
          'table-name' = 'customers', 'lookup.cache' = '%s',
          'lookup.partial-cache.max-rows' = '%d')
        """
            .formatted(places[2], places[3], places[4], cache, 2 * Order.CUSTOMERS));
    flink.executeSql("CREATE TABLE nowhere (id BIGINT) WITH ('connector' = 'blackhole')");
    flink
        .executeSql(
            """
            INSERT INTO nowhere
            SELECT tally(o.id, customer_id, seq, product_id, quantity, amount, status, country,
              note, paid, name, tier)
            FROM orders AS o
            LEFT JOIN customers FOR SYSTEM_TIME AS OF o.seen AS c ON o.customer_id = c.id
            """)
        .await();
  }

  /** Counts each joined order in a {@link Tally}. */
  public static final class TallyFunction extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private final String report;
    private transient @Nullable Tally tally;

    TallyFunction(String report) {
      this.report = report;
    }

    @Override
    public void open(FunctionContext context) {
      tally = new Tally(report, Order.JOINED);
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }

    /** Flink finds this by its name, and takes the types from its signature. */
    public Long eval(
        Long id,
        Long customer,
        Long seq,
        Integer product,
        Integer quantity,
        Double amount,
        String status,
        String country,
        @Nullable String note,
        Boolean paid,
        String name,
        String tier) {
      requireNonNull(tally)
          .add(
              id, customer, seq, product, quantity, amount, status, country, note, paid, name,
              tier);
      return id;
    }
  }
}
