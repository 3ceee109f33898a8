package io.tenon.connect.core.store;

import io.tenon.connect.core.table.Table;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows for one table of an {@link AppendStore}.
 *
 * @param columns those to write. A null in one that cannot hold it stands for its type's zero
 * @param partial those of them in which some rows have {@link #DEFAULT}
 * @param rows each has a coerced value, or null, for every column of the table. A row is made anew
 *     each time that it is asked for
 */
public record Insert(Table table, BitSet columns, BitSet partial, List<@Nullable Object[]> rows) {
  /** Asks for the column's default. */
  public static final Object DEFAULT = new Object();

  @SuppressWarnings("ReferenceEquality") // It is a marker.
  public static boolean isDefault(@Nullable Object value) {
    return value == DEFAULT;
  }
}
