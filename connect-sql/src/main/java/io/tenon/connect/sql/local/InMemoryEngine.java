package io.tenon.connect.sql.local;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.execution.FragmentContext;
import io.tenon.connect.sql.execution.RunMarker;
import io.tenon.connect.sql.execution.SourceMonitor;
import io.tenon.connect.sql.execution.StatementMetrics;
import io.tenon.connect.sql.execution.TaskEnvironment;
import io.tenon.connect.sql.format.ResultEncoder;
import io.tenon.connect.sql.format.TopicRecord;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.physical.Fragment;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.runtime.FragmentRunner;
import io.tenon.connect.sql.state.ByteStore;
import io.tenon.connect.sql.state.HeapBudget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Gives a script's fragments what Kafka Streams gives them: topics, shuffles, stores and
 * transactions. Its caller chooses each interleaving, commit and crash. Not thread-safe.
 */
public final class InMemoryEngine {
  private final int partitions;
  private final TaskEnvironment task;
  private final Map<TopicPartition, List<TopicRecord>> logs = new HashMap<>();
  private final Map<TopicPartition, MemoryByteStore> stores = new HashMap<>();
  private final List<Runnable> uncommitted = new ArrayList<>();
  private final List<FragmentTask> tasks = new ArrayList<>();
  private @Nullable Map<TopicPartition, Long> firstEnds;

  /**
   * Every topic has this many partitions. The rows of INSERT INTO ... VALUES are in their topics.
   */
  public InMemoryEngine(SqlOptions options, int partitions, long heapBytes, Clock clock) {
    this.partitions = partitions;
    PhysicalPlan plan = new PhysicalPlan(options.plan());
    task =
        new TaskEnvironment(
            options,
            plan,
            plan.shuffles().stream()
                .collect(Collectors.toMap(PlanNode.ShuffledNode::stateName, each -> partitions)),
            Map.of(),
            plan.logical().sinks().stream()
                .collect(
                    Collectors.toMap(
                        PlanNode.SinkNode::statement,
                        each -> new StatementMetrics(new MetricGroup()))),
            new MemorySources(),
            new RunMarker(options.connector(), "memory"),
            new HeapBudget(heapBytes),
            clock);
    for (Fragment fragment : plan.fragments()) {
      IntStream.range(0, partitions)
          .forEach(partition -> tasks.add(new FragmentTask(fragment, partition)));
    }
    for (LogicalPlan.InsertedRow inserted : plan.logical().insertedRows()) {
      ResultEncoder encoder = new ResultEncoder(inserted.relation(), options);
      Headers headers = new RecordHeaders();
      long time = (Long) requireNonNullElse(inserted.row()[RowField.ROWTIME], clock.millis());
      append(
          inserted.relation().topic().name(),
          encoder.key(inserted.row(), headers),
          encoder.value(inserted.row(), headers),
          time,
          headers);
    }
  }

  /** Adds a committed record to the partition of its key. */
  public void append(
      String topic,
      byte @Nullable [] key,
      byte @Nullable [] value,
      long timestamp,
      Headers headers) {
    append(
        new TopicPartition(
            topic, key == null ? 0 : Utils.toPositive(Utils.murmur2(key)) % partitions),
        key,
        value,
        timestamp,
        headers);
  }

  /** Adds a committed record to a partition of the caller's choice. */
  public void append(
      TopicPartition partition,
      byte @Nullable [] key,
      byte @Nullable [] value,
      long timestamp,
      Headers headers) {
    List<TopicRecord> log = log(partition);
    long partitionTime =
        log.isEmpty() ? timestamp : Math.max(timestamp, log.get(log.size() - 1).partitionTime());
    log.add(
        new TopicRecord(
            partition.topic(),
            partition.partition(),
            log.size(),
            timestamp,
            partitionTime,
            key,
            value,
            headers));
  }

  /** Returns the committed records of a topic, or of a shuffle, one partition after another. */
  public List<TopicRecord> records(String topic) {
    return IntStream.range(0, partitions)
        .mapToObj(partition -> log(new TopicPartition(topic, partition)))
        .flatMap(List::stream)
        .toList();
  }

  public ByteStore store(String name, int partition) {
    return stores.computeIfAbsent(
        new TopicPartition(name, partition), absent -> new MemoryByteStore());
  }

  /**
   * Processes one record or does one slice of work, and returns false if no partition has either.
   * The script starts at the first step, so what the tables hold by then is loaded first.
   *
   * @param choice picks an index below the number of partitions that have something to do
   */
  public boolean step(IntUnaryOperator choice) {
    firstEnds = firstEnds == null ? ends() : firstEnds;
    List<FragmentTask> ready =
        tasks.stream()
            .filter(each -> each.offset < each.input.size() || each.runner.hasWork())
            .toList();
    if (!ready.isEmpty()) {
      FragmentTask chosen = ready.get(choice.applyAsInt(ready.size()));
      chosen.mayWork = true;
      if (chosen.offset < chosen.input.size()) {
        chosen.runner.process(chosen.input.get(chosen.offset++));
      } else {
        chosen.runner.work();
      }
    }
    return !ready.isEmpty();
  }

  public void commit() {
    for (FragmentTask each : tasks) {
      each.runner.flush();
      each.committedOffset = each.offset;
      each.committedMetadata = Map.copyOf(each.metadata);
    }
    stores.values().forEach(MemoryByteStore::commit);
    uncommitted.forEach(Runnable::run);
    uncommitted.clear();
  }

  /** Loses everything since the last commit, as a crash does. */
  public void abort() {
    stores.values().forEach(MemoryByteStore::rollBack);
    uncommitted.clear();
    for (FragmentTask each : tasks) {
      each.runner.close();
      each.metadata = new HashMap<>(each.committedMetadata);
      each.runner = new FragmentRunner(each.fragment, task, each);
      each.offset = each.committedOffset;
    }
  }

  /** Does what the clock decides, and then processes and commits until no record is left. */
  public void runToEnd() {
    tasks.forEach(each -> each.runner.tick());
    boolean hasProcessed;
    do {
      commit();
      hasProcessed = false;
      while (step(count -> 0)) {
        hasProcessed = true;
      }
    } while (hasProcessed);
  }

  private List<TopicRecord> log(TopicPartition partition) {
    return logs.computeIfAbsent(partition, absent -> new ArrayList<>());
  }

  private Map<TopicPartition, Long> ends() {
    Map<TopicPartition, Long> ends = new HashMap<>();
    logs.forEach((partition, log) -> ends.put(partition, (long) log.size()));
    return ends;
  }

  /** Answers at once, from the logs and the committed metadata. */
  private final class MemorySources implements SourceMonitor {
    @Override
    public int partitionsOf(String topic) {
      return partitions;
    }

    @Override
    public Map<TopicPartition, Long> firstEnds() {
      return firstEnds == null ? ends() : firstEnds;
    }

    @Override
    public SourceSnapshot latest() {
      Map<TopicPartition, ToLongFunction<String>> metadata = new HashMap<>();
      tasks.forEach(
          each ->
              metadata.put(
                  new TopicPartition(each.fragment.input(), each.partition),
                  name -> each.committedMetadata.getOrDefault(name, -1L)));
      return new SourceSnapshot(task.clock().millis(), metadata, ends());
    }

    @Override
    public CompletableFuture<Map<TopicPartition, Long>> requestEnds(Set<String> topics) {
      return CompletableFuture.completedFuture(ends());
    }
  }

  /** One fragment on one partition. */
  private final class FragmentTask implements FragmentContext {
    final Fragment fragment;
    final int partition;
    final List<TopicRecord> input;
    FragmentRunner runner;
    int offset;
    int committedOffset;
    Map<String, Long> metadata = new HashMap<>();
    Map<String, Long> committedMetadata = Map.of();
    boolean mayWork;

    FragmentTask(Fragment fragment, int partition) {
      this.fragment = fragment;
      this.partition = partition;
      input = log(new TopicPartition(fragment.input(), partition));
      runner = new FragmentRunner(fragment, task, this);
    }

    @Override
    public int partition() {
      return partition;
    }

    @Override
    public long position() {
      return offset;
    }

    @Override
    public long offsetMetadata(String name) {
      return metadata.getOrDefault(name, -1L);
    }

    @Override
    public void putOffsetMetadata(String name, long value) {
      metadata.put(name, value);
    }

    /** Each step allows one slice. */
    @Override
    public boolean mayWork() {
      boolean isAllowed = mayWork;
      mayWork = false;
      return isAllowed;
    }

    @Override
    public ByteStore store(String name) {
      return InMemoryEngine.this.store(name, partition);
    }

    @Override
    public void send(
        String topic,
        byte @Nullable [] key,
        byte @Nullable [] value,
        long timestamp,
        Headers headers) {
      uncommitted.add(() -> append(topic, key, value, timestamp, headers));
    }

    @Override
    public void shuffle(String name, int target, byte[] block) {
      uncommitted.add(
          () ->
              append(
                  new TopicPartition(Fragment.shuffleTopic(name), target),
                  null,
                  block,
                  0,
                  new RecordHeaders()));
    }

    /** The caller decides when to commit. */
    @Override
    public void suggestCommit() {}
  }
}
