package io.tenon.connect.core.join;

import io.tenon.connect.core.concurrent.SharedResources;
import io.tenon.connect.core.metrics.MetricGroup;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One task's lease on a shared table. The lease is taken on first use, because a worker does not
 * always close the transforms that it configures.
 *
 * @param <K> the options that tasks must have in common to share a table
 */
public final class TableLease<K, T extends SharedTable> implements AutoCloseable {
  private final SharedResources<K, T> tables;
  private final K key;
  private final Supplier<T> opener;
  private volatile SharedResources.@Nullable Lease<T> lease;

  public TableLease(SharedResources<K, T> tables, K key, Supplier<T> opener) {
    this.tables = tables;
    this.key = key;
    this.opener = opener;
  }

  /** Returns the table, and opens it if no task has. For one thread at a time. */
  public T get() {
    SharedResources.Lease<T> held = lease;
    return held == null ? acquire() : held.get();
  }

  /** Returns null before the first use and after {@link #close}. Any thread may call this. */
  public @Nullable T getIfLeased() {
    SharedResources.Lease<T> held = lease;
    return held == null ? null : held.get();
  }

  /**
   * Adds the table's metrics to those of a task.
   *
   * @param template defines the same metrics, and gives their values while no table is leased
   */
  public void addMetricsTo(MetricGroup task, MetricGroup template) {
    task.mirror(
        template,
        () -> {
          T table = getIfLeased();
          return table == null ? null : table.metrics();
        });
  }

  @Override
  public void close() {
    SharedResources.Lease<T> held = lease;
    lease = null;
    if (held != null) {
      held.close();
    }
  }

  /**
   * Leases the shared table, and replaces it if it is obsolete. A table that this task has just
   * opened is never replaced, since one that fails at once would otherwise be opened again for
   * ever.
   */
  private T acquire() {
    while (true) {
      SharedResources.Lease<T> held = tables.lease(key, opener);
      // Set before the check, so that another thread can abort a query that the check makes.
      lease = held;
      if (held.isFirst() || !held.get().isObsolete()) {
        return held.get();
      }
      tables.retire(key, held.get());
      close();
    }
  }
}
