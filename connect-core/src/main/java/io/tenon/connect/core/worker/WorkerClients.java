package io.tenon.connect.core.worker;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.time.Clock;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Kafka clients that a worker has made for a sink task. Both are null if the task is run by
 * something else, such as a test harness.
 *
 * @param deadLetters also null if the task has no dead-letter topic
 */
public record WorkerClients(
    @Nullable WorkerConsumer consumer, @Nullable DeadLetterProducer deadLetters) {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerClients.class);
  private static final WorkerClients NONE = new WorkerClients(null, null);

  /**
   * Finds the clients. If this version of the worker keeps them in other fields, that is a
   * misconfiguration when they are {@code required}, and otherwise a warning.
   */
  public static WorkerClients of(SinkTaskContext context, boolean required, Clock clock) {
    if (!isOfWorker(context)) {
      return NONE;
    }
    try {
      return new WorkerClients(
          WorkerConsumer.of(context, clock),
          DeadLetterProducer.of(context.errantRecordReporter(), clock));
    } catch (MisconfigurationException e) {
      if (required) {
        throw e;
      }
      LOG.warn("Topics that are created anew, and lost dead letters, go unnoticed here", e);
      return NONE;
    }
  }

  static boolean isOfWorker(SinkTaskContext context) {
    return context.getClass().getName().startsWith("org.apache.kafka.connect.runtime.");
  }
}
