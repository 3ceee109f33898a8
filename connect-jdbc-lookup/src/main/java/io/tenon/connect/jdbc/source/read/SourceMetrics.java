package io.tenon.connect.jdbc.source.read;

import io.tenon.connect.core.metrics.MetricGroup;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The figures of one task. */
public final class SourceMetrics {
  public final MetricGroup bean = new MetricGroup();
  public final AtomicLong tables = bean.latest("tables", "Tables that the task reads");
  public final LongAdder read =
      bean.counter("rows-read", "Rows read, less those of passes over the keys");
  public final LongAdder written = bean.counter("records-written", "Records handed to the worker");
  public final LongAdder tombstones =
      bean.counter("tombstones", "Rows found deleted, by their mark or their absence");
  public final LongAdder filtered =
      bean.counter("records-filtered", "Records that a stage dropped");
  public final LongAdder rejected = bean.counter("records-rejected", "Bad records of a stage");
  public final LongAdder pages = bean.counter("pages", "Queries for rows or keys");
  final LongAdder retries = bean.counter("retries", "Tries that met an outage");
  public final AtomicLong heldMs =
      bean.latest("cursor-held-ms", "How far an open transaction keeps a cursor back");
  public final AtomicLong knownKeys =
      bean.latest("known-keys", "Keys in memory, to find deleted rows by");
}
