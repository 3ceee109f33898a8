package io.tenon.connect.clickhouse.recovery;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.state.BlockWatermarks;
import io.tenon.connect.clickhouse.state.BlockWatermarks.Watermark;
import io.tenon.connect.clickhouse.state.StateTable;
import io.tenon.connect.clickhouse.table.ClickHouseTableName;
import io.tenon.connect.clickhouse.table.StorageLayout;
import io.tenon.connect.clickhouse.table.StorageTable;
import io.tenon.connect.clickhouse.table.SystemTables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Reads the {@link BlockWatermarks} of any number of tables in one request. Block numbers come from
 * the names of parts. Those are read from {@code system.parts}, or from each table's {@code
 * mergeTreeIndex} if the user may not read that.
 */
public final class BlockWatermarkReader {
  /**
   * Sums up each table's parts. A part's name consists of its partition, its lowest and highest
   * block number, its merge level and its mutation, joined by underscores.
   */
  private static final String SUMMARY =
      """
      SELECT shard, base, source, max(block), sum(block + 1), toInt64(sum(held)), toInt64(count()),
        max(mutation)
      FROM (SELECT shard, base, source, splitByChar('_', part)[1] AS id, sum(size) AS held,
          max(toInt64(splitByChar('_', part)[3])) AS block,
          max(toInt64OrZero(splitByChar('_', part)[5])) AS mutation
        FROM (%s) WHERE size > 0 GROUP BY shard, base, source, id)
      GROUP BY shard, base, source\
      """;

  /**
   * One row with a server's identity, time and uptime. It is padded to the columns of {@link
   * #SUMMARY}, and each column has an alias, because the driver tells columns apart by name.
   */
  private static final String SERVER =
      "SELECT %s AS c1, '' AS c2, %s AS c3, toUnixTimestamp64Milli(now64(3)) AS c4,"
          + " up AS c5, 0 AS c6, 0 AS c7, 0 AS c8 FROM %s";

  /**
   * For shards this query must be wrapped in {@code view()}. Otherwise the server that receives it
   * would return its own uptime for each shard.
   */
  private static final String UPTIME = "SELECT toInt64(uptime()) AS up";

  private final ClickHouseSession session;
  private final ServerSettings settings;
  private final StateTable state;
  private final Map<String, Boolean> allowed = new HashMap<>();

  public BlockWatermarkReader(
      ClickHouseSession session, ServerSettings settings, StateTable state) {
    this.session = session;
    this.settings = settings;
    this.state = state;
  }

  BlockWatermarks read(List<StorageLayout> layouts) {
    List<StorageTable> storages =
        layouts.stream().flatMap(each -> each.storages().stream()).toList();
    Map<String, List<String>> rows = new HashMap<>();
    for (List<String> row : session.execute(sql(storages), settings.forState(""), null)) {
      rows.put(row.get(1).isEmpty() ? row.get(0) : String.join("\n", row.subList(0, 3)), row);
    }
    List<String> here = requireNonNull(rows.get("0"));
    state.requireSameServer(here.get(2), storages.stream().anyMatch(StorageTable::isLocal));
    Map<String, Watermark> watermarks = new HashMap<>();
    for (StorageTable storage : storages) {
      String shard = storage.cluster() + storage.shard();
      ClickHouseTableName name = storage.table().name();
      List<String> server = requireNonNull(rows.get(shard));
      long started = number(server, 3) - 1000 * number(server, 4);
      List<String> row = rows.get(String.join("\n", shard, name.database(), name.table()));
      watermarks.put(
          storage.key(),
          row == null
              ? new Watermark(started, canRead(storage) ? 0 : -1, 0, 0, 0, 0)
              : new Watermark(
                  started,
                  number(row, 3),
                  number(row, 4),
                  number(row, 5),
                  number(row, 6),
                  number(row, 7)));
    }
    return new BlockWatermarks(
        Integer.toHexString(here.get(2).hashCode()), number(here, 3), watermarks);
  }

  /** Whether the table has parts or rows to count, and the user may see them. */
  public boolean canRead(StorageTable storage) {
    return partsSql(storage, List.of(storage)).isPresent();
  }

  private String sql(List<StorageTable> storages) {
    Set<String> queries = new TreeSet<>();
    Set<String> parts = new TreeSet<>();
    queries.add(SERVER.formatted("'0'", state.serverSql(), "(" + UPTIME + ")"));
    for (StorageTable storage : storages) {
      String cluster = storage.cluster();
      partsSql(storage, storages).ifPresent(parts::add);
      if (!cluster.isEmpty()) {
        queries.add(
            SERVER.formatted(
                shardSql(cluster),
                "''",
                SystemTables.onEachShard(cluster, "view(" + UPTIME + ")")));
      }
    }
    if (!parts.isEmpty()) {
      queries.add(SUMMARY.formatted(String.join(" UNION ALL ", parts)));
    }
    return String.join(" UNION ALL ", queries);
  }

  /**
   * A query for the table's parts, or empty if they cannot be read. Tables that one query can serve
   * together get the same text, so that the caller runs it once.
   */
  private Optional<String> partsSql(StorageTable storage, List<StorageTable> all) {
    String cluster = storage.cluster();
    ClickHouseTableName name = storage.table().name();
    String literals =
        ClickHouseSyntax.literal(name.database()) + ", " + ClickHouseSyntax.literal(name.table());
    String own =
        "SELECT %s AS shard, %s AS base, %s AS source, "
            .formatted(
                shardSql(cluster),
                ClickHouseSyntax.literal(name.database()),
                ClickHouseSyntax.literal(name.table()));
    if (storage.table().isLog() && cluster.isEmpty()) {
      String counted =
          own
              + "concat('all_0_', toString(size)) AS part, size FROM (SELECT count() AS size FROM "
              + name.sql()
              + ")";
      return isAllowed(counted) ? Optional.of(counted) : Optional.empty();
    } else if (!storage.table().isMergeTree()) {
      return Optional.empty();
    }
    String listed =
        "SELECT %s AS shard, database AS base, table AS source, name AS part, rows AS size FROM %s"
                .formatted(shardSql(cluster), SystemTables.onEachShard(cluster, "system.parts"))
            + " WHERE active AND database IN (%s) AND table IN (%s)";
    if (isAllowed(listed.replace("IN (%s)", "= ''"))) {
      return Optional.of(
          listed.formatted(
              literals(all, ClickHouseTableName::database),
              literals(all, ClickHouseTableName::table)));
    }
    String indexed =
        own
            + "part_name AS part, sum(rows_in_granule) AS size FROM "
            + SystemTables.onEachShard(cluster, "mergeTreeIndex(" + literals + ")")
            + " GROUP BY shard, part";
    return isAllowed(indexed) ? Optional.of(indexed) : Optional.empty();
  }

  private boolean isAllowed(String sql) {
    return allowed.computeIfAbsent(
        sql,
        query ->
            session.executeIfAllowed("SELECT count() FROM (" + query + ")", Map.of()).isPresent());
  }

  private static String shardSql(String cluster) {
    return cluster.isEmpty()
        ? "'0'"
        : "concat(" + ClickHouseSyntax.literal(cluster) + ", toString(_shard_num))";
  }

  private static String literals(
      List<StorageTable> storages, Function<ClickHouseTableName, String> part) {
    return storages.stream()
        .map(storage -> part.apply(storage.table().name()))
        .distinct()
        .map(ClickHouseSyntax::literal)
        .collect(joining(", "));
  }

  private static long number(List<String> row, int column) {
    return Long.parseLong(row.get(column));
  }
}
