package io.tenon.connect.clickhouse.table;

import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.core.failure.MisconfigurationException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads table metadata from the server's system tables. A user sees only the tables on which it has
 * a grant.
 */
public final class SystemTables {
  private static final String VERSION =
      """
      (SELECT toString(sipHash64(uuid, create_table_query, arraySort(dependencies_table), (
          SELECT sum(sipHash64(name, type, default_kind, default_expression))
          FROM system.columns WHERE database = %1$s AND table = %2$s)))
        FROM system.tables WHERE database = %1$s AND name = %2$s)\
      """;

  private final ClickHouseSession session;
  private final String cluster;
  private final int shard;

  public SystemTables(ClickHouseSession session) {
    this(session, "", 0);
  }

  private SystemTables(ClickHouseSession session, String cluster, int shard) {
    this.session = session;
    this.cluster = cluster;
    this.shard = shard;
  }

  /** A reader for one shard's tables. Their metadata has no version. */
  SystemTables onShard(String clusterName, int number) {
    return new SystemTables(session, clusterName, number);
  }

  /**
   * Wraps a table or a table function so that it is read from one replica of each shard. With no
   * cluster, it is read from this server.
   */
  public static String onEachShard(String clusterName, String source) {
    return clusterName.isEmpty()
        ? source
        : "cluster(" + ClickHouseSyntax.literal(clusterName) + ", " + source + ")";
  }

  /** An expression for the table's version, which is empty if there is no such table. */
  public static String versionSql(ClickHouseTableName name) {
    return "ifNull("
        + VERSION.formatted(
            ClickHouseSyntax.literal(name.database()), ClickHouseSyntax.literal(name.table()))
        + ", '')";
  }

  public String version(ClickHouseTableName name) {
    return session.scalar("SELECT " + versionSql(name));
  }

  /** Finds the table with exactly this name, or else with this name in any letter case. */
  public @Nullable TableMetadata find(ClickHouseTableName name) {
    TableMetadata exact = read(name);
    if (exact != null) {
      return exact;
    }
    List<ClickHouseTableName> alike =
        names(
            session.query(
                "SELECT database, name FROM system.tables WHERE lowerUTF8(database) = lowerUTF8(?)"
                    + " AND lowerUTF8(name) = lowerUTF8(?)",
                name.database(),
                name.table()));
    if (alike.size() > 1) {
      throw new MisconfigurationException(
          name + " matches " + alike + "; spell it exactly as one of them");
    }
    return alike.isEmpty() ? null : read(alike.get(0));
  }

  /**
   * The version is read before the rest, so a change during the read makes the next version check
   * fail.
   */
  public @Nullable TableMetadata read(ClickHouseTableName name) {
    String version = cluster.isEmpty() ? version(name) : "";
    String inDatabase = " database = " + ClickHouseSyntax.literal(name.database());
    String tables =
        from("tables") + inDatabase + " AND name = " + ClickHouseSyntax.literal(name.table());
    List<List<String>> found =
        session.execute(
            "SELECT toString(uuid), engine, engine_full, sorting_key, partition_key,"
                + " create_table_query, comment"
                + tables);
    if (found.isEmpty()) {
      return null;
    }
    List<TableMetadata.Field> columns =
        session
            .execute(
                "SELECT name, type, default_kind, default_expression, comment"
                    + from("columns")
                    + inDatabase
                    + " AND table = "
                    + ClickHouseSyntax.literal(name.table())
                    + " ORDER BY position")
            .stream()
            .map(
                row ->
                    new TableMetadata.Field(
                        row.get(0), row.get(1), row.get(2), row.get(3), row.get(4)))
            .toList();
    List<ClickHouseTableName> views =
        names(
            session.execute(
                "SELECT dependent.1, dependent.2 FROM (SELECT arrayJoin(arrayZip("
                    + "dependencies_database, dependencies_table)) AS dependent"
                    + tables
                    + ")"));
    List<String> row = found.get(0);
    return new TableMetadata(
        name,
        version,
        row.get(0),
        row.get(1),
        row.get(2),
        row.get(3),
        row.get(4),
        row.get(5),
        row.get(6),
        columns,
        views);
  }

  /** The server's default for a MergeTree setting, if the user may read it. */
  OptionalLong defaultSetting(String setting, boolean replicated) {
    String name = ClickHouseSyntax.literal(setting);
    String listed = from((replicated ? "replicated_" : "") + "merge_tree_settings");
    return session
        .executeIfAllowed("SELECT value" + listed + " name = " + name, Map.of())
        .or(
            () ->
                session.executeIfAllowed(
                    "SELECT toString(getMergeTreeSetting(" + name + "))" + from("one") + " 1",
                    Map.of()))
        .stream()
        .flatMap(List::stream)
        .mapToLong(row -> Long.parseLong(row.get(0)))
        .findFirst();
  }

  /**
   * The table and every table that its inserts reach, including views. The name of each table that
   * the user may not see is passed to {@code hidden}.
   */
  List<TableMetadata> reachedFrom(TableMetadata table, Consumer<ClickHouseTableName> hidden) {
    List<TableMetadata> reached = new ArrayList<>(List.of(table));
    Set<ClickHouseTableName> seen = new HashSet<>(Set.of(table.name()));
    for (int i = 0; i < reached.size(); i++) {
      for (ClickHouseTableName name : reached.get(i).downstream()) {
        if (seen.add(name)) {
          Optional.ofNullable(read(name)).ifPresentOrElse(reached::add, () -> hidden.accept(name));
        }
      }
    }
    return reached;
  }

  /** A FROM clause and the start of a WHERE clause. The caller must append a condition. */
  private String from(String systemTable) {
    return " FROM "
        + onEachShard(cluster, "system." + systemTable)
        + (cluster.isEmpty() ? " WHERE" : " WHERE _shard_num = " + shard + " AND");
  }

  private static List<ClickHouseTableName> names(List<List<String>> rows) {
    return rows.stream().map(row -> new ClickHouseTableName(row.get(0), row.get(1))).toList();
  }
}
