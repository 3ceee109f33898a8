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
 * A table, a view or a query, as a lookup or a source reads it. Columns are identified by their
 * position.
 */
public interface ReadableTable {
  /** A column that a key's rows are ordered by. */
  record Order(int column, boolean descending, boolean nullsFirst) {}

  /**
   * What a lookup reads.
   *
   * @param order empty to keep the order in which the database returns rows
   * @param rowsPerKey the maximum number of rows to return for one key
   */
  record LookupSpec(List<Integer> key, List<Integer> selected, List<Order> order, int rowsPerKey) {}

  /** The statements for one {@link LookupSpec}. */
  interface Query {
    /**
     * Returns the rows of each key, with as few round trips as the dialect allows. Throws {@link
     * io.tenon.connect.core.failure.BadRecordException} if the server refuses a key, or if there
     * are more than {@link io.tenon.connect.core.join.LookupTable#MAX_ROWS} rows.
     */
    List<List<@Nullable Object[]>> find(Connection connection, List<Object[]> keys)
        throws SQLException;

    /** Streams every row whose key has no null. The key is coerced as by {@link #keyType}. */
    void scan(Connection connection, BiConsumer<Object[], @Nullable Object[]> keyAndRow)
        throws SQLException;
  }

  Table table();

  /**
   * The coercion of a key. It follows the column's type, but neither checks the length nor rounds.
   */
  ValueType keyType(int column);

  /** The optional schema that holds the column's values exactly. */
  Schema schema(int column);

  /**
   * Throws {@link io.tenon.connect.core.failure.MisconfigurationException} if a source cannot read
   * the column.
   */
  ColumnReader columnReader(int column);

  /** The table's quoted name or the subquery, for use after FROM. */
  String source();

  /** Binds a key that {@link #keyType} has coerced, for a comparison with the column. */
  void bind(PreparedStatement statement, int parameter, int column, Object key) throws SQLException;

  /** Reads the table's current {@link Table#version}, or null if the table is gone. */
  @Nullable String version(Connection connection) throws SQLException;

  Query query(LookupSpec spec);
}
