package io.tenon.connect.transforms.query;

import io.tenon.connect.core.plugin.TaskThreads;
import io.tenon.connect.transforms.kafka.Brokers;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.connect.source.SourceConnectorContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a connector when it needs a single task. Only a task that has all of a topic's partitions
 * can keep a key in order after the topic has grown, so several tasks stop reading at that point.
 * They are back once the single one has stored an offset with the new count of partitions.
 */
public final class GrowthWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(GrowthWatch.class);
  private static final Duration INTERVAL = Duration.ofSeconds(2);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(3);

  private final StreamOptions options;
  private final SourceConnectorContext context;
  private final Map<String, Integer> firstCounts = new HashMap<>();
  private final Map<String, Integer> storedCounts = new HashMap<>();
  private final Thread thread;
  private volatile boolean grown;
  private volatile boolean closing;

  public GrowthWatch(StreamOptions options, SourceConnectorContext context) {
    this.options = options;
    this.context = context;
    thread = TaskThreads.start("tenon-query-" + options.name() + "-partitions", this::run);
  }

  public boolean needsSingleTask() {
    return grown;
  }

  @Override
  public void close() {
    closing = true;
    TaskThreads.halt(thread, () -> {}, STOP_LIMIT);
  }

  private void run() {
    Brokers brokers = null;
    while (!closing) {
      try {
        brokers = brokers == null ? new Brokers(options.client()) : brokers;
        survey(brokers);
      } catch (KafkaException e) {
        LOG.debug("The partitions are counted again soon; the tasks report an outage", e);
      }
      LockSupport.parkNanos(INTERVAL.toNanos());
    }
    if (brokers != null) {
      brokers.close();
    }
  }

  private void survey(Brokers brokers) {
    boolean any = false;
    for (String name : options.sources()) {
      Brokers.Topic topic = brokers.find(name);
      any |= topic != null && orderedCount(topic) < topic.partitionCount();
    }
    if (any != grown) {
      grown = any;
      LOG.info(
          any
              ? "A source topic has grown, so one task reads all partitions until it has caught up"
              : "The records from before a source topic grew are done, so all tasks read again");
      context.requestTaskReconfiguration();
    }
  }

  private int orderedCount(Brokers.Topic topic) {
    int first = firstCounts.computeIfAbsent(topic.name(), name -> topic.partitionCount());
    int stored = storedCounts.getOrDefault(topic.name(), 0);
    if (stored < topic.partitionCount()) {
      stored = StoredOffsets.orderedCount(StoredOffsets.of(topic, context.offsetStorageReader()));
      storedCounts.put(topic.name(), stored);
    }
    return stored > 0 ? stored : first;
  }
}
