package io.tenon.connect.jdbc.lookup;

import com.github.benmanes.caffeine.cache.Ticker;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.plugin.Shared;
import io.tenon.connect.jdbc.connection.ConnectionOptions;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.Dialect;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One task's hold on a lookup table. Tasks of a worker with the same options share the cache, and
 * those with the same connection share the pool. Both are opened on first use.
 */
public final class SharedLookupTable implements LookupTable, AutoCloseable {
  private static final int POOL_SIZE = 8;
  private static final AtomicInteger POOL_NUMBERS = new AtomicInteger();
  private static final Shared<ConnectionOptions, ConnectionPool> POOLS =
      new Shared<>(ConnectionPool::close);
  private static final Shared<JdbcLookupOptions, Opened> TABLES =
      new Shared<>(opened -> opened.pool.close());

  private final JdbcLookupOptions options;
  private final Dialect dialect;
  private Shared.@Nullable Lease<Opened> lease;

  private record Opened(Shared.Lease<ConnectionPool> pool, LookupTable table) {}

  public SharedLookupTable(JdbcLookupOptions options, Dialect dialect) {
    this.options = options;
    this.dialect = dialect;
  }

  @Override
  public Signature signature() {
    return table().signature();
  }

  @Override
  public List<@Nullable Object[]> find(Object[] key) {
    return table().find(key);
  }

  @Override
  public void close() {
    if (lease != null) {
      lease.close();
      lease = null;
    }
  }

  private LookupTable table() {
    if (lease == null) {
      lease = TABLES.lease(options, this::open);
    }
    return lease.get().table;
  }

  private Opened open() {
    ConnectionOptions connection = options.connection();
    Shared.Lease<ConnectionPool> pool =
        POOLS.lease(
            connection,
            () ->
                new ConnectionPool(
                    "lookup-" + POOL_NUMBERS.incrementAndGet(), connection, dialect, POOL_SIZE));
    LookupTable table = new DatabaseTable(pool.get(), dialect, options);
    CacheOptions cache = options.cache();
    return new Opened(
        pool,
        cache == null
            ? table
            : new PartialCache(table, options.join().on().size(), cache, Ticker.systemTicker()));
  }
}
