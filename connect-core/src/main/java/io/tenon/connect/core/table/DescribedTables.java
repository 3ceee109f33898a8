package io.tenon.connect.core.table;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds what a store knows about the latest version of each table, beyond the {@link Table} that it
 * gives to the pipeline. It is not thread-safe.
 *
 * <p>Several topics can go to one table, and each has the table described separately. If the table
 * is altered between two descriptions, the pipeline still holds the older {@code Table} for the
 * first topic. Rows that were coerced for that version must not be written with the newer one.
 *
 * @param <D> the store's own description of a table
 */
public final class DescribedTables<D> {
  private final Map<String, Entry<D>> byName = new HashMap<>();

  private record Entry<D>(String version, D description) {}

  /** Replaces the description of any other version of the table. */
  public void put(Table table, D description) {
    byName.put(table.name(), new Entry<>(table.version(), description));
  }

  /** Returns null unless the latest description is of this version of the table. */
  public @Nullable D find(Table table) {
    Entry<D> latest = byName.get(table.name());
    return latest != null && latest.version.equals(table.version()) ? latest.description : null;
  }

  /**
   * Returns the description of a table that was {@link #put} earlier.
   *
   * @throws TableChangedException if another version of the table has been described since
   */
  public D get(Table table) {
    D description = find(table);
    if (description == null) {
      throw new TableChangedException(table);
    }
    return description;
  }
}
