package io.tenon.connect.jdbc.lookup;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Asks the database, and leaves no transaction open, so that no snapshot is ever stale. */
final class DatabaseTable implements LookupTable {
  private final ConnectionPool pool;
  private final Dialect dialect;
  private final JdbcLookupOptions options;
  private final LookupMetrics metrics;
  private final AtomicReference<@Nullable LookupPlan> plan = new AtomicReference<>();

  DatabaseTable(
      ConnectionPool pool, Dialect dialect, JdbcLookupOptions options, LookupMetrics metrics) {
    this.pool = pool;
    this.dialect = dialect;
    this.options = options;
    this.metrics = metrics;
  }

  @Override
  public Signature signature() {
    return plan().signature();
  }

  /** One query, which has each key once. */
  @Override
  public List<List<@Nullable Object[]>> find(List<Object[]> keys, long missAgeMs) {
    ReadableTable.Query query = plan().query();
    Map<Object, Integer> numbers = new HashMap<>(2 * keys.size());
    List<Object[]> distinct = new ArrayList<>(keys.size());
    int[] numberOf = new int[keys.size()];
    for (int i = 0; i < numberOf.length; i++) {
      numberOf[i] = numbers.computeIfAbsent(Keys.identity(keys.get(i)), absent -> distinct.size());
      if (numberOf[i] == distinct.size()) {
        distinct.add(keys.get(i));
      }
    }
    List<List<@Nullable Object[]>> found =
        metrics.load(() -> pool.call(connection -> query.find(connection, distinct)));
    metrics.misses.add(keys.size());
    return IntStream.of(numberOf).mapToObj(found::get).toList();
  }

  /** Streams the whole table, as one snapshot. */
  void scan(BiConsumer<Object[], @Nullable Object[]> keyAndRow) {
    ReadableTable.Query query = plan().query();
    metrics.load(
        () ->
            pool.call(
                connection -> {
                  query.scan(connection, keyAndRow);
                  return true;
                }));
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

  void abort(Thread caller) {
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
