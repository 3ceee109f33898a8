package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.ValueType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** A table or view, as a lookup reads it. Columns are named by their position. */
public interface ReadableTable {
  /** Finds the first two rows of a key. */
  interface Query {
    List<@Nullable Object[]> run(Connection connection, Object[] key) throws SQLException;
  }

  Table table();

  /** How a key is coerced: by the column's type, but without its length or its rounding. */
  ValueType keyType(int column);

  /** The optional schema that holds the column's values exactly. */
  Schema schema(int column);

  Query query(List<Integer> key, List<Integer> selected);
}
