package io.tenon.connect.core.sink.writer;

import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.time.Clock;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ToLongFunction;

/** The metrics of one table in one task. */
final class TableMetrics {
  private static final long NEVER = -1;

  final String name;
  final MetricGroup group = new MetricGroup();
  final LongAdder written = group.counter("rows-written", "Inserts and upserts sent");
  final LongAdder deleted = group.counter("rows-deleted", "Deletes sent");
  final LongAdder rejected = group.counter("records-rejected", "Bad records");

  final AtomicLong stopped =
      group.latest(
          "stopped-partitions", "Partitions that have stopped at a schema change in doubt");
  private final Clock clock;
  private volatile long lastChangeMillis = NEVER;

  TableMetrics(String name, ToLongFunction<String> waiting, Clock clock) {
    this.name = name;
    this.clock = clock;
    group.gauge(
        "waiting-changes", "Changes buffered and not yet written", () -> waiting.applyAsLong(name));
    group.gauge(
        "last-change-age-ms", "The time since the timestamp of the last change written", this::age);
  }

  /** A record with no timestamp counts as of the time when it was written. */
  void changedBy(BufferedRecord record) {
    lastChangeMillis = record.timestamp < 0 ? clock.millis() : record.timestamp;
  }

  /** A producer's clock may be ahead of the worker's. */
  private long age() {
    long last = lastChangeMillis;
    return last == NEVER ? NEVER : Math.max(0, clock.millis() - last);
  }
}
