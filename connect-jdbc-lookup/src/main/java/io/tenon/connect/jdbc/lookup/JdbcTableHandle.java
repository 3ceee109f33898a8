package io.tenon.connect.jdbc.lookup;

import io.tenon.connect.core.concurrent.SharedResources;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.join.JoinOptions;
import io.tenon.connect.core.join.LookupStage;
import io.tenon.connect.core.join.SharedTable;
import io.tenon.connect.core.join.TableLease;
import io.tenon.connect.core.join.cache.CachedTable;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One task's access to a database table. A worker's tasks share the cache if their options are
 * equal, and share the connection pool if their connection options are. Both are opened on first
 * use.
 */
public final class JdbcTableHandle implements LookupStage.TableHandle {
  private static final int POOL_SIZE = 8;
  private static final AtomicInteger POOL_NUMBERS = new AtomicInteger();
  private static final SharedResources<JdbcConnectionOptions, ConnectionPool> POOLS =
      new SharedResources<>(ConnectionPool::close);
  private static final SharedResources<JdbcLookupOptions, OpenTable> TABLES =
      new SharedResources<>(OpenTable::close);

  private final JdbcLookupOptions options;
  private final Dialect dialect;
  private final Clock clock;
  private final TableLease<JdbcLookupOptions, OpenTable> lease;

  private record OpenTable(
      SharedResources.Lease<ConnectionPool> pool, DatabaseTable database, CachedTable cached)
      implements SharedTable {
    @Override
    public MetricGroup metrics() {
      return cached.metrics();
    }

    /** A task that is restarted after an ALTER must not get the columns that others still use. */
    @Override
    public boolean isObsolete() {
      return database.hasOtherColumns();
    }

    @Override
    public void close() {
      try (pool) {
        cached.close();
      }
    }
  }

  public JdbcTableHandle(JdbcLookupOptions options, Dialect dialect, Clock clock) {
    this.options = options;
    this.dialect = dialect;
    this.clock = clock;
    lease = new TableLease<>(TABLES, options, this::open);
  }

  @Override
  public JoinOptions joinOptions() {
    return options.join();
  }

  @Override
  public Signature signature() {
    return lease.get().cached.signature();
  }

  @Override
  public List<List<@Nullable Object[]>> find(List<Object[]> keys, long missAgeMs) {
    return lease.get().cached.find(keys, missAgeMs);
  }

  @Override
  public void addMetricsTo(MetricGroup task) {
    lease.addMetricsTo(task, CachedTable.metricsTemplate(clock));
  }

  /** Checks the options against the database, outside any pool. Throws {@link OptionException}. */
  @Override
  public void check() {
    try (Connection connection = options.connection().connectOnce(dialect)) {
      LookupPlan.of(connection, dialect, options).query().find(connection, List.of());
    } catch (SQLException e) {
      throw new OptionException(
          dialect.errorClassifier().optionAtFault(e), dialect.errorClassifier().explain(e));
    } catch (MisconfigurationException e) {
      throw new OptionException(options.sourceOption(), String.valueOf(e.getMessage()));
    }
  }

  /** Aborts the connection that {@code caller} is using. Any thread may call this. */
  @Override
  public void abort(Thread caller) {
    OpenTable table = lease.getIfLeased();
    if (table != null) {
      table.database.abort(caller);
    }
  }

  @Override
  public void close() {
    lease.close();
  }

  private OpenTable open() {
    JdbcConnectionOptions connection = options.connection();
    SharedResources.Lease<ConnectionPool> pool =
        POOLS.lease(
            connection,
            () ->
                new ConnectionPool(
                    "lookup-" + POOL_NUMBERS.incrementAndGet(), connection, dialect, POOL_SIZE));
    DatabaseTable database = new DatabaseTable(pool.get(), dialect, options);
    CachedTable cached =
        new CachedTable(
            Objects.toString(options.table(), JdbcLookupOptions.QUERY),
            database,
            options.cache(),
            options.join().matches(),
            connection.timeout(),
            clock);
    return new OpenTable(pool, database, cached);
  }
}
