package io.tenon.connect.localstack;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import javax.management.ObjectName;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/**
 * A sink task in this JVM, driven as a worker would drive it. Records come from the topic {@code
 * t}.
 */
public final class SinkRun implements AutoCloseable {
  private static final AtomicInteger RUNS = new AtomicInteger();

  private final String name;
  private final SinkTask task;
  private final Map<String, String> options;
  private final List<SinkRecord> poll = new ArrayList<>();
  private final List<String> deadLetters = new ArrayList<>();
  private final Map<TopicPartition, Long> nextOffsets = new HashMap<>();
  private final Set<TopicPartition> assigned = new HashSet<>();
  private final Map<TopicPartition, Long> starts = new HashMap<>();
  private TopicPartition partition = new TopicPartition("t", 0);
  private @Nullable Long timestamp;
  private UnaryOperator<@Nullable SinkRecord> transforms = record -> record;
  private CompletableFuture<Void> delivery = CompletableFuture.completedFuture(null);

  /** A tolerant one has a dead-letter queue. */
  public SinkRun(SinkTask task, Map<String, String> options, boolean tolerant) {
    this.task = task;
    this.options = options;
    name = options.computeIfAbsent("name", unnamed -> "run-" + RUNS.incrementAndGet());
    task.initialize(new Context(tolerant));
    try {
      task.start(options);
      partition(0);
    } catch (RuntimeException e) {
      task.stop();
      throw e;
    }
  }

  /** The records that follow come from this partition. */
  public SinkRun partition(int number) {
    partition = new TopicPartition("t", number);
    if (assigned.add(partition)) {
      task.open(List.of(partition));
    }
    return this;
  }

  /** The next record has this offset. */
  public SinkRun seek(long offset) {
    nextOffsets.put(partition, offset);
    return this;
  }

  /**
   * Where the task has asked the partition to start. As in a worker, it gets no record before that.
   */
  public long start() {
    return starts.getOrDefault(partition, 0L);
  }

  /** Starts from the first offset, as a consumer does whose own is past the end. */
  public SinkRun rewind() {
    starts.remove(partition);
    return seek(0);
  }

  /** The records that follow go through these transforms, which give null to drop one. */
  public SinkRun through(UnaryOperator<@Nullable SinkRecord> chain) {
    transforms = chain;
    return this;
  }

  /** The records that follow have this timestamp. */
  public SinkRun at(long millis) {
    timestamp = millis;
    return this;
  }

  /** Dead letters from now on reach their queue when the caller completes this. */
  public CompletableFuture<Void> holdDeadLetters() {
    delivery = new CompletableFuture<>();
    return delivery;
  }

  /** Key and value are as {@link Data#of} takes them. */
  public SinkRun add(@Nullable Object key, @Nullable Object value) {
    return route("t", key, value);
  }

  /** Adds a record to which a transform has given another topic. */
  public SinkRun route(String topic, @Nullable Object key, @Nullable Object value) {
    SinkRecord record =
        Data.record(
            "t",
            partition.partition(),
            nextOffsets.merge(partition, 1L, Long::sum) - 1,
            key,
            value);
    if (record.kafkaOffset() < start()) {
      return this;
    }
    SinkRecord transformed =
        transforms.apply(
            record.newRecord(
                topic,
                partition.partition(),
                record.keySchema(),
                record.key(),
                record.valueSchema(),
                record.value(),
                timestamp));
    if (transformed != null) {
      poll.add(transformed);
    }
    return this;
  }

  /** Delivers what was added as one poll, and does not wait for it. */
  public SinkRun put() {
    List<SinkRecord> records = List.copyOf(poll);
    poll.clear();
    task.put(records);
    return this;
  }

  /** Delivers what was added as one poll, and waits until all offsets may be committed. */
  public SinkRun flush() {
    Await.until(
        "the sink to finish",
        () ->
            put().committable() == nextOffsets.values().stream().mapToLong(offset -> offset).sum());
    return this;
  }

  /** The sum of the offsets that may be committed. */
  public long committable() {
    Map<TopicPartition, OffsetAndMetadata> consumed = new HashMap<>();
    nextOffsets.forEach((each, offset) -> consumed.put(each, new OffsetAndMetadata(offset)));
    return task.preCommit(consumed).values().stream().mapToLong(OffsetAndMetadata::offset).sum();
  }

  /** The message of each, in order. */
  public List<String> deadLetters() {
    return deadLetters;
  }

  public long metric(String figure) {
    String bean = "io.tenon.connect:type=sink,connector=" + name + ",task=0";
    return (Long)
        Unchecked.call(
            () ->
                ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(new ObjectName(bean), figure));
  }

  /** Takes the partition away, and gives it back. */
  public void revoke() {
    task.close(List.of(partition));
    task.open(List.of(partition));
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
    public @Nullable ErrantRecordReporter errantRecordReporter() {
      ErrantRecordReporter reporter =
          (record, cause) -> {
            deadLetters.add(String.valueOf(cause.getMessage()));
            return delivery;
          };
      return tolerant ? reporter : null;
    }

    @Override
    public Map<String, String> configs() {
      return options;
    }

    @Override
    public Set<TopicPartition> assignment() {
      return assigned;
    }

    @Override
    public void offset(Map<TopicPartition, Long> offsets) {
      starts.putAll(offsets);
    }

    @Override
    public void offset(TopicPartition moved, long offset) {
      starts.put(moved, offset);
    }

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
