package io.tenon.connect.clickhouse.state;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.connection.ClickHouseErrorClassifier;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.table.ClickHouseDdl;
import io.tenon.connect.clickhouse.table.ClickHouseTableName;
import io.tenon.connect.clickhouse.table.Deduplication;
import io.tenon.connect.clickhouse.table.SystemTables;
import io.tenon.connect.clickhouse.table.TableMetadata;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds or creates the state table of {@code exactly_once}, and makes sure that a task uses only
 * one copy of it. If a balancer led the task to a server with a separate copy, the task would not
 * see its intents, and would write records twice.
 */
public final class StateTable {
  private static final String FORMAT = "tenon-connect intents, format 1";
  private static final List<String> STREAM = List.of("connector", "topic", "partition", "target");
  private static final String COLUMNS =
      "connector String, topic String, partition Int32, target String, sequence Int64, first_offset"
          + " Int64, last_offset Int64, max_timestamp Int64, last_timestamp Int64, token String,"
          + " table_version String, done UInt8, step Int64 MATERIALIZED 2 * sequence + done";

  private final ClickHouseSinkOptions options;
  private final ClickHouseSession session;
  private final SystemTables system;
  private final ClickHouseTableName name;
  private @Nullable TableMetadata prepared;
  private String serverUuid = "";

  StateTable(ClickHouseSinkOptions options, ClickHouseSession session, SystemTables system) {
    this.options = options;
    this.session = session;
    this.system = system;
    name = new ClickHouseTableName(options.connection().database(), options.stateTable());
  }

  public ClickHouseTableName name() {
    return name;
  }

  /**
   * Throws {@link MisconfigurationException} if a table has the name but is not a valid state
   * table.
   */
  public boolean exists() {
    return read() != null;
  }

  private @Nullable TableMetadata read() {
    TableMetadata table = system.read(name);
    if (table != null && !table.comment().equals(FORMAT)) {
      throw new MisconfigurationException(
          name
              + " is not a state table of this version, whose comment is '"
              + FORMAT
              + "'; upgrade the sink, or change "
              + ClickHouseSinkOptions.STATE_TABLE);
    } else if (table != null && !table.collapsesDuplicates()) {
      throw new MisconfigurationException(
          name + " is a " + table.engine() + "; drop it, and run " + createSql());
    } else if (table != null
        && table.isReplicated()
        && Deduplication.of(table, system).window() == 0) {
      throw new MisconfigurationException(
          name
              + " has no deduplication window, which decides between two claims; run "
              + Deduplication.alterFor(table));
    }
    return table;
  }

  /** Returns the table's metadata, after creating the table if it does not exist. */
  TableMetadata prepare() {
    TableMetadata table = prepared;
    if (table != null) {
      return table;
    }
    table = read();
    if (table == null) {
      create();
      table = read();
    }
    if (table == null) {
      throw new OutageException(name + " was created, and the server does not show it yet", null);
    }
    serverUuid = session.scalar("SELECT toString(serverUUID())");
    prepared = table;
    return table;
  }

  private void create() {
    requireSafeToCreate(false);
    try {
      session.execute(createSql());
    } catch (MisconfigurationException e) {
      throw ClickHouseErrorClassifier.isAccessDenied(e)
          ? new MisconfigurationException(cannotCreateMessage(), e)
          : e;
    }
  }

  /**
   * Refuses to create a state table that is not replicated beside tables that are. After a
   * fail-over, the sink would create a second state table on the other server, and write records
   * again. An operator who knows that there is only one server can create the table by hand.
   */
  public void requireSafeToCreate(boolean targetIsReplicated) {
    if (wouldLackReplicas(targetIsReplicated)) {
      throw new MisconfigurationException(
          "the server has replicated tables, so exactly_once needs a replicated state table; set"
              + " clusterName. If hostname always leads to the same server, run this there instead:"
              + " "
              + createSql());
    }
  }

  /**
   * Whether the sink would create its own tables without replication, beside tables that are
   * replicated.
   */
  boolean wouldLackReplicas(boolean targetIsReplicated) {
    String replicated =
        "SELECT name FROM system.tables WHERE database = ? AND startsWith(engine, 'Replicated')";
    return !createsReplicated()
        && (targetIsReplicated || !session.query(replicated, name.database()).isEmpty());
  }

  public String cannotCreateMessage() {
    return "exactly_once keeps its state in "
        + name
        + ", which the user may not create; set delivery.guarantee=at_least_once, or have an"
        + " administrator run: "
        + createSql()
        + "; "
        + grantSql();
  }

  public String grantSql() {
    return "GRANT SELECT, INSERT ON "
        + name.sql()
        + " TO "
        + ClickHouseSyntax.name(options.connection().user());
  }

  private String createSql() {
    return new ClickHouseDdl(options)
        .create(name, COLUMNS, "ReplacingMergeTree(step)", STREAM, FORMAT, createsReplicated());
  }

  public boolean createsReplicated() {
    return !options.cluster().isEmpty()
        || !session
            .query(
                "SELECT name FROM system.databases WHERE name = ? AND engine = 'Replicated'",
                name.database())
            .isEmpty();
  }

  /** ClickHouse Cloud turns each MergeTree into a SharedMergeTree, which all its servers share. */
  public boolean isInCloud() {
    return !session
        .query("SELECT name FROM system.settings WHERE name = 'cloud_mode' AND value = '1'")
        .isEmpty();
  }

  public boolean isReplicated() {
    return prepare().isReplicated();
  }

  /** An expression that identifies the server, and its state table unless that is replicated. */
  public String serverSql() {
    return "concat(toString(serverUUID()), "
        + (isReplicated()
            ? "''"
            : "(SELECT toString(any(uuid)) FROM system.tables WHERE database = %s AND name = %s)"
                .formatted(
                    ClickHouseSyntax.literal(name.database()),
                    ClickHouseSyntax.literal(name.table())))
        + ")";
  }

  /**
   * Throws if {@code answered}, a value of {@link #serverSql()}, is not from the server that
   * answered this task first. Any server will do if neither the state table nor the target is
   * local.
   */
  public void requireSameServer(String answered, boolean targetIsLocal) {
    if ((targetIsLocal || !isReplicated()) && !answered.equals(firstServer())) {
      throw new MisconfigurationException(
          "hostname now leads to another server, or "
              + name
              + " was created anew. Behind a balancer, that table and the sink's other tables must"
              + " be replicated: set clusterName, or name one server. Then restart the task");
    }
  }

  /** A condition that is true only on the server that answered this task first. */
  String isFirstServerSql() {
    return serverSql() + " = " + ClickHouseSyntax.literal(firstServer());
  }

  private String firstServer() {
    TableMetadata table = prepare();
    return serverUuid + (table.isReplicated() ? "" : table.uuid());
  }

  /**
   * Throws if another server of the cluster has intents of its own for this connector and table.
   */
  public void requireOnlyCopy(String cluster, String target) {
    String others =
        ("SELECT 1 FROM clusterAllReplicas(%s, %s, %s) WHERE connector = %s AND target = %s AND"
                + " (toString(materialize(serverUUID())), materialize(tcpPort())) != (%s) LIMIT 1")
            .formatted(
                ClickHouseSyntax.literal(cluster),
                ClickHouseSyntax.literal(name.database()),
                ClickHouseSyntax.literal(name.table()),
                ClickHouseSyntax.literal(options.connector()),
                ClickHouseSyntax.literal(target),
                session.execute("SELECT toString(serverUUID()), tcpPort()").stream()
                    .map(row -> ClickHouseSyntax.literal(row.get(0)) + ", " + row.get(1))
                    .collect(joining()));
    if (!isReplicated()
        && session
            .executeIfAllowed(others, Map.of("skip_unavailable_shards", "1"))
            .filter(rows -> !rows.isEmpty())
            .isPresent()) {
      throw new MisconfigurationException(
          "another server of the cluster has this connector's state in its own "
              + name
              + ", so records could be written twice; set hostname to that server");
    }
  }
}
