package io.tenon.connect.transforms.query;

import io.tenon.connect.core.metrics.MetricGroup;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The metrics of one query task. */
final class QueryMetrics {
  final MetricGroup group = new MetricGroup();
  final LongAdder read = group.counter("records-read", "Records consumed");
  final LongAdder written = group.counter("records-written", "Results handed to the worker");
  final LongAdder filtered = group.counter("records-filtered", "Records that a stage dropped");
  final LongAdder rejected = group.counter("records-rejected", "Bad records");
  final LongAdder heartbeats = group.counter("heartbeats", "Heartbeats handed to the worker");
  final LongAdder retries = group.counter("retries", "Tries that met an outage");
  final AtomicLong lag =
      group.latest(
          "lag", "Offsets of this task's partitions that have not been through the stages");
}
