package io.tenon.connect.core.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.jspecify.annotations.Nullable;

/** Reports rejected records to Connect, and follows each report until the broker has it. */
final class DeadLetters {
  private final @Nullable ErrantRecordReporter reporter;
  private final Deque<Report> reports = new ArrayDeque<>();

  private @Nullable Report last;

  private record Report(TopicPartition partition, long offset, Future<Void> delivery) {}

  DeadLetters(@Nullable ErrantRecordReporter reporter) {
    this.reporter = reporter;
  }

  /** Throws if the task is not to go on past this record. */
  void report(Event bad) {
    BadRecordException cause = requireNonNull(bad.rejection);
    if (reporter == null) {
      throw new ConnectException(
          cause.getMessage()
              + ". To go on past bad records, set errors.deadletterqueue.topic.name as well as"
              + " errors.tolerance=all",
          cause);
    }
    // A stage may have made several bad records of one, and the report is of the one.
    TopicPartition partition = bad.route.source();
    long offset = bad.offset;
    if (last == null || last.offset != offset || !last.partition.equals(partition)) {
      last = new Report(partition, offset, reporter.report(requireNonNull(bad.origin), cause));
      reports.add(last);
    }
  }

  /** Forgets the reports that have arrived, and throws if one has failed. */
  void checkDeliveries() {
    Report failed = dropDelivered();
    if (failed != null) {
      throw new ConnectException(
          failed.partition
              + "@"
              + failed.offset
              + ": the bad record did not reach the dead-letter queue",
          failureOf(failed));
    }
  }

  /** Gives the position of each record whose report has not arrived. It never throws. */
  void forEachUndelivered(BiConsumer<TopicPartition, Long> action) {
    dropDelivered();
    reports.forEach(report -> action.accept(report.partition, report.offset));
  }

  boolean isEmpty() {
    return reports.isEmpty();
  }

  void forget(Collection<TopicPartition> partitions) {
    reports.removeIf(report -> partitions.contains(report.partition));
    if (last != null && partitions.contains(last.partition)) {
      last = null;
    }
  }

  /** Returns the report that stands first if it has failed. */
  private @Nullable Report dropDelivered() {
    while (!reports.isEmpty() && reports.element().delivery.isDone()) {
      if (failureOf(reports.element()) != null) {
        return reports.element();
      }
      reports.remove();
    }
    return null;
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
