package io.tenon.connect.core.sink.evolution;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Alters the comments in which the sink notes what has become of a source's columns. */
final class ColumnComments {
  private static final Logger LOG = LoggerFactory.getLogger(ColumnComments.class);

  private ColumnComments() {}

  /**
   * Throws {@link TableChangedException} once the comment is altered. It returns if the database
   * cannot do that, since rows can be written all the same.
   */
  static void set(TableCatalog store, Table table, int column, String text) {
    ColumnChange change = new ColumnChange.Comment(column, text);
    if (store.definitions(table).statement(change) == null) {
      return;
    }
    try {
      store.alter(table, change);
    } catch (MisconfigurationException e) {
      LOG.warn("A column of {} cannot be given a comment: {}", table.name(), e.getMessage());
      return;
    }
    throw new TableChangedException(table);
  }
}
