package io.tenon.connect.jdbc.source.offset;

import java.util.AbstractMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An offset that is worked out when it is first read. Every record has an offset, a worker stores
 * only one in thousands, and a fingerprint for each would cost more than reading the row does.
 */
public final class DeferredOffset extends AbstractMap<String, Object> {
  private final int hash;
  private @Nullable Supplier<Map<String, Object>> recipe;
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
   * An exactly-once worker hashes every record with its offset, which must not work the offset out.
   * So this hash agrees with that of an equal offset of this class, and not with another map's.
   */
  @Override
  public int hashCode() {
    return hash;
  }
}
