package io.tenon.connect.core.table;

import java.util.BitSet;

/**
 * Which columns a write sets. The sets are never changed.
 *
 * @param written the columns that take the row's values, the key among them
 * @param nulled the columns that take their default in a new row, and null in a stored one
 * @param unchanged the columns whose value only the stored row has. If there is one, a change that
 *     finds no stored row is a bad record
 * @param keptIfNull the written columns in which a null leaves the stored value alone
 */
public record RowShape(BitSet written, BitSet nulled, BitSet unchanged, BitSet keptIfNull) {
  /** The shape of the same write, once its unchanged values have been found. */
  public RowShape completed() {
    BitSet all = (BitSet) written.clone();
    all.or(unchanged);
    return new RowShape(all, nulled, new BitSet(), keptIfNull);
  }
}
