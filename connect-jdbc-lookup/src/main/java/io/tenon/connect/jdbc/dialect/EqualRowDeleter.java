package io.tenon.connect.jdbc.dialect;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.store.StatementBatch;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Deletes rows of a table with no key, each by all its values. */
public final class EqualRowDeleter {
  private EqualRowDeleter() {}

  /** A null is tested with IS NULL, which can use an index where a null-safe comparison cannot. */
  public static void delete(Connection connection, StatementBatch batch, RowSql sql)
      throws SQLException {
    int[] columns = batch.shape().written().stream().toArray();
    if (columns.length == 0) {
      Queries.execute(connection, "DELETE FROM " + batch.table().name());
      return;
    }
    Map<Integer, String> identities = new HashMap<>();
    for (int column : columns) {
      identities.put(column, sql.identity(column, connection.getMetaData()));
    }
    for (@Nullable Object[] row : batch.rows()) {
      String condition =
          IntStream.of(columns)
              .mapToObj(i -> row[i] == null ? sql.column(i) + " IS NULL" : identities.get(i))
              .collect(joining(" AND "));
      try (PreparedStatement statement = connection.prepareStatement(sql.deleteOne(condition))) {
        int parameter = 0;
        for (int column : columns) {
          if (row[column] != null) {
            sql.bind(statement, ++parameter, column, row[column]);
          }
        }
        if (statement.executeUpdate() == 0) {
          throw BeforeImage.noEqualRow(batch.table().name());
        }
      }
    }
  }
}
