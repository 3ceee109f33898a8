package io.tenon.connect.clickhouse.sink;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.connection.ClickHouseConnectionOptions;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.state.StateTable;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.clickhouse.table.StorageTable;
import io.tenon.connect.core.config.OptionException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Refuses, at submission, tables that only one of the servers behind a balancer has. */
final class ClusterCheck {
  /**
   * Enough to reveal, in all but 1 of 128 checks, a balancer that picks one of two servers at
   * random.
   */
  private static final int CONNECTIONS = 8;

  private final ClickHouseSinkOptions options;
  private final boolean behindBalancer;

  ClusterCheck(ClickHouseSinkOptions options) {
    this.options = options;
    Set<List<List<String>>> servers = new HashSet<>();
    boolean matters = options.sink().upserts() || options.appends().keepsState();
    for (int i = 0; matters && i < CONNECTIONS && servers.size() < 2; i++) {
      try (ClickHouseSession session =
          new ClickHouseSession(options.connection().withShortTimeouts())) {
        servers.add(
            session.query(
                "SELECT toString(serverUUID()), hostName(), tcpPort(), (SELECT toString(any(uuid))"
                    + " FROM system.databases WHERE name = ?)",
                options.connection().database()));
      }
    }
    behindBalancer = servers.size() > 1;
  }

  /**
   * Behind a balancer, refuses a local table, since a write on one server would neither replace nor
   * deduplicate a row on another.
   */
  void checkTable(ClickHouseTable table) {
    List<StorageTable> storages = table.layout().storages();
    if (behindBalancer) {
      storages.stream()
          .filter(storage -> storage.isLocal() && (storage.direct() || !options.sink().upserts()))
          .findFirst()
          .ifPresent(
              storage -> {
                throw refusal(storage + " is not replicated; give it a Replicated engine");
              });
    }
  }

  /**
   * Behind a balancer, refuses a state table that is not replicated, or would not be when the sink
   * creates it.
   */
  void checkStateTable(StateTable state, boolean exists) {
    if (behindBalancer
        && !(exists ? state.isReplicated() : state.createsReplicated() || state.isInCloud())) {
      throw refusal(
          state.name()
              + " would be another table on each; set clusterName, with which the sink makes a"
              + " replicated one");
    }
  }

  private static OptionException refusal(String problem) {
    return new OptionException(
        ClickHouseConnectionOptions.HOSTNAME,
        "it leads to more than one server, and " + problem + ", or name one server here");
  }
}
