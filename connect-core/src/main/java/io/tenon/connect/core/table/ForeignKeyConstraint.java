package io.tenon.connect.core.table;

import java.util.List;

/**
 * A foreign key. Its tables are named as in {@link Table#name}.
 *
 * @param cascadesDeletes whether deleting a parent deletes or changes its children, instead of
 *     failing
 * @param cascadesUpdates whether changing a parent's key changes its children, instead of failing
 * @param deferred whether the database checks the key only when a transaction commits
 */
public record ForeignKeyConstraint(
    String child,
    List<String> childColumns,
    String parent,
    List<String> parentColumns,
    boolean cascadesDeletes,
    boolean cascadesUpdates,
    boolean deferred) {
  public boolean cascades() {
    return cascadesDeletes || cascadesUpdates;
  }
}
