package io.tenon.connect.core.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.UncommittedRecord;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.worker.DeadLetterProducer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.jspecify.annotations.Nullable;

/**
 * Reports bad records to Connect, and tracks each report until the broker has its dead letter. It
 * also tracks the dead letters of the worker's converters and transforms, whose records the task
 * never sees. For use by the task's thread.
 */
final class DeadLetters implements AutoCloseable {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(2);

  private final @Nullable ErrantRecordReporter reporter;
  private final @Nullable DeadLetterProducer producer;
  private final Clock clock;
  private final Deque<Report> reports = new ArrayDeque<>();
  private @Nullable Report last;

  /** How many of the producer's requests are either the task's own or known to be delivered. */
  private long accountedFor;

  /** How many of the producer's requests {@link #hasNewDeliveries} has told of. */
  private long noticed;

  private record Report(
      TopicPartition partition, UncommittedRecord record, Future<Void> delivery) {}

  /** The producer is null unless a worker sends the reports to a topic. */
  DeadLetters(
      @Nullable ErrantRecordReporter reporter, @Nullable DeadLetterProducer producer, Clock clock) {
    this.clock = clock;
    this.reporter = reporter;
    this.producer = producer;
    if (producer != null) {
      producer.startWatching();
    }
  }

  /** Throws if the task must not go on past this record. */
  void report(BufferedRecord bad) {
    BadRecordException cause = bad.rejection();
    if (reporter == null) {
      throw new ConnectException(
          cause.getMessage()
              + ". To go on past bad records, set errors.deadletterqueue.topic.name as well as"
              + " errors.tolerance=all",
          cause);
    }
    // A stage may have made several bad records of one consumed record, which is reported only
    // once.
    TopicPartition partition = bad.route.source();
    if (last == null || last.record.offset() != bad.offset || !last.partition.equals(partition)) {
      last = new Report(partition, bad.asUncommitted(), send(reporter, bad, cause));
      reports.add(last);
    }
  }

  /** Forgets the reports that have been delivered, and throws if a dead letter has failed. */
  void checkDeliveries() {
    dropDelivered();
    Report first = reports.peek();
    Throwable failure = first != null && first.delivery.isDone() ? failureOf(first) : null;
    if (first != null && failure != null) {
      throw undelivered(
          RecordPosition.of(first.partition, first.record.offset()) + ": the bad record", failure);
    } else if (first == null
        && producer != null
        && !producer.hasDeliveredAll()
        && producer.hasFailed()) {
      throw undelivered("a record that a converter or a transform refused", null);
    }
  }

  /** Passes each record whose dead letter has not been delivered to the action. It never throws. */
  void forEachUndelivered(BiConsumer<TopicPartition, UncommittedRecord> action) {
    dropDelivered();
    reports.forEach(report -> action.accept(report.partition, report.record));
  }

  /**
   * Whether the worker has dead letters of its own that may not have arrived. Their offsets are not
   * known, so no offset may be stored or committed meanwhile.
   */
  boolean workerHasUndelivered() {
    if (producer == null || producer.requests() == accountedFor) {
      return false;
    }
    if (producer.hasDeliveredAll()) {
      accountedFor = producer.requests();
      return false;
    }
    return true;
  }

  /** Returns whether the worker's own dead letters have all arrived. */
  boolean awaitWorkerDeliveries(Duration limit) {
    long deadline = clock.nanoTime() + limit.toNanos();
    while (workerHasUndelivered()) {
      if (requireNonNull(producer).hasFailed() || clock.nanoTime() - deadline > 0) {
        return false;
      }
      clock.sleep(POLL_INTERVAL);
    }
    return true;
  }

  /** Whether every dead letter has arrived. */
  boolean isEmpty() {
    return reports.isEmpty() && !workerHasUndelivered();
  }

  /** Whether dead letters have been sent since this last returned true, and have all arrived. */
  boolean hasNewDeliveries() {
    if (producer == null || producer.requests() == noticed || !isEmpty()) {
      return false;
    }
    noticed = producer.requests();
    return true;
  }

  void forget(Collection<TopicPartition> partitions) {
    reports.removeIf(report -> partitions.contains(report.partition));
    if (last != null && partitions.contains(last.partition)) {
      last = null;
    }
  }

  /**
   * Throws if the dead-letter topic is missing. The worker would otherwise fail the task only
   * because its producer was closed, and would not name the cause.
   */
  void checkTopic() {
    if (producer != null && producer.isTopicMissing()) {
      throw undelivered("a bad record", null);
    }
  }

  @Override
  public void close() {
    if (producer != null) {
      producer.close();
    }
  }

  private Future<Void> send(ErrantRecordReporter to, BufferedRecord bad, BadRecordException cause) {
    if (producer == null) {
      return to.report(requireNonNull(bad.origin), cause);
    }
    accountedFor++;
    try {
      Future<Void> delivery = to.report(requireNonNull(bad.origin), cause);
      // If the send has already failed, the worker returns a future that has succeeded.
      return delivery.isDone() && producer.hasFailed()
          ? CompletableFuture.failedFuture(cause)
          : delivery;
    } catch (KafkaException e) {
      if (producer.isTopicMissing()) {
        return CompletableFuture.failedFuture(cause);
      }
      throw e;
    }
  }

  private ConnectException undelivered(String what, @Nullable Throwable cause) {
    String queue = producer == null ? "" : " " + producer.topic();
    return new ConnectException(
        what
            + " did not reach the dead-letter queue"
            + queue
            + (producer != null && producer.isTopicMissing()
                ? ", which does not exist; restart the task, and the worker creates it"
                : "; the worker's log has the cause. Let the worker write that topic, or for a"
                    + " large record raise producer.override.max.request.size and the topic's"
                    + " max.message.bytes, and restart the task"),
        cause);
  }

  /** Stops at the first report that is still in flight or has failed. */
  private void dropDelivered() {
    while (!reports.isEmpty()
        && reports.element().delivery.isDone()
        && failureOf(reports.element()) == null) {
      reports.remove();
    }
  }

  private static @Nullable Throwable failureOf(Report done) {
    try {
      done.delivery.get();
      return null;
    } catch (ExecutionException | RuntimeException e) {
      return e;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return e;
    }
  }
}
