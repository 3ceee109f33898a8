package io.tenon.connect.jdbc.sink;

import static io.tenon.connect.jdbc.sink.OffsetTable.OF_KEY;

import io.tenon.connect.core.record.OffsetSet;
import io.tenon.connect.core.store.OffsetsMovedException;
import io.tenon.connect.core.store.StoredOffset;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.sink.OffsetTable.RowKey;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The table that holds each partition's {@linkplain StoredOffset#waiting waiting offsets}, with a
 * row for each block of their bitmap. The rows count only while the partition's row in the {@link
 * OffsetTable} has {@link OffsetTable#WAITING_FORMAT}. A bitmap is in hexadecimal, and the lowest
 * bit of its first byte stands for the block's first offset.
 */
final class WaitingTable {
  static final List<String> PRIVILEGES = List.of("SELECT", "INSERT", "UPDATE", "DELETE");

  private final String connector;
  private final String table;
  private final Dialect dialect;

  WaitingTable(String connector, String offsetsTable, Dialect dialect) {
    this.connector = connector;
    this.table = offsetsTable + "_waiting";
    this.dialect = dialect;
  }

  String name() {
    return table;
  }

  OffsetSet read(Connection connection, RowKey key) throws SQLException {
    SortedMap<Long, BitSet> blocks = new TreeMap<>();
    Queries.query(
        connection,
        "SELECT first_offset, bitmap FROM " + table + OF_KEY,
        row ->
            blocks.put(row.getLong(1), BitSet.valueOf(HexFormat.of().parseHex(row.getString(2))))
                == null,
        connector,
        key.topic(),
        key.partition());
    return new OffsetSet(blocks);
  }

  /**
   * Replaces the blocks that have changed, by compare-and-set. That fences a zombie task which
   * writes a waiting change, or a provisional row for one, and so does not move its partition's
   * next offset.
   */
  void move(Connection connection, RowKey key, StoredOffset.Move move) throws SQLException {
    SortedMap<Long, BitSet> from = move.from().waiting().blocks();
    SortedMap<Long, BitSet> to = move.to().waiting().blocks();
    if (move.from().equals(move.to())
        && !from.isEmpty()
        && !read(connection, key).blocks().equals(from)) {
      throw new OffsetsMovedException(move.from().partition());
    } else if (from.isEmpty() && !to.isEmpty()) {
      // Altering a connector's offsets leaves rows behind.
      Queries.update(
          connection, "DELETE FROM " + table + OF_KEY, connector, key.topic(), key.partition());
    }
    for (Map.Entry<Long, BitSet> block : notIn(to, from)) {
      String delete = "DELETE FROM " + table + OF_KEY + " AND first_offset = ? AND bitmap = ?";
      if (Queries.update(connection, delete, row(key, block)) == 0) {
        throw new OffsetsMovedException(move.from().partition());
      }
    }
    Queries.updateEach(
        connection,
        "INSERT INTO "
            + table
            + " (connector, topic, kafka_partition, first_offset, bitmap) VALUES (?, ?, ?, ?, ?)",
        notIn(from, to),
        (statement, block) -> Queries.bind(statement, row(key, block)));
  }

  /** Gives a partition's rows the key that its row of offsets is getting. */
  void migrate(Connection connection, RowKey from, RowKey to) throws SQLException {
    Queries.update(
        connection,
        "UPDATE " + table + " SET topic = ?" + OF_KEY,
        to.topic(),
        connector,
        from.topic(),
        from.partition());
  }

  /** Must be called outside a transaction. */
  void createIfMissing(Connection connection) throws SQLException {
    OwnTables.readOrCreate(
        connection,
        dialect.errorClassifier(),
        table,
        definition(table),
        same -> read(same, new RowKey("", 0)),
        this::adviceForAdministrator);
  }

  /** The advice for a user who may not create the table. It ends with the statements to run. */
  String adviceForAdministrator(Connection connection) throws SQLException {
    return "Have an administrator run: "
        + AdministratorSql.of(connection, table, this::definition, String.join(", ", PRIVILEGES));
  }

  private String definition(String name) {
    return "CREATE TABLE "
        + name
        + " (connector "
        + dialect.nameType()
        + " NOT NULL, topic "
        + dialect.nameType()
        + " NOT NULL, kafka_partition INTEGER NOT NULL, first_offset BIGINT NOT NULL, bitmap"
        + " VARCHAR("
        + OffsetSet.BLOCK / 4
        + ") NOT NULL, PRIMARY KEY (connector, topic, kafka_partition, first_offset))"
        + dialect.transactionalTable();
  }

  private Object[] row(RowKey key, Map.Entry<Long, BitSet> block) {
    String bitmap = HexFormat.of().formatHex(block.getValue().toByteArray());
    return new Object[] {connector, key.topic(), key.partition(), block.getKey(), bitmap};
  }

  private static List<Map.Entry<Long, BitSet>> notIn(
      Map<Long, BitSet> others, Map<Long, BitSet> blocks) {
    return blocks.entrySet().stream()
        .filter(block -> !block.getValue().equals(others.get(block.getKey())))
        .toList();
  }
}
