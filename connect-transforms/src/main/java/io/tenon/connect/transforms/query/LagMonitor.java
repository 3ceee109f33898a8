package io.tenon.connect.transforms.query;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.concurrent.TaskThreads;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.kafka.PartitionReader;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Updates a task's lag metric on a thread of its own, since the lag matters most when the task is
 * stuck. It needs no lock: the source's thread publishes each map of positions through a volatile
 * field, and the monitor's thread only reads the map.
 */
final class LagMonitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LagMonitor.class);
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private final Thread thread;
  private volatile Map<TopicPartition, Long> positions;
  private volatile boolean closing;

  LagMonitor(TopicAdmin admin, Map<TopicPartition, Long> start, AtomicLong lag, Clock clock) {
    positions = start;
    thread =
        TaskThreads.start(Thread.currentThread().getName() + "-lag", () -> run(admin, lag, clock));
  }

  void reached(Map<TopicPartition, Long> now) {
    positions = now;
  }

  @Override
  public void close() {
    closing = true;
    thread.interrupt();
  }

  private void run(TopicAdmin admin, AtomicLong lag, Clock clock) {
    while (!closing) {
      try {
        clock.sleep(INTERVAL);
        Map<TopicPartition, Long> ends =
            admin.ends(positions.keySet(), IsolationLevel.READ_COMMITTED);
        lag.set(PartitionReader.lag(positions, ends));
      } catch (ConnectException e) {
        LOG.debug("The lag stays as it was; the task itself reports an outage", e);
      }
    }
  }
}
