package io.tenon.connect.core.table;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import java.util.List;
import org.apache.kafka.connect.data.Schema;

/**
 * The column by which a user finds the stale rows of a table that is being loaded afresh. The user
 * adds it with the default true, and the sink sets it to false in every row that it writes. So
 * after a snapshot it is true only in the rows that the source does not have.
 */
public final class StaleFlag {
  public static final String COLUMN = "tenon_stale";

  private StaleFlag() {}

  /** Returns -1 if the table has no such column. */
  public static int indexIn(Table table) {
    List<Column> columns = table.columns();
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).name().equalsIgnoreCase(COLUMN) && !columns.get(i).computed()) {
        return i;
      }
    }
    return -1;
  }

  /** The coerced value of the flag in a row that the sink has written. */
  public static Object cleared(Table table) {
    try {
      return table.columns().get(indexIn(table)).type().from(Schema.BOOLEAN_SCHEMA).apply(false);
    } catch (BadRecordException e) {
      throw new MisconfigurationException(
          "the column " + COLUMN + " of " + table.name() + " must be a boolean", e);
    }
  }
}
