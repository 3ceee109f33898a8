package io.tenon.connect.jdbc.source.offset;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.AbstractMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An offset that is computed when it is first read. Every record needs an offset, but the worker
 * stores only one in thousands, and computing a fingerprint for each row would cost more than
 * reading the row.
 */
public final class DeferredOffset extends AbstractMap<String, Object> {
  private final int hash;

  @GuardedBy("this")
  private @Nullable Supplier<Map<String, Object>> recipe;

  @GuardedBy("this")
  private Map<String, Object> fields = Map.of();

  public DeferredOffset(List<Object> position, Supplier<Map<String, Object>> recipe) {
    hash = position.hashCode();
    this.recipe = recipe;
  }

  @Override
  public synchronized Set<Entry<String, Object>> entrySet() {
    if (recipe != null) {
      fields = recipe.get();
      recipe = null;
    }
    return fields.entrySet();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return super.equals(other);
  }

  /**
   * An exactly-once worker hashes every record together with its offset, and that must not trigger
   * the computation. So this hash equals that of an equal offset of this class, but not that of
   * another kind of map.
   */
  @Override
  public int hashCode() {
    return hash;
  }
}
