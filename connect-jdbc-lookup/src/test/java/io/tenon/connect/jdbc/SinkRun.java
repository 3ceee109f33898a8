package io.tenon.connect.jdbc;

import io.tenon.connect.localstack.Await;
import io.tenon.connect.localstack.Unchecked;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.ObjectName;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** A sink task, driven as a worker would drive it. All records come from one partition. */
final class SinkRun implements AutoCloseable {
  static final TopicPartition PARTITION = new TopicPartition("t", 0);

  private static final AtomicInteger RUNS = new AtomicInteger();

  private final String name = "run-" + RUNS.incrementAndGet();
  private final JdbcTableSinkTask task = new JdbcTableSinkTask();
  private final List<SinkRecord> poll = new ArrayList<>();
  private final List<String> deadLetters = new ArrayList<>();
  private long nextOffset;

  SinkRun(Map<String, String> options, boolean tolerant) {
    options.put("name", name);
    task.initialize(new Context(tolerant));
    task.start(options);
  }

  SinkRun add(Object key, Object value) {
    return route("t", key, value);
  }

  /** Adds a record to which a transform has given another topic. */
  SinkRun route(String topic, Object key, Object value) {
    SinkRecord record = Data.record("t", 0, nextOffset++, key, value);
    poll.add(
        record.newRecord(
            topic,
            0,
            record.keySchema(),
            record.key(),
            record.valueSchema(),
            record.value(),
            null));
    return this;
  }

  /** Delivers what was added as one poll, and does not wait for it. */
  SinkRun put() {
    List<SinkRecord> records = List.copyOf(poll);
    poll.clear();
    task.put(records);
    return this;
  }

  /** Delivers what was added as one poll, and waits until all offsets may be committed. */
  SinkRun flush() {
    Await.until("the sink to finish", () -> put().committable() == nextOffset);
    return this;
  }

  long committable() {
    return task.preCommit(Map.of(PARTITION, new OffsetAndMetadata(nextOffset)))
        .get(PARTITION)
        .offset();
  }

  /** The message of each, in order. */
  List<String> deadLetters() {
    return deadLetters;
  }

  long metric(String figure) {
    String bean = "io.tenon.connect:type=sink,connector=" + name + ",task=0";
    return (Long)
        Unchecked.call(
            () ->
                ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(new ObjectName(bean), figure));
  }

  void revoke() {
    task.close(List.of(PARTITION));
  }

  @Override
  public void close() {
    task.stop();
  }

  private final class Context implements SinkTaskContext {
    private final boolean tolerant;

    Context(boolean tolerant) {
      this.tolerant = tolerant;
    }

    @Override
    public ErrantRecordReporter errantRecordReporter() {
      ErrantRecordReporter reporter =
          (record, cause) -> {
            deadLetters.add(cause.getMessage());
            return CompletableFuture.completedFuture(null);
          };
      return tolerant ? reporter : null;
    }

    @Override
    public Map<String, String> configs() {
      return Map.of();
    }

    @Override
    public Set<TopicPartition> assignment() {
      return Set.of(PARTITION);
    }

    @Override
    public void offset(Map<TopicPartition, Long> offsets) {}

    @Override
    public void offset(TopicPartition partition, long offset) {}

    @Override
    public void timeout(long timeoutMs) {}

    @Override
    public void pause(TopicPartition... partitions) {}

    @Override
    public void resume(TopicPartition... partitions) {}

    @Override
    public void requestCommit() {}
  }
}
