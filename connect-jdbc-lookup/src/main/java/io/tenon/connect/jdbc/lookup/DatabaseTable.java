package io.tenon.connect.jdbc.lookup;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import java.security.Signature;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Asks the database for each key, in auto-commit mode, so that no snapshot is ever stale. */
final class DatabaseTable implements LookupTable {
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
  public List<@Nullable Object[]> find(Object[] key) {
    ReadableTable.Query query = plan().query();
    return pool.call(connection -> query.run(connection, key));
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
