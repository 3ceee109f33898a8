package io.tenon.connect.jdbc.source;

import io.tenon.connect.core.metrics.MetricGroup;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The metrics of one JDBC source task. */
public final class SourceMetrics {
  public final MetricGroup group = new MetricGroup();
  public final AtomicLong tables = group.latest("tables", "Tables that the task reads");
  public final LongAdder read =
      group.counter("rows-read", "Rows read, less those of passes over the keys");
  public final LongAdder written = group.counter("records-written", "Records handed to the worker");
  public final LongAdder tombstones =
      group.counter("tombstones", "Rows found deleted, by their mark or their absence");
  public final LongAdder filtered =
      group.counter("records-filtered", "Records that a stage dropped");
  public final LongAdder rejected = group.counter("records-rejected", "Bad records of a stage");
  public final LongAdder pages = group.counter("pages", "Queries for rows or keys");
  public final LongAdder retries = group.counter("retries", "Tries that met an outage");
  public final AtomicLong heldMs =
      group.latest("cursor-held-ms", "How far an open transaction keeps a cursor back");
  public final AtomicLong knownKeys =
      group.latest("known-keys", "Keys in memory, to find deleted rows by");
}
