package io.tenon.connect.transforms.query;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.concurrent.TaskThreads;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.source.SourceConnectorContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a connector when it must run a single task. After a topic has grown, only a task that reads
 * all of its partitions can keep each key in order, so multiple tasks stop reading at that point.
 * They return once the single task has stored an offset with the new number of partitions.
 *
 * <p>The monitor needs no lock. Only its own thread uses the two maps of counts, and other threads
 * see its result through the volatile {@code grown}.
 */
public final class TopicGrowthMonitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicGrowthMonitor.class);
  private static final Duration INTERVAL = Duration.ofSeconds(2);
  private static final Duration FIRST_ANSWER_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(3);

  private final StreamOptions options;
  private final SourceConnectorContext context;
  private final Clock clock;
  private final Map<String, Integer> estimatedCounts = new HashMap<>();
  private final Map<String, Integer> storedCounts = new HashMap<>();
  private final CountDownLatch firstCheck = new CountDownLatch(1);
  private final Thread thread;
  private volatile boolean grown;
  private volatile boolean closing;

  public TopicGrowthMonitor(StreamOptions options, SourceConnectorContext context, Clock clock) {
    this.options = options;
    this.context = context;
    this.clock = clock;
    thread = TaskThreads.start("tenon-query-" + options.name() + "-partitions", this::run);
  }

  /**
   * The first call waits briefly for the first check, since otherwise multiple tasks would start to
   * write out of order.
   */
  public boolean needsSingleTask() {
    try {
      if (!firstCheck.await(FIRST_ANSWER_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
        firstCheck.countDown();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return grown;
  }

  @Override
  public void close() {
    closing = true;
    TaskThreads.halt(thread, () -> {}, STOP_TIMEOUT);
  }

  private void run() {
    TopicAdmin admin = null;
    while (!closing) {
      try {
        admin = admin == null ? new TopicAdmin(options.client()) : admin;
        checkTopics(admin);
      } catch (KafkaException e) {
        LOG.debug("The partitions are counted again soon; the tasks report an outage", e);
      }
      firstCheck.countDown();
      LockSupport.parkNanos(INTERVAL.toNanos());
    }
    if (admin != null) {
      admin.close();
    }
  }

  private void checkTopics(TopicAdmin admin) {
    boolean any = false;
    for (String name : options.sources()) {
      TopicAdmin.Topic topic = admin.find(name);
      any |= topic != null && orderedCount(topic, admin) < topic.partitionCount();
    }
    if (any != grown) {
      grown = any;
      LOG.info(
          any
              ? "A source topic has grown, so one task reads all partitions until it has caught up"
              : "The records from before a source topic grew are done, so all tasks read again");
      // A caller that still waits for the first check gets this answer anyway. It may also hold a
      // lock that the request needs.
      if (firstCheck.getCount() == 0) {
        context.requestTaskReconfiguration();
      }
    }
  }

  private int orderedCount(TopicAdmin.Topic topic, TopicAdmin admin) {
    int stored = storedCounts.getOrDefault(topic.name(), 0);
    if (stored >= topic.partitionCount()) {
      return stored;
    }
    Map<TopicPartition, Map<String, Object>> offsets =
        QueryOffsets.of(topic, context.offsetStorageReader());
    stored = QueryOffsets.orderedCount(offsets);
    storedCounts.put(topic.name(), stored);
    return stored > 0
        ? stored
        : estimatedCounts.computeIfAbsent(topic.name(), name -> estimate(topic, offsets, admin));
  }

  /** Estimates the ordered count of a topic whose stored offsets hold none. */
  private int estimate(
      TopicAdmin.Topic topic, Map<TopicPartition, Map<String, Object>> offsets, TopicAdmin admin) {
    Map<TopicPartition, Long> from = admin.starts(topic.partitions());
    offsets.forEach(
        (partition, offset) ->
            from.put(partition, QueryOffsets.read(offset, partition, topic.id())));
    return TopicGrowthDetector.showsGrowth(topic, from, options.client(), admin, clock)
        ? 1
        : topic.partitionCount();
  }
}
