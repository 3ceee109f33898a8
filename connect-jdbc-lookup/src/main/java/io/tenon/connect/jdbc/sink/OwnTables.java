package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.jdbc.connection.ConnectionPool.ConnectionCallback;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;

/** Creates the tables in which the sink keeps its offsets. */
final class OwnTables {
  private OwnTables() {}

  /**
   * Reads a table, and creates it first if it is missing. Must be called outside a transaction.
   *
   * @param advice what to tell a user who may not create the table
   */
  static <T> T readOrCreate(
      Connection connection,
      ErrorClassifier classifier,
      String table,
      String definition,
      ConnectionCallback<T> read,
      ConnectionCallback<String> advice)
      throws SQLException {
    try {
      return read.on(connection);
    } catch (SQLException missing) {
      classifier.rethrowIfOutage(missing);
    }
    try {
      Queries.execute(connection, definition);
    } catch (SQLException refused) {
      // Another task may just have created the table.
      try {
        return read.on(connection);
      } catch (SQLException stillMissing) {
        classifier.rethrowIfOutage(refused);
        classifier.rethrowIfOutage(stillMissing);
        throw new MisconfigurationException(
            "cannot read "
                + table
                + ": "
                + classifier.explain(stillMissing)
                + "; nor create it: "
                + classifier.explain(refused)
                + ". "
                + advice.on(connection),
            refused);
      }
    }
    return read.on(connection);
  }
}
