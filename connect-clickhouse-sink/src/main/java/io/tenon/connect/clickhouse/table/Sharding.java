package io.tenon.connect.clickhouse.table;

import io.tenon.connect.clickhouse.connection.ClickHouseErrorClassifier;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.core.failure.MisconfigurationException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How a Distributed table assigns rows to shards. A row's slot is its sharding key modulo the sum
 * of the shards' weights, and each shard owns as many slots as its weight.
 *
 * @param key the sharding key, or empty if rows go to shards at random or there is only one shard.
 *     The sink then sends each whole insert to one shard, because a retry would otherwise give each
 *     shard different rows under the same deduplication token
 * @param version changes with the shards, their weights and their tables
 */
public record Sharding(
    String cluster, ClickHouseTableName remote, String key, List<Shard> shards, String version) {
  private static final Pattern MACRO = Pattern.compile("\\{(\\w+)}");

  /**
   * A shard owns the slots from the end of the previous shard, or from 0, to {@code endSlot},
   * exclusive.
   */
  public record Shard(int number, long endSlot, int replicas, TableMetadata table) {}

  /**
   * Throws {@link MisconfigurationException} unless the sink can tell which shard each row goes to.
   */
  static Sharding read(TableMetadata table, ClickHouseSession session) {
    List<String> arguments = ClickHouseSyntax.arguments(table.engineClauses());
    String key = keyOf(table);
    boolean isRandom = key.matches("|rand(32|64|Constant)?\\(\\)");
    if (!isRandom && !table.isDeterministic(key)) {
      throw new MisconfigurationException(
          table.name()
              + " is sharded by "
              + key
              + ", which can send a row to another shard on a retry; shard it by rand() or by"
              + " columns that the records give");
    }
    ClickHouseTableName remote =
        new ClickHouseTableName(
            ClickHouseSyntax.unquote(arguments.get(1)), ClickHouseSyntax.unquote(arguments.get(2)));
    if (remote.database().isEmpty()) {
      throw new MisconfigurationException(
          table.name() + " leaves the database to each server; name it in the table's engine");
    }
    try {
      String cluster = expand(ClickHouseSyntax.unquote(arguments.get(0)), session);
      String version = version(cluster, remote, session);
      List<Shard> shards = shards(cluster, remote, session);
      return new Sharding(
          cluster, remote, isRandom || shards.size() == 1 ? "" : key, shards, version);
    } catch (MisconfigurationException e) {
      throw new MisconfigurationException(
          "cannot check the shards of "
              + table.name()
              + ": "
              + ClickHouseErrorClassifier.explain(e)
              + "; the user needs GRANT REMOTE ON *.*, GRANT SELECT ON system.clusters and GRANT"
              + " SELECT ON "
              + remote.sql(),
          e);
    }
  }

  /** The sharding key of a Distributed table, which is empty if it has none. */
  public static String keyOf(TableMetadata table) {
    List<String> arguments = ClickHouseSyntax.arguments(table.engineClauses());
    return arguments.size() > 3 ? arguments.get(3) : "";
  }

  private static List<Shard> shards(
      String cluster, ClickHouseTableName remote, ClickHouseSession session) {
    List<Shard> shards = new ArrayList<>();
    long slot = 0;
    for (List<String> row :
        session.query(
            "SELECT shard_num, any(shard_weight), count() FROM system.clusters WHERE cluster = ?"
                + " GROUP BY shard_num ORDER BY shard_num",
            cluster)) {
      int number = Integer.parseInt(row.get(0));
      TableMetadata table = new SystemTables(session).onShard(cluster, number).read(remote);
      if (table == null) {
        throw new MisconfigurationException("shard " + number + " shows no table " + remote);
      }
      slot += Long.parseLong(row.get(1));
      shards.add(new Shard(number, slot, Integer.parseInt(row.get(2)), table));
    }
    return shards;
  }

  private static String expand(String name, ClickHouseSession session) {
    return MACRO
        .matcher(name)
        .replaceAll(
            macro ->
                Matcher.quoteReplacement(
                    session.query("SELECT getMacro(?)", macro.group(1)).get(0).get(0)));
  }

  /**
   * A hash of the shards and their tables. It leaves out the engine's arguments, because those name
   * the replica that happened to answer.
   */
  private static String version(
      String cluster, ClickHouseTableName remote, ClickHouseSession session) {
    return session.scalar(
        ("SELECT toString(sipHash64(toString((SELECT sum(sipHash64(shard_num, shard_weight))"
                + " FROM system.clusters WHERE cluster = %s)), sum(sipHash64(_shard_num,"
                + " replaceOne(create_table_query, engine_full, engine),"
                + " arraySort(dependencies_table))))) FROM %s WHERE database = %s AND name = %s")
            .formatted(
                ClickHouseSyntax.literal(cluster),
                SystemTables.onEachShard(cluster, "system.tables"),
                ClickHouseSyntax.literal(remote.database()),
                ClickHouseSyntax.literal(remote.table())));
  }

  public boolean isCurrent(ClickHouseSession session) {
    return version(cluster, remote, session).equals(version);
  }

  /** Equal for two versions only if they send the same rows of an insert to the same shards. */
  String routing() {
    return key + shards.stream().map(Shard::endSlot).toList();
  }

  /**
   * The settings that send a whole insert to one shard, if there is no sharding key. The token
   * picks the shard, in proportion to the weights, so a retry goes to the same shard.
   */
  public Map<String, String> pinToShard(String token) {
    if (!key.isEmpty() || shards.size() == 1) {
      return Map.of();
    }
    long slot = Math.floorMod(token.hashCode(), slots());
    Shard shard = shards.stream().filter(each -> slot < each.endSlot).findFirst().orElseThrow();
    return Map.of("insert_shard_id", Integer.toString(shard.number));
  }

  /**
   * An expression that has the same value for exactly those rows of an insert that go to the same
   * shard.
   */
  public String shardSql() {
    return key.isEmpty()
        ? "0"
        : "length(arrayFilter(__tenon_end -> __tenon_end <= %s, %s))"
            .formatted(slotSql(), shards.stream().map(Shard::endSlot).toList());
  }

  /**
   * Checks for the rows that the shards' tables would refuse. An insert that goes to one shard
   * needs no checks, because a refusal by that shard has stored nothing anywhere.
   */
  public List<String> checks(TableMetadata distributed) {
    if (key.isEmpty()) {
      return List.of();
    }
    return Stream.concat(
            shards.stream()
                .flatMap(
                    shard ->
                        RowChecks.constraints(
                            shard.table, shardSql() + " = " + (shard.number - 1))),
            expressions(distributed))
        .toList();
  }

  /** Checks that prove, if a row fails them, that an insert with that row stored nothing. */
  public List<String> checksOfAnyInsert(TableMetadata distributed) {
    return key.isEmpty() ? expressions(distributed).toList() : checks(distributed);
  }

  private Stream<String> expressions(TableMetadata distributed) {
    return RowChecks.expressions(
        Stream.concat(distributed.columns().stream(), shardOnlyColumns(distributed).stream())
            .toList());
  }

  /** The columns that the shards' tables have and that the Distributed table lacks. */
  public List<TableMetadata.Field> shardOnlyColumns(TableMetadata distributed) {
    Map<String, TableMetadata.Field> further = new LinkedHashMap<>();
    shards.forEach(
        shard -> shard.table.columns().forEach(field -> further.putIfAbsent(field.name(), field)));
    further.keySet().removeAll(distributed.columnNames());
    return List.copyOf(further.values());
  }

  /** The server reads a negative key as an unsigned number of at least 32 bits. */
  private String slotSql() {
    return "if(byteSize(%1$s) <= 4, toUInt64(toUInt32(%1$s)), toUInt64(%1$s)) %% %2$s"
        .formatted(key, slots());
  }

  private long slots() {
    return shards.get(shards.size() - 1).endSlot;
  }
}
