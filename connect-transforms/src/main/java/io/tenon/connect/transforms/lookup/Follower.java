package io.tenon.connect.transforms.lookup;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.core.plugin.TaskThreads;
import io.tenon.connect.transforms.kafka.Brokers;
import io.tenon.connect.transforms.kafka.Reader;
import io.tenon.connect.transforms.kafka.TruncatedLogException;
import java.nio.file.Path;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a store equal to its topic, on a thread of its own. After an outage it starts over from the
 * store's checkpoint with new clients, so an outage and a restart take the same checks of the
 * topic. The store itself stays open, and answers for as long as it is fresh enough.
 */
final class Follower implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
  private static final Duration PAUSE_AFTER_OUTAGE = Duration.ofMillis(250);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(3);

  final TableState state = new TableState();

  private final TableOptions options;
  private final Thread thread;
  private volatile boolean closing;
  private boolean topicWasThere;

  Follower(TableOptions options) {
    this.options = options;
    state.metrics.publishInstance("topic-lookup", "topic", options.topic());
    thread = TaskThreads.start("tenon-table-" + options.topic(), this::run);
  }

  @Override
  public void close() {
    closing = true;
    state.metrics.close();
    if (!TaskThreads.finish(thread, () -> {}, STOP_LIMIT)) {
      LOG.warn("{} is still at work, and ends when that does", thread.getName());
    }
  }

  private void run() {
    Path folder = options.folder();
    try (Store store =
        folder == null
            ? new MemoryStore(options)
            : new RocksStore(StoreFolder.take(folder, options.storeName()))) {
      try {
        keepFollowing(store);
      } finally {
        state.withdraw();
      }
    } catch (RuntimeException | Error e) {
      state.endedBy(e);
      if (!closing) {
        LOG.error("The table of {} has failed", options, e);
      }
    }
  }

  private void keepFollowing(Store store) {
    String distrust = null;
    while (!closing) {
      try (Brokers brokers = new Brokers(options.client());
          Reader reader = new Reader(options.client())) {
        Pass pass = new Pass(options, state, store, brokers, reader, topic(brokers), distrust);
        distrust = null;
        while (!closing) {
          pass.step();
        }
      } catch (Store.DamagedException | TruncatedLogException e) {
        state.withdraw();
        distrust = e.getMessage();
      } catch (OutageException e) {
        waitOut(e);
      } catch (TaskFailure e) {
        // A converter has given up on its registry. Whether to go on waiting is each task's choice.
        if (!(e.getCause() != null && e.getCause().getCause() instanceof OutageException outage)) {
          throw e;
        }
        waitOut(outage);
      }
    }
  }

  /** A topic that goes away may be about to be created anew. */
  private Brokers.Topic topic(Brokers brokers) {
    Brokers.Topic topic =
        topicWasThere
            ? brokers.find(options.topic())
            : brokers.require(options.topic(), TopicLookupOptions.TOPIC);
    if (topic == null) {
      state.withdraw();
      throw new OutageException("the topic has been deleted", null);
    }
    topicWasThere = true;
    return topic;
  }

  private void waitOut(OutageException outage) {
    state.interruptedBy(outage);
    LOG.warn("The table of {} is waiting: {}", options, outage.getMessage());
    TaskThreads.pause(PAUSE_AFTER_OUTAGE);
  }
}
