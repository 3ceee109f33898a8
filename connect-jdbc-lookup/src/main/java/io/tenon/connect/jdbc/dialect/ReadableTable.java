package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.ValueType;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A table, a view or a query, as a lookup or a source reads it. Columns are named by their
 * position.
 */
public interface ReadableTable {
  /** A column that a key's rows are ordered by. */
  record Order(int column, boolean descending, boolean nullsFirst) {}

  /**
   * What a lookup reads.
   *
   * @param order empty for the order in which the database gives rows
   * @param rowsPerKey the most rows that a search gives for one key
   */
  record LookupSpec(List<Integer> key, List<Integer> selected, List<Order> order, int rowsPerKey) {}

  /** The statements of one reading. */
  interface Query {
    /**
     * The rows of each key, in one round trip. Throws {@link
     * io.tenon.connect.core.failure.BadRecordException} if the server refuses a key, or if there
     * are more than {@link io.tenon.connect.core.join.LookupTable#MAX_ROWS} rows.
     */
    List<List<@Nullable Object[]>> find(Connection connection, List<Object[]> keys)
        throws SQLException;

    /** Streams every row that has a key, with that key as {@link #keyType} would coerce it. */
    void scan(Connection connection, BiConsumer<Object[], @Nullable Object[]> keyAndRow)
        throws SQLException;
  }

  Table table();

  /** How a key is coerced: by the column's type, but without its length or its rounding. */
  ValueType keyType(int column);

  /** The optional schema that holds the column's values exactly. */
  Schema schema(int column);

  /**
   * Throws {@link io.tenon.connect.core.failure.MisconfigurationException} if a source cannot read
   * it.
   */
  ColumnReader columnReader(int column);

  /** What stands after FROM. */
  String source();

  /** Binds what {@link #keyType} has coerced, to be compared with the column. */
  void bind(PreparedStatement statement, int parameter, int column, Object key) throws SQLException;

  /** What {@link Table#version} would be now: null if the table is gone. */
  @Nullable String version(Connection connection) throws SQLException;

  Query query(LookupSpec spec);
}
