package io.tenon.connect.transforms.query;

import io.tenon.connect.core.metrics.MetricGroup;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The figures of one task. */
final class QueryMetrics {
  final MetricGroup bean = new MetricGroup();
  final LongAdder read = bean.counter("records-read", "Records consumed");
  final LongAdder written = bean.counter("records-written", "Results handed to the worker");
  final LongAdder filtered = bean.counter("records-filtered", "Records that a stage dropped");
  final LongAdder rejected = bean.counter("records-rejected", "Bad records");
  final LongAdder heartbeats = bean.counter("heartbeats", "Heartbeats handed to the worker");
  final LongAdder retries = bean.counter("retries", "Tries that met an outage");
  final AtomicLong lag =
      bean.latest("lag", "Offsets of this task's partitions that have not been through the stages");
}
