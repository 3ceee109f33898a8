package io.tenon.connect.core.worker;

import io.tenon.connect.core.concurrent.TaskThreads;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.internals.ProducerMetadata;
import org.apache.kafka.clients.producer.internals.RecordAccumulator;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.jspecify.annotations.Nullable;

/**
 * Watches the producer through which a worker sends a task's dead letters, so that no offset is
 * committed past a dead letter that was lost.
 *
 * <p>The worker only logs a failure to send a dead letter. It discards the future of a report that
 * has already failed, and it never waits for the dead letters of its converters and transforms. Its
 * error metrics do count every failure, so this class reads them.
 */
public final class DeadLetterProducer implements AutoCloseable {
  /**
   * How long the brokers must keep answering that the topic does not exist before the task fails.
   */
  private static final Duration MISSING_TOPIC_TIMEOUT = Duration.ofSeconds(10);

  private static final String CONTEXT_HEADERS = "errors.deadletterqueue.context.headers.enable";

  private final String topic;
  private final AbstractConfig connector;
  private final Producer<?, ?> producer;
  private final RecordAccumulator accumulator;
  private final ProducerMetadata metadata;
  private final Metric requests;
  private final Metric failures;
  private final Clock clock;

  /** The value of {@link #requests} when the producer was last seen with nothing to send. */
  private volatile long deliveredRequests;

  private volatile boolean topicMissing;
  private volatile boolean closed;

  private DeadLetterProducer(Object reporter, Clock clock) {
    this.clock = clock;
    topic = PrivateFields.read(reporter, String.class, "dlqTopicName");
    connector = PrivateFields.read(reporter, AbstractConfig.class, "connConfig");
    producer = PrivateFields.read(reporter, Producer.class, "kafkaProducer");
    accumulator = PrivateFields.read(producer, RecordAccumulator.class, "accumulator");
    metadata = PrivateFields.read(producer, ProducerMetadata.class, "metadata");
    requests = counter(reporter, "dlqProduceRequests");
    failures = counter(reporter, "dlqProduceFailures");
  }

  /** Returns null if the task has no dead-letter topic. */
  static @Nullable DeadLetterProducer of(@Nullable ErrantRecordReporter reporter, Clock clock) {
    if (reporter == null) {
      return null;
    }
    Object operator = PrivateFields.read(reporter, Object.class, "retryWithToleranceOperator");
    // Kafka 3.7 keeps the reporters one step further away.
    Object owner =
        PrivateFields.has(operator, "reporters")
            ? operator
            : PrivateFields.read(operator, Object.class, "context");
    for (Object each : PrivateFields.read(owner, Collection.class, "reporters")) {
      if (each.getClass().getSimpleName().equals("DeadLetterQueueReporter")) {
        return new DeadLetterProducer(each, clock);
      }
    }
    return null;
  }

  /**
   * Until {@link #close}, checks each second that no dead letter is waiting for a missing topic.
   */
  public void startWatching() {
    watchTopic(-1);
  }

  /**
   * Has the worker give each dead letter its first position, without which it cannot be replayed,
   * unless the connector states that it is not to. Only the worker can do that for the records that
   * its converters reject, and it takes the option from the connector as it was submitted.
   */
  @SuppressWarnings("unchecked") // The parsed options of a configuration, by name.
  public void addContextHeadersByDefault() {
    if (connector.originals().get(CONTEXT_HEADERS) == null) {
      PrivateFields.read(connector, Map.class, "enrichedConfig", "values")
          .put(CONTEXT_HEADERS, true);
    }
  }

  public String topic() {
    return topic;
  }

  /** How many dead letters the worker has tried to send, both the task's and its own. */
  public long requests() {
    return ((Number) requests.metricValue()).longValue();
  }

  /** Whether any dead letter of this task could not be sent. */
  public boolean hasFailed() {
    return topicMissing || ((Number) failures.metricValue()).longValue() > 0;
  }

  public boolean isTopicMissing() {
    return topicMissing;
  }

  /**
   * Whether the broker has acknowledged every dead letter so far. Only the task's thread calls
   * this.
   */
  public boolean hasDeliveredAll() {
    // A batch leaves the accumulator only after its callbacks have counted its failures.
    if (accumulator.hasIncomplete() || hasFailed()) {
      return false;
    }
    deliveredRequests = requests();
    return true;
  }

  @Override
  public void close() {
    closed = true;
  }

  /**
   * The worker blocks the task's thread for ever on a dead-letter topic that does not exist.
   * Closing the producer ends that wait with a failure.
   *
   * @param missingSince when a dead letter was first seen waiting for the topic, or -1
   */
  private void watchTopic(long missingSince) {
    if (closed) {
      return;
    }
    // The producer also drops an idle topic from its metadata, so an unknown topic counts as
    // missing only while a dead letter is waiting for it.
    boolean waiting =
        requests() > deliveredRequests
            && metadata.containsTopic(topic)
            && metadata.fetch().partitionCountForTopic(topic) == null;
    if (waiting
        && missingSince >= 0
        && metadata.lastSuccessfulUpdate() - missingSince > MISSING_TOPIC_TIMEOUT.toMillis()) {
      topicMissing = true;
      TaskThreads.start("tenon-dead-letters", () -> producer.close(Duration.ZERO));
      return;
    }
    long since = !waiting ? -1 : missingSince < 0 ? clock.millis() : missingSince;
    CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run)
        .execute(() -> watchTopic(since));
  }

  private static Metric counter(Object reporter, String sensor) {
    Map<?, ?> metrics =
        PrivateFields.read(reporter, Map.class, "errorHandlingMetrics", sensor, "metrics");
    return (Metric) metrics.values().iterator().next();
  }
}
