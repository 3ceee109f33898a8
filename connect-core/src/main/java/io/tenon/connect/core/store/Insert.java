package io.tenon.connect.core.store;

import io.tenon.connect.core.table.Table;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Rows for one table of an {@link AppendStore}.
 *
 * @param columns the columns to write. If a column cannot hold null, a null is written as the zero
 *     of its type
 * @param partial the written columns in which some rows have {@link #DEFAULT}
 */
public record Insert(Table table, BitSet columns, BitSet partial, LazyRows rows) {
  /** Asks for the column's default. */
  public static final Object DEFAULT = new Object();

  @SuppressWarnings("ReferenceEquality") // It is a marker.
  public static boolean isDefault(@Nullable Object value) {
    return value == DEFAULT;
  }
}
