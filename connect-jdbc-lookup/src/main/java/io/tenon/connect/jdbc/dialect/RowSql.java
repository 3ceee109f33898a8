package io.tenon.connect.jdbc.dialect;

import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The parts of statements that read or change single rows of one table, which has no alias. */
public interface RowSql {
  /** The quoted name of a column. */
  String column(int column);

  /** The expression of one parameter that takes a value of the column. */
  String parameter(int column);

  /** A condition that a key column equals one parameter. */
  String equality(int column);

  void bind(PreparedStatement statement, int parameter, int column, @Nullable Object value)
      throws SQLException;

  /** The form in which a column's values are read and can be bound again. */
  enum LargeForm {
    TEXT,
    BYTES,
    /** A source never leaves out a value that goes to such a column. */
    NONE
  }

  LargeForm largeForm(int column);

  /** The expression that selects a column in its {@link LargeForm}. */
  default String asLargeValue(int column) {
    return column(column);
  }

  /** Whether an update may set the table's primary key. */
  default boolean canUpdateKey() {
    return true;
  }

  /**
   * A condition that a column has exactly the value of one parameter, which is not null. It holds
   * for types with no equality, and whatever the column's collation.
   */
  String identity(int column, DatabaseMetaData server) throws SQLException;

  /** The statement that deletes one of the rows that meet the condition. */
  String deleteOne(String condition);
}
