package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.Map;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.connect.sink.SinkTask;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the records of aborted transactions out of a sink. A worker's consumers read them by
 * default, a record does not show that it was aborted, and a plugin cannot configure its consumer.
 * So a submitted configuration has to state the isolation level.
 */
public final class IsolationLevelCheck {
  private static final Logger LOG = LoggerFactory.getLogger(IsolationLevelCheck.class);
  private static final String OVERRIDE = "consumer.override.isolation.level";
  private static final String OF_WORKER = "worker.isolation.level";
  private static final String CURE =
      "add \""
          + OVERRIDE
          + "\": \"read_committed\". If the worker forbids overrides, set"
          + " consumer.isolation.level=read_committed in the worker, and add \""
          + OF_WORKER
          + "\": \"read_committed\" here";

  private IsolationLevelCheck() {}

  static void define(OptionGroup group) {
    group.choice(
        OF_WORKER,
        IsolationLevel.class,
        null,
        "The worker's own `consumer.isolation.level`. State it in place of `"
            + OVERRIDE
            + "` if the worker forbids overrides.");
  }

  /** Refuses a configuration that reads topics and leaves the isolation level open. */
  public static void requireStated(Map<String, String> submitted) {
    boolean reads =
        isSet(submitted, SinkTask.TOPICS_CONFIG) || isSet(submitted, SinkTask.TOPICS_REGEX_CONFIG);
    if (reads && !isSet(submitted, OVERRIDE) && !isSet(submitted, OF_WORKER)) {
      throw new OptionException(
          OVERRIDE, "the records of aborted transactions would be written; " + CURE);
    }
  }

  /**
   * Checks a task's options against its consumer. A connector that was submitted to an earlier
   * release may state no level, and goes on with a warning.
   */
  public static void check(Map<String, String> options, WorkerConsumer consumer) {
    if (consumer.readsCommitted() || isSet(options, OVERRIDE)) {
      return;
    }
    if (!isSet(options, OF_WORKER)) {
      LOG.warn("The records of aborted transactions are written; {}", CURE);
    } else if (OptionValues.is(options, OF_WORKER, "read_committed")) {
      throw new MisconfigurationException(
          OF_WORKER
              + " is read_committed, but this worker's consumers are not, so the records of aborted"
              + " transactions would be written; "
              + CURE);
    }
  }

  private static boolean isSet(Map<String, String> options, String name) {
    return !OptionValues.text(options, name).isEmpty();
  }
}
