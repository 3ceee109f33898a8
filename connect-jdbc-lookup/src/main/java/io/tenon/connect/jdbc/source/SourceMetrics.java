package io.tenon.connect.jdbc.source;

import io.tenon.connect.core.metrics.MetricGroup;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The metrics of one JDBC source task. */
final class SourceMetrics {
  final MetricGroup group = new MetricGroup();
  final AtomicLong tables = group.latest("tables", "Tables that the task reads");
  final LongAdder read =
      group.counter("rows-read", "Rows read, less those of passes over the keys");
  final LongAdder written = group.counter("records-written", "Records handed to the worker");
  final LongAdder tombstones =
      group.counter("tombstones", "Rows found deleted, by their mark or their absence");
  final LongAdder filtered = group.counter("records-filtered", "Records that a stage dropped");
  final LongAdder rejected = group.counter("records-rejected", "Bad records of a stage");
  final LongAdder pages = group.counter("pages", "Queries for rows or keys");
  final LongAdder retries = group.counter("retries", "Tries that met an outage");
  final AtomicLong heldMs =
      group.latest("cursor-held-ms", "How far an open transaction keeps a cursor back");
  final AtomicLong knownKeys =
      group.latest("known-keys", "Keys in memory, to find deleted rows by");
}
