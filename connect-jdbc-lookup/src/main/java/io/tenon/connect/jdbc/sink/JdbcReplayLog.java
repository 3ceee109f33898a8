package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.version.ReplayLog;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/** Keeps the log of replayed dead letters in {@code tenon_versions}. */
final class JdbcReplayLog implements ReplayLog.WithRows {
  private final ConnectionPool pool;
  private final OffsetTable offsets;
  private final JdbcVersionStore versions;
  private final SinkStatements statements;
  private final Committer committer;

  /** Writes rows in the connection's open transaction, and commits it. */
  interface Committer {
    void commit(Connection connection, ReplayWrite write) throws SQLException;
  }

  JdbcReplayLog(
      ConnectionPool pool,
      OffsetTable offsets,
      JdbcVersionStore versions,
      SinkStatements statements,
      Committer committer) {
    this.pool = pool;
    this.offsets = offsets;
    this.versions = versions;
    this.statements = statements;
    this.committer = committer;
  }

  @Override
  public Set<String> replayed(Table table, Collection<String> ids) {
    return versions.replayed(table, ids);
  }

  @Override
  public List<ConnectorOffset> offsets(Set<TopicPartition> partitions) {
    if (partitions.isEmpty()) {
      return List.of();
    }
    return pool.call(
        connection -> {
          offsets.readOrCreate(connection);
          return offsets.ofAllConnectors(connection, partitions, false);
        });
  }

  /** The plan may use the pool's second connection, to describe a table or to read the log. */
  @Override
  public boolean write(
      Set<TopicPartition> partitions, Function<List<ConnectorOffset>, ReplayWrite> plan) {
    return pool.call(
        connection -> {
          connection.setAutoCommit(false);
          statements.begin(connection);
          ReplayWrite write = plan.apply(offsets.ofAllConnectors(connection, partitions, true));
          if (!versions.addReplayed(connection, write.entries())) {
            return false;
          }
          committer.commit(connection, write);
          return true;
        });
  }
}
