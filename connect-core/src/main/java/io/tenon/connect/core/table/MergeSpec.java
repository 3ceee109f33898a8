package io.tenon.connect.core.table;

import java.util.Map;

/**
 * How a write is combined with the stored row.
 *
 * @param functions the functions of the columns that do not simply take the new value
 * @param version the version column, or -1. A change with a lower version than the stored one is
 *     ignored, and a delete that gives no version is always applied
 */
public record MergeSpec(Map<Integer, MergeFunction> functions, int version) {
  public MergeFunction of(int column) {
    return functions.getOrDefault(column, MergeFunction.LAST);
  }
}
