package io.tenon.connect.jdbc.dialect.mysql;

import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;

/** Divides the bytes that InnoDB allows for a primary key among a new table's key columns. */
final class MySqlKeyLength {
  private static final int USUAL_LENGTH = 255;
  private static final int BYTES_OF_A_CHARACTER = 4;
  private static final int MAX_KEY_BYTES = 3072;

  private MySqlKeyLength() {}

  /** The length of each text or binary key column: 255, or the largest length that fits. */
  static int of(List<NewColumn> key, DatabaseMetaData server) throws SQLException {
    int pageSize =
        Queries.queryOne(server.getConnection(), "SELECT @@innodb_page_size", row -> row.getInt(1));
    // The limit is for pages of 16 KB, and shrinks with smaller ones.
    int room = Math.min(MAX_KEY_BYTES, pageSize * 3 / 16);
    int length = USUAL_LENGTH;
    while (length > 1 && bytes(key, length) > room) {
      length--;
    }
    return length;
  }

  /**
   * The bytes that the key takes in an index, with the column types that {@link MySqlTypes}
   * chooses.
   */
  private static int bytes(List<NewColumn> key, int length) {
    int sum = 0;
    for (NewColumn column : key) {
      sum +=
          switch (column.type()) {
            case TEXT, TIME_WITH_ZONE, INTERVAL, JSON -> BYTES_OF_A_CHARACTER * length;
            case BYTES -> length;
            case UUID -> BYTES_OF_A_CHARACTER * 36;
            case DECIMAL -> 30;
            case BIGINT, DOUBLE, TIMESTAMP, TIMESTAMP_WITH_ZONE -> 8;
            case TIME -> 6;
            case INTEGER, REAL -> 4;
            case DATE -> 3;
            case SMALLINT -> 2;
            case BOOLEAN -> 1;
          };
    }
    return sum;
  }
}
