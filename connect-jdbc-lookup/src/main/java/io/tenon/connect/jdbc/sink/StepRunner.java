package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.jdbc.dialect.EqualRowDeleter;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.RowSql;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.sql.Connection;
import java.sql.SQLException;

/** Passes each batch to the class that knows its step, or else sends it as it is. */
record StepRunner(JdbcKeyChanges keyChanges) implements SinkStatements.BatchRunner {
  @Override
  public void write(
      Connection connection, StatementBatch batch, RowSql sql, SinkStatements.PlainSender plain)
      throws SQLException {
    if (batch.step() instanceof StatementBatch.HalfOfKeyChange half) {
      keyChanges.write(connection, batch, half, sql, plain);
    } else if (batch.step() instanceof StatementBatch.EqualRowDeletes) {
      EqualRowDeleter.delete(connection, batch, sql);
    } else if (batch.kind() == StatementBatch.Kind.TRUNCATE && !batch.shape().nulled().isEmpty()) {
      setToNull(connection, batch);
    } else {
      plain.send(batch);
    }
  }

  private static void setToNull(Connection connection, StatementBatch batch) throws SQLException {
    for (int column : batch.shape().nulled().stream().toArray()) {
      String name =
          Queries.quote(connection.getMetaData(), batch.table().columns().get(column).name());
      Queries.update(
          connection,
          "UPDATE "
              + batch.table().name()
              + " SET "
              + name
              + " = NULL WHERE "
              + name
              + " IS NOT NULL");
    }
  }
}
