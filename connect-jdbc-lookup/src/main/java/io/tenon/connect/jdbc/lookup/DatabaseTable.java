package io.tenon.connect.jdbc.lookup;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.join.cache.ScannableTable;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A table or a query in a database, with no cache. It leaves no transaction open, so a lookup never
 * reads from a stale snapshot.
 */
final class DatabaseTable implements ScannableTable {
  private final ConnectionPool pool;
  private final Dialect dialect;
  private final JdbcLookupOptions options;

  private final AtomicReference<@Nullable LookupPlan> plan = new AtomicReference<>();

  DatabaseTable(ConnectionPool pool, Dialect dialect, JdbcLookupOptions options) {
    this.pool = pool;
    this.dialect = dialect;
    this.options = options;
  }

  @Override
  public Signature signature() {
    return plan().signature();
  }

  @Override
  public List<List<@Nullable Object[]>> find(List<Object[]> keys, long missAgeMs) {
    ReadableTable.Query query = plan().query();
    return pool.call(connection -> query.find(connection, keys));
  }

  @Override
  public void scan(BiConsumer<Object[], @Nullable Object[]> keyAndRow) {
    ReadableTable.Query query = plan().query();
    pool.call(
        connection -> {
          query.scan(connection, keyAndRow);
          return true;
        });
  }

  /**
   * Whether the table's columns have changed since it was first described. It is false if the table
   * cannot be described now.
   */
  boolean hasOtherColumns() {
    LookupPlan known = plan.get();
    try {
      return known != null
          && !known
              .signature()
              .columns()
              .equals(
                  pool.call(connection -> LookupPlan.of(connection, dialect, options))
                      .signature()
                      .columns());
    } catch (OutageException | OptionException e) {
      return false;
    }
  }

  @Override
  public void abort(Thread caller) {
    pool.abort(caller);
  }

  /**
   * Takes no lock, so that in an outage each task waits only for its own timeout. If several tasks
   * make a plan at once, the first plan is kept.
   */
  private LookupPlan plan() {
    if (plan.get() == null) {
      plan.compareAndSet(
          null, pool.call(connection -> LookupPlan.of(connection, dialect, options)));
    }
    return requireNonNull(plan.get());
  }
}
