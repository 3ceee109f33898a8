package io.tenon.connect.core.table;

import java.util.Map;

/**
 * How a write meets a stored row.
 *
 * @param functions of the columns that do not simply take the new value
 * @param version the column in which a lower value than the stored one voids the change, or -1. A
 *     delete that does not give it is unconditional
 */
public record MergeSpec(Map<Integer, MergeFunction> functions, int version) {
  public MergeFunction of(int column) {
    return functions.getOrDefault(column, MergeFunction.LAST);
  }
}
