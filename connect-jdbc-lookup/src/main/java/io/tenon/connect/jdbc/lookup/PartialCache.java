package io.tenon.connect.jdbc.lookup;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Ticker;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.value.Keys;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keeps the rows that were looked up. A failed load stores nothing, so an outage is no miss. */
final class PartialCache implements LookupTable {
  private final LookupTable table;
  private final boolean remembersMisses;
  private final int[] keyParts;
  private final Cache<Object, List<@Nullable Object[]>> rows;

  PartialCache(LookupTable table, int keyParts, CacheOptions options, Ticker clock) {
    this.table = table;
    this.remembersMisses = options.remembersMisses();
    this.keyParts = IntStream.range(0, keyParts).toArray();
    // Upkeep runs on the caller, so that the cache has no thread to leave behind.
    Caffeine<Object, Object> builder =
        Caffeine.newBuilder().maximumSize(options.maxKeys()).ticker(clock).executor(Runnable::run);
    if (options.afterWrite() != null) {
      builder.expireAfterWrite(options.afterWrite());
    }
    if (options.afterAccess() != null) {
      builder.expireAfterAccess(options.afterAccess());
    }
    rows = builder.build();
  }

  @Override
  public Signature signature() {
    return table.signature();
  }

  @Override
  public List<@Nullable Object[]> find(Object[] key) {
    List<@Nullable Object[]> found = rows.get(Keys.identity(key, keyParts), absent -> load(key));
    return found == null ? List.of() : found;
  }

  /** Null is not stored. */
  private @Nullable List<@Nullable Object[]> load(Object[] key) {
    List<@Nullable Object[]> found = table.find(key);
    return found.isEmpty() && !remembersMisses ? null : List.copyOf(found);
  }
}
