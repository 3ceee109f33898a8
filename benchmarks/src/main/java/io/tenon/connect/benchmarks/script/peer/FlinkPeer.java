package io.tenon.connect.benchmarks.script.peer;

import io.tenon.connect.benchmarks.workload.LocalFlink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Runs the Nexmark queries in Flink SQL, exactly once, with a checkpoint as often as a script
 * commits. The state is on the heap, which is Flink's fastest store.
 */
public final class FlinkPeer {
  private FlinkPeer() {}

  /** The argument is the broker. */
  public static void main(String[] arguments) throws IOException {
    try {
      PeerJob.serve(arguments[0], FlinkPeer::start);
    } catch (RuntimeException e) {
      PeerJob.fail(e);
    }
  }

  private static Runnable start(PeerJob job) {
    Map<String, String> settings = new HashMap<>();
    settings.put("execution.checkpointing.mode", "EXACTLY_ONCE");
    settings.put("execution.checkpointing.interval", "500 ms");
    settings.put(
        "execution.checkpointing.dir",
        Path.of(System.getProperty("java.io.tmpdir"), job.output()).toUri().toString());
    settings.put("restart-strategy.type", "none");
    settings.put("table.local-time-zone", "UTC");
    settings.put("table.exec.mini-batch.enabled", "true");
    settings.put("table.exec.mini-batch.allow-latency", "500 ms");
    settings.put("table.exec.mini-batch.size", "50000");
    settings.put("taskmanager.memory.managed.size", "512 mb");
    TableEnvironment flink = LocalFlink.environment(settings);
    FlinkQuery query = FlinkQuery.named(job.name());
    query.sources().forEach((name, columns) -> flink.executeSql(source(name, columns, job)));
    flink.executeSql(sink(query, job));
    JobClient client =
        flink.executeSql("INSERT INTO results " + query.select()).getJobClient().orElseThrow();
    AtomicBoolean isStopping = new AtomicBoolean();
    CompletableFuture<?> ended =
        client
            .getJobExecutionResult()
            .handle(
                (result, failure) -> {
                  if (failure != null && !isStopping.get()) {
                    PeerJob.fail(failure);
                  }
                  return result;
                });
    return () -> {
      isStopping.set(true);
      client.cancel().join();
      ended.join();
    };
  }

  private static String source(String name, String columns, PeerJob job) {
    return """
    CREATE TABLE %s (%s) WITH (
      'connector' = 'kafka', 'topic' = '%s', 'format' = 'json', 'scan.startup.mode' = 'earliest-offset',
      'properties.bootstrap.servers' = '%s', 'properties.group.id' = '%s',
      'properties.isolation.level' = 'read_committed', 'properties.max.poll.records' = '10000',
      'properties.max.partition.fetch.bytes' = '16777216')
    """
        .formatted(name, columns, job.topic(name), job.broker(), job.group());
  }

  private static String sink(FlinkQuery query, PeerJob job) {
    return """
    CREATE TABLE results (%s) WITH (
      %s, 'topic' = '%s', 'key.format' = 'json', 'value.format' = 'json',
      'sink.delivery-guarantee' = 'exactly-once', 'sink.transactional-id-prefix' = '%s',
      'sink.transaction-naming-strategy' = 'POOLING',
      'properties.bootstrap.servers' = '%s', 'properties.transaction.timeout.ms' = '600000',
      'properties.batch.size' = '262144', 'properties.linger.ms' = '100')
    """
        .formatted(
            query.result(),
            query.isUpdated()
                ? "'connector' = 'upsert-kafka'"
                : "'connector' = 'kafka', 'key.fields' = '" + query.key() + "'",
            job.output(),
            job.group(),
            job.broker());
  }
}
