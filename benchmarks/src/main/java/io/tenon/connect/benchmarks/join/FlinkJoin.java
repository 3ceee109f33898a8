package io.tenon.connect.benchmarks.join;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.benchmarks.harness.PeerProcess;
import io.tenon.connect.benchmarks.workload.LocalFlink;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.flink.table.api.TableEnvironment;

/**
 * The join in Flink, run by a {@link PeerProcess}. Each line of input names a cache type and the
 * output topic.
 */
public final class FlinkJoin {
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

  private static void run(String[] arguments, String cache, String output)
      throws InterruptedException, ExecutionException {
    TableEnvironment flink = LocalFlink.environment(Map.of());

    flink.executeSql(
        """
        CREATE TABLE orders (%s, seen AS PROCTIME()) WITH (
          'connector' = 'kafka', 'properties.bootstrap.servers' = '%s', 'topic' = '%s',
          'format' = 'json', 'properties.max.poll.records' = '10000',
          'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset')
        """
            .formatted(ShopOrder.DECLARATION, arguments[0], arguments[1]));
    flink.executeSql(
        """
        CREATE TABLE customers (id BIGINT, name STRING, tier STRING) WITH (
          'connector' = 'jdbc', 'url' = '%s', 'username' = '%s', 'password' = '%s',
          'table-name' = 'customers', 'lookup.cache' = '%s',
          'lookup.partial-cache.max-rows' = '%d')
        """
            .formatted(arguments[2], arguments[3], arguments[4], cache, 2 * ShopOrder.CUSTOMERS));
    flink.executeSql(
        """
        CREATE TABLE joined (%s, name STRING, tier STRING) WITH (
          'connector' = 'kafka', 'properties.bootstrap.servers' = '%s', 'topic' = '%s', 'format' = 'json',
          'properties.batch.size' = '%d', 'properties.linger.ms' = '100')
        """
            .formatted(ShopOrder.DECLARATION, arguments[0], output, JoinTrials.PRODUCER_BATCH));
    flink
        .executeSql(
            """
            INSERT INTO joined
            SELECT o.id, customer_id, seq, product_id, quantity, amount, status, country, note, paid, name, tier
            FROM orders AS o
            LEFT JOIN customers FOR SYSTEM_TIME AS OF o.seen AS c ON o.customer_id = c.id
            """)
        .await();
  }
}
