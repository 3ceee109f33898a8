package io.tenon.connect.jdbc.source;

import io.tenon.connect.core.plugin.Metrics;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The figures of one task. */
final class SourceMetrics {
  final Metrics bean = new Metrics();
  final AtomicLong tables = bean.latest("tables", "Tables that the task reads");
  final LongAdder read = bean.counter("rows-read", "Rows read, less those of passes over the keys");
  final LongAdder written = bean.counter("records-written", "Records handed to the worker");
  final LongAdder tombstones =
      bean.counter("tombstones", "Rows found deleted, by their mark or their absence");
  final LongAdder filtered = bean.counter("records-filtered", "Records that a stage dropped");
  final LongAdder rejected = bean.counter("records-rejected", "Bad records of a stage");
  final LongAdder pages = bean.counter("pages", "Queries for rows or keys");
  final LongAdder retries = bean.counter("retries", "Tries that met an outage");
  final AtomicLong heldMs =
      bean.latest("cursor-held-ms", "How far an open transaction keeps a cursor back");
  final AtomicLong knownKeys = bean.latest("known-keys", "Keys in memory, to find deleted rows by");
}
