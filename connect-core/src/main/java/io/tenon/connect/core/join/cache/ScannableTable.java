package io.tenon.connect.core.join.cache;

import io.tenon.connect.core.join.LookupTable;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A table that can also be read whole, as a FULL cache requires. */
public interface ScannableTable extends LookupTable {
  /**
   * Streams one snapshot of the table. Each key must have the form that the signature's key types
   * give, and the rows of a key must come in the order in which {@link #find} returns them.
   */
  void scan(BiConsumer<Object[], @Nullable Object[]> keyAndRow);

  /** From another thread: ends a scan by {@code caller} that an interrupt does not end. */
  default void abort(Thread caller) {}
}
