package io.tenon.connect.core.join;

import io.tenon.connect.core.metrics.MetricGroup;

/** The state of a lookup table that a worker's tasks share, each through a {@link TableLease}. */
public interface SharedTable extends AutoCloseable {
  MetricGroup metrics();

  /**
   * Whether a task that starts now needs a new table in place of this one. Tasks that already use
   * this table keep it. No lock is held during the call, so it may query a server.
   */
  boolean isObsolete();

  @Override
  void close();
}
