package io.tenon.connect.clickhouse.sink;

import static io.tenon.connect.clickhouse.sink.ReadBackQueries.inline;
import static io.tenon.connect.clickhouse.sink.ReadBackQueries.name;
import static io.tenon.connect.clickhouse.sink.ReadBackQueries.names;
import static io.tenon.connect.clickhouse.sink.ReadBackQueries.requireReadable;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.store.LazyRows;
import io.tenon.connect.core.store.StoredRows;
import io.tenon.connect.core.table.Table;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds rows by a digest of their values in RowBinary, which compares every type exactly. */
final class ClickHouseRowsByValue implements StoredRows.ByValue {
  private static final String DIGEST = "hex(SHA256(formatRowNoNewline('RowBinary', %s)))";
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private final ClickHouseSession session;
  private final ServerSettings settings;
  private final ClickHouseStore store;
  private final ReadBackQueries queries;
  private final MessageDigest sha256 = newSha256();

  ClickHouseRowsByValue(
      ClickHouseSession session,
      ServerSettings settings,
      ClickHouseStore store,
      ReadBackQueries queries) {
    this.session = session;
    this.settings = settings;
    this.store = store;
    this.queries = queries;
  }

  @Override
  public String digest(Table table, BitSet columns, @Nullable Object[] row) {
    return HEX.formatHex(
        sha256.digest(
            queries.encode(store.descriptionOf(table), columns.stream().boxed().toList(), row)));
  }

  /** This scans the partition's rows. Their values have no index, and may change their types. */
  @Override
  public StoredRows.Matches equalTo(
      Table table, BigInteger firstId, BitSet columns, LazyRows rows) {
    ClickHouseTable described = store.descriptionOf(table);
    requireReadable(described, columns);
    List<Integer> compared = columns.stream().boxed().toList();
    List<String> digests = rows.stream().map(row -> digest(table, columns, row)).toList();
    List<String> onServer =
        mayBeRewritten(described, compared) ? digestsOnServer(described, compared, rows) : digests;
    Map<String, Deque<Object>> byServerDigest = new HashMap<>();
    Map<String, Deque<Object>> ids = new HashMap<>();
    for (int i = 0; i < digests.size(); i++) {
      ids.put(
          digests.get(i),
          byServerDigest.computeIfAbsent(onServer.get(i), first -> new ArrayDeque<>()));
    }
    long highest = highestVersion(described, firstId);
    String sql =
        "SELECT %s AS __tenon_digest, toString(%s) FROM %s FINAL WHERE %s AND __tenon_digest IN (%s) ORDER BY %2$s LIMIT %s BY __tenon_digest"
            .formatted(
                DIGEST.formatted(names(table, compared)),
                Table.ROW_ID,
                described.stored().name().sql(),
                ofPartition(firstId),
                byServerDigest.keySet().stream()
                    .map(ClickHouseSyntax::literal)
                    .collect(joining(", ")),
                Collections.max(
                    onServer.stream()
                        .collect(Collectors.groupingBy(same -> same, Collectors.counting()))
                        .values()));
    queries
        .query(table, sql)
        .forEach(
            row -> requireNonNull(byServerDigest.get(row.get(0))).add(new BigInteger(row.get(1))));
    if (highest != highestVersion(described, firstId)) {
      throw new OutageException(
          "an earlier insert into " + table.name() + " has just been stored", null);
    }
    return new StoredRows.Matches(highest, ids);
  }

  /** The deletes get a version below the given one, which would show that record as applied. */
  @Override
  public void deleteBefore(Table table, BigInteger firstId, long version) {
    Table.Versioning versioning = requireNonNull(table.versioning());
    String name = store.descriptionOf(table).stored().name().sql();
    session.execute(
        "INSERT INTO %1$s (%2$s, %3$s, %4$s) SELECT %2$s, %5$s, 1 FROM %1$s FINAL WHERE %6$s AND %3$s <= %5$s"
            .formatted(
                name,
                Table.ROW_ID,
                name(table, versioning.version()),
                name(table, versioning.deleted()),
                version - 1,
                ofPartition(firstId)),
        settings.forState(UUID.randomUUID().toString()),
        null);
  }

  private long highestVersion(ClickHouseTable table, BigInteger firstId) {
    String version = name(table.table(), requireNonNull(table.table().versioning()).version());
    String sql =
        "SELECT ifNull(toString(maxOrNull(%s)), '-1') FROM %s WHERE %s"
            .formatted(version, table.stored().name().sql(), ofPartition(firstId));
    return Long.parseLong(queries.read(table.table(), sql).get(0).get(0));
  }

  /** The server stores a JSON or a Dynamic value in a form of its own. */
  private List<String> digestsOnServer(
      ClickHouseTable table, List<Integer> columns, LazyRows rows) {
    String hex =
        rows.stream()
            .map(row -> HEX.formatHex(queries.encode(table, columns, row)))
            .collect(joining());
    String names = columns.stream().map(column -> "c" + column).collect(joining(", "));
    return queries
        .read(
            table.table(),
            "SELECT " + DIGEST.formatted(names) + " FROM " + inline(table, columns, hex))
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  private static boolean mayBeRewritten(ClickHouseTable table, List<Integer> columns) {
    return columns.stream()
        .anyMatch(
            column ->
                table.stored().columns().get(column).type().matches("(?s).*(JSON|Dynamic).*"));
  }

  private static String ofPartition(BigInteger firstId) {
    return "%s BETWEEN toUInt128('%s') AND toUInt128('%s')"
        .formatted(Table.ROW_ID, firstId, firstId.add(BigInteger.valueOf(Long.MAX_VALUE)));
  }

  private static MessageDigest newSha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }
}
