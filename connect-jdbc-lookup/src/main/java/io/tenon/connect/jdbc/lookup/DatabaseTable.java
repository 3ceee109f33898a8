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

/** Asks the database, and leaves no transaction open, so that no snapshot is ever stale. */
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
   * Whether the table, if it can be read just now, gives other columns than when it was first read.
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
   * With no lock, so that in an outage each task waits by its own deadline. The first plan stays.
   */
  private LookupPlan plan() {
    if (plan.get() == null) {
      plan.compareAndSet(
          null, pool.call(connection -> LookupPlan.of(connection, dialect, options)));
    }
    return requireNonNull(plan.get());
  }
}
