package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.jdbc.dialect.EqualRowDeleter;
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
    } else {
      plain.send(batch);
    }
  }
}
