package io.tenon.connect.jdbc.lookup;

import com.github.benmanes.caffeine.cache.Ticker;
import io.tenon.connect.core.concurrent.SharedResources;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.join.JoinOptions;
import io.tenon.connect.core.join.LookupStage;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.metrics.MetricGroup;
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
 * One task's hold on a lookup table. Tasks of a worker with the same options share the cache, and
 * those with the same connection share the pool. Both are opened on first use.
 */
public final class JdbcTableHandle implements LookupStage.TableHandle {
  private static final int POOL_SIZE = 8;
  private static final AtomicInteger POOL_NUMBERS = new AtomicInteger();
  private static final SharedResources<JdbcConnectionOptions, ConnectionPool> POOLS =
      new SharedResources<>(ConnectionPool::close);
  private static final SharedResources<JdbcLookupOptions, Opened> TABLES =
      new SharedResources<>(Opened::close);

  private final JdbcLookupOptions options;
  private final Dialect dialect;
  private volatile SharedResources.@Nullable Lease<Opened> lease;

  private record Opened(
      SharedResources.Lease<ConnectionPool> pool,
      DatabaseTable database,
      LookupTable table,
      LookupMetrics metrics) {
    void close() {
      try (pool) {
        metrics.bean.close();
        if (table instanceof FullCache cache) {
          cache.close();
        }
      }
    }
  }

  public JdbcTableHandle(JdbcLookupOptions options, Dialect dialect) {
    this.options = options;
    this.dialect = dialect;
  }

  @Override
  public JoinOptions joinOptions() {
    return options.join();
  }

  @Override
  public Signature signature() {
    return table().signature();
  }

  @Override
  public List<List<@Nullable Object[]>> find(List<Object[]> keys, long missAgeMs) {
    return table().find(keys, missAgeMs);
  }

  @Override
  public void addMetricsTo(MetricGroup task) {
    task.mirror(
        new LookupMetrics().bean,
        () -> {
          SharedResources.Lease<Opened> held = lease;
          return held == null ? null : held.get().metrics.bean;
        });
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

  /** Cuts the connection that a thread is using, from any other. */
  @Override
  public void abort(Thread caller) {
    SharedResources.Lease<Opened> held = lease;
    if (held != null) {
      held.get().pool.get().abort(caller);
    }
  }

  @Override
  public void close() {
    SharedResources.Lease<Opened> held = lease;
    lease = null;
    if (held != null) {
      held.close();
    }
  }

  private LookupTable table() {
    SharedResources.Lease<Opened> held = lease;
    if (held == null) {
      held = TABLES.lease(options, this::open);
      lease = held;
      // A task that is restarted after an ALTER must not get the columns that other tasks still
      // use.
      if (held.get().database.hasOtherColumns()) {
        TABLES.retire(options, held.get());
        close();
        return table();
      }
    }
    return held.get().table;
  }

  private Opened open() {
    JdbcConnectionOptions connection = options.connection();
    SharedResources.Lease<ConnectionPool> pool =
        POOLS.lease(
            connection,
            () ->
                new ConnectionPool(
                    "lookup-" + POOL_NUMBERS.incrementAndGet(), connection, dialect, POOL_SIZE));
    LookupMetrics metrics = new LookupMetrics();
    DatabaseTable database = new DatabaseTable(pool.get(), dialect, options, metrics);
    LookupTable table = database;
    if (options.cache() instanceof PartialCacheOptions partial) {
      table = new PartialCache(database, partial, metrics, Ticker.systemTicker());
    } else if (options.cache() instanceof FullCacheOptions full) {
      table = new FullCache(database, options, full, metrics);
    }
    metrics.bean.publishInstance(
        "lookup", "table", Objects.toString(options.table(), JdbcLookupOptions.QUERY));
    return new Opened(pool, database, table, metrics);
  }
}
