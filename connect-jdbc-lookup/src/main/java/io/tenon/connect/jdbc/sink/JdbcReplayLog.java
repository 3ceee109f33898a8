package io.tenon.connect.jdbc.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.store.VersionStore.Entry;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.version.PrunedRange;
import io.tenon.connect.core.version.ReplayLog;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import io.tenon.connect.jdbc.sink.JdbcVersionTable.Kind;
import io.tenon.connect.jdbc.sink.JdbcVersionTable.RowScope;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Keeps the log of replayed dead letters in {@code tenon_versions}. */
final class JdbcReplayLog implements ReplayLog.WithRows {
  private static final String REVISION_ID = "revision";

  private final ConnectionPool pool;
  private final OffsetTable offsets;
  private final JdbcVersionStore versions;
  private final SinkStatements statements;
  private final Committer committer;
  private final JdbcVersionTable rows;
  private final Clock clock;

  /** The revision of each table that this task has last read or committed. */
  private final Map<String, Long> revisions = new HashMap<>();

  /** Writes rows in the connection's open transaction, and commits it. */
  interface Committer {
    void commit(Connection connection, ReplayWrite write) throws SQLException;
  }

  JdbcReplayLog(
      ConnectionPool pool,
      OffsetTable offsets,
      JdbcVersionStore versions,
      SinkStatements statements,
      Committer committer,
      Clock clock) {
    this.clock = clock;
    rows = versions.table();
    this.pool = pool;
    this.offsets = offsets;
    this.versions = versions;
    this.statements = statements;
    this.committer = committer;
  }

  @Override
  public void watch(Table table) {
    RowScope scope = new RowScope(table, Kind.REPLAYS);
    List<Entry> stored = versions.call(connection -> rows.readAll(connection, scope));
    revisions.put(table.name(), stored.isEmpty() ? 0 : stored.get(0).revision());
  }

  @Override
  public Set<String> replayed(Table table, Collection<String> ids) {
    return versions
        .call(connection -> rows.read(connection, new RowScope(table, Kind.REPLAYED), ids))
        .keySet();
  }

  @Override
  public List<Entry> entriesAfter(Table table, @Nullable String id, int limit) {
    return versions.call(
        connection -> rows.readAfter(connection, new RowScope(table, Kind.REPLAYED), id, limit));
  }

  @Override
  public Map<TopicPartition, PrunedRange> prunedRanges(Table table) {
    return PrunedRange.byPartition(
        versions.call(connection -> rows.readAll(connection, new RowScope(table, Kind.PRUNED))));
  }

  @Override
  public void prune(Table table, List<PrunedRange> ranges, List<String> ids) {
    versions.call(
        connection -> {
          connection.setAutoCommit(false);
          raise(connection, table);
          rows.store(
              connection,
              new RowScope(table, Kind.PRUNED),
              ranges.stream().map(PrunedRange::toEntry).toList(),
              clock.millis());
          rows.remove(connection, new RowScope(table, Kind.REPLAYED), ids);
          connection.commit();
          return true;
        });
    raised(table);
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
  public void write(
      Set<TopicPartition> partitions, Function<List<ConnectorOffset>, ReplayWrite> plan) {
    Set<Table> tables =
        pool.call(
            connection -> {
              connection.setAutoCommit(false);
              statements.begin(connection);
              ReplayWrite write = plan.apply(offsets.ofAllConnectors(connection, partitions, true));
              Map<Table, List<Entry>> entries = Replayed.byTable(write.entries());
              entries.forEach((table, ofTable) -> add(connection, table, ofTable));
              committer.commit(connection, write);
              return entries.keySet();
            });
    tables.forEach(this::raised);
  }

  private void add(Connection connection, Table table, List<Entry> entries) {
    try {
      raise(connection, table);
      rows.add(connection, new RowScope(table, Kind.REPLAYED), entries, clock.millis());
    } catch (SQLException e) {
      throw versions.translate(e);
    }
  }

  /**
   * The row stays locked until the transaction ends, so another replay waits and is then fenced. If
   * both add the row, the second breaks the primary key, and is fenced when it tries again.
   */
  private void raise(Connection connection, Table table) throws SQLException {
    RowScope scope = new RowScope(table, Kind.REPLAYS);
    long seen = requireNonNull(revisions.get(table.name()));
    if (seen == 0 && rows.readAll(connection, scope).isEmpty()) {
      // Some databases take an empty state for a null.
      rows.add(connection, scope, List.of(new Entry(REVISION_ID, 1, "-")), clock.millis());
    } else if (!rows.raise(connection, scope, REVISION_ID, seen)) {
      throw new FencedException(null);
    }
  }

  private void raised(Table table) {
    revisions.merge(table.name(), 1L, Long::sum);
  }
}
