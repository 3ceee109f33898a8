package io.tenon.connect.transforms.lookup;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.concurrent.TaskThreads;
import io.tenon.connect.core.directory.StoreDirectory;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.core.join.SharedTable;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.kafka.PartitionReader;
import io.tenon.connect.transforms.kafka.TruncatedLogException;
import io.tenon.connect.transforms.lookup.config.TopicLookupOptions;
import io.tenon.connect.transforms.lookup.config.TopicTableOptions;
import io.tenon.connect.transforms.lookup.store.KeyValueStore;
import io.tenon.connect.transforms.lookup.store.MemoryStore;
import io.tenon.connect.transforms.lookup.store.RocksStore;
import java.nio.file.Path;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that keeps a store up to date with its topic. After an outage it resumes from the
 * store's checkpoint with new clients, so the topic is checked in the same way as after a restart.
 * The store stays open meanwhile, and answers lookups until it exceeds {@code max.staleness.ms}.
 */
final class TableUpdateThread implements SharedTable {
  private static final Logger LOG = LoggerFactory.getLogger(TableUpdateThread.class);
  private static final Duration PAUSE_AFTER_OUTAGE = Duration.ofMillis(250);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(3);

  final TableState state;

  private final TopicTableOptions options;
  private final Clock clock;
  private final Thread thread;
  private volatile boolean closing;
  private boolean topicHasExisted;

  TableUpdateThread(TopicTableOptions options, Clock clock) {
    this.options = options;
    this.clock = clock;
    state = new TableState(clock);
    state.metrics.publishInstance("topic-lookup", "topic", options.topic());
    thread = TaskThreads.start("tenon-table-" + options.topic(), this::run);
  }

  @Override
  public MetricGroup metrics() {
    return state.metrics;
  }

  /** A task that is restarted must not get a table that failed while other tasks still use it. */
  @Override
  public boolean isObsolete() {
    return state.hasFailed();
  }

  @Override
  public void close() {
    closing = true;
    state.metrics.close();
    if (!TaskThreads.finish(thread, () -> {}, STOP_TIMEOUT)) {
      LOG.warn(
          "{} has not stopped yet, and will stop when its current call returns", thread.getName());
    }
  }

  private void run() {
    Path directory = options.directory();
    try (KeyValueStore store =
        directory == null
            ? new MemoryStore(options)
            : new RocksStore(
                StoreDirectory.acquire(
                    directory, options.storeName(), TopicLookupOptions.DIRECTORY))) {
      try {
        readUntilClosed(store);
      } finally {
        state.suspendReads();
      }
    } catch (RuntimeException | Error e) {
      state.recordFailure(e);
      if (!closing) {
        LOG.error("The table of {} has failed", options, e);
      }
    }
  }

  private void readUntilClosed(KeyValueStore store) {
    String rebuildReason = null;
    while (!closing) {
      try (TopicAdmin admin = new TopicAdmin(options.client());
          PartitionReader reader = new PartitionReader(options.client(), clock)) {
        ChangelogReader changelog =
            new ChangelogReader(
                options, state, store, admin, reader, topic(admin), rebuildReason, clock);
        rebuildReason = null;
        while (!closing) {
          changelog.poll();
        }
      } catch (KeyValueStore.InvalidStoreException | TruncatedLogException e) {
        state.suspendReads();
        rebuildReason = e.getMessage();
      } catch (OutageException e) {
        backOff(e);
      } catch (TaskFailure e) {
        // A converter has timed out on its registry. This thread goes on retrying, and each task
        // decides by its own timeout when to fail.
        if (!(e.getCause() != null && e.getCause().getCause() instanceof OutageException outage)) {
          throw e;
        }
        backOff(outage);
      }
    }
  }

  /**
   * A topic that is missing at the start is a misconfiguration. A topic that disappears later is an
   * outage, because it may be about to be recreated.
   */
  private TopicAdmin.Topic topic(TopicAdmin admin) {
    TopicAdmin.Topic topic =
        topicHasExisted
            ? admin.find(options.topic())
            : admin.require(options.topic(), TopicLookupOptions.TOPIC);
    if (topic == null) {
      state.suspendReads();
      throw new OutageException("the topic has been deleted", null);
    }
    topicHasExisted = true;
    return topic;
  }

  private void backOff(OutageException outage) {
    state.recordOutage(outage);
    LOG.warn("The table of {} is waiting: {}", options, outage.getMessage());
    clock.sleep(PAUSE_AFTER_OUTAGE);
  }
}
