package io.tenon.connect.jdbc.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.record.OffsetSet;
import io.tenon.connect.core.store.PartitionStore;
import io.tenon.connect.core.store.StoredOffset;
import io.tenon.connect.core.store.StoredPartition;
import io.tenon.connect.core.store.StoredPartition.History;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.sink.OffsetTable.Row;
import io.tenon.connect.jdbc.sink.OffsetTable.RowKey;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Finds the row of {@link OffsetTable} for each of a task's partitions. */
final class JdbcPartitionStore implements PartitionStore {
  private final OffsetTable table;
  private final ConnectionPool pool;

  /** The row keys of the confirmed partitions. The writer thread reads them too. */
  private final Map<TopicPartition, RowKey> keys = new ConcurrentHashMap<>();

  private final Map<TopicPartition, Loaded> loaded = new HashMap<>();
  private volatile boolean hasWaitingTable;

  /**
   * A partition's key and its stored row, if there is one. The row has a different key if it was
   * stored without a topic ID.
   */
  private record Loaded(RowKey key, @Nullable Row row) {}

  JdbcPartitionStore(OffsetTable table, ConnectionPool pool) {
    this.table = table;
    this.pool = pool;
  }

  @Override
  public List<StoredPartition> load(Map<TopicPartition, String> topicIds) {
    Map<RowKey, Row> rows = byKey(pool.call(table::readOrCreate));
    loaded.clear();
    List<StoredPartition> stored = new ArrayList<>();
    topicIds.forEach(
        (partition, id) -> {
          RowKey key = RowKey.of(partition, id);
          Row row = rows.containsKey(key) ? rows.get(key) : rows.get(RowKey.of(partition, ""));
          loaded.put(partition, new Loaded(key, row));
          stored.add(
              new StoredPartition(
                  partition,
                  history(partition, row, rows.values()),
                  row == null ? -1 : row.next()));
        });
    return stored;
  }

  @Override
  public void restart(List<Restart> partitions) {
    pool.call(
        connection -> {
          for (Restart restart : partitions) {
            Loaded each = requireNonNull(loaded.get(restart.partition()));
            Row row = each.row;
            if (row == null) {
              table.add(connection, each.key, OffsetTable.FORMAT);
            } else if (!table.alter(connection, row, -1)) {
              throw new OutageException(
                  "another task has moved the stored offset of " + restart.partition(), null);
            }
          }
          return true;
        });
  }

  @Override
  public Map<TopicPartition, VersionBase> confirm() {
    for (Loaded each : loaded.values()) {
      Row row = each.row;
      if (row != null && (row.format() < OffsetTable.FORMAT || !row.key().equals(each.key))) {
        pool.call(
            connection -> {
              table.migrate(connection, row, each.key);
              return true;
            });
      }
    }
    loaded.forEach((partition, each) -> keys.put(partition, each.key));
    return Map.of();
  }

  /** Creates the table and any missing rows. Must be called outside a transaction. */
  List<StoredOffset> offsets(Connection connection, Collection<TopicPartition> partitions)
      throws SQLException {
    Map<RowKey, Row> rows = byKey(table.readOrCreate(connection));
    boolean added = false;
    for (TopicPartition partition : partitions) {
      if (!rows.containsKey(keyOf(partition))) {
        table.add(
            connection,
            keyOf(partition),
            keys.containsKey(partition) ? OffsetTable.FORMAT : OffsetTable.UNCONFIRMED_FORMAT);
        added = true;
      }
    }
    Map<RowKey, Row> all = added ? byKey(table.read(connection)) : rows;
    List<StoredOffset> offsets = new ArrayList<>();
    for (TopicPartition partition : partitions) {
      Row row = requireNonNull(all.get(keyOf(partition)));
      offsets.add(
          new StoredOffset(
              partition,
              row.generation(),
              row.next(),
              row.last(),
              row.timestamp(),
              row.format() == OffsetTable.WAITING_FORMAT
                  ? table.waiting().read(connection, row.key())
                  : OffsetSet.EMPTY));
    }
    return offsets;
  }

  /**
   * Creates the table of waiting offsets when a move first needs it. Must be called outside a
   * transaction.
   */
  void prepare(Connection connection, List<StoredOffset.Move> moves) throws SQLException {
    if (!hasWaitingTable && moves.stream().anyMatch(move -> !move.to().waiting().isEmpty())) {
      table.waiting().createIfMissing(connection);
      hasWaitingTable = true;
    }
  }

  void move(Connection connection, StoredOffset.Move move) throws SQLException {
    table.move(connection, keyOf(move.from().partition()), move);
  }

  /**
   * Alters the offsets of a stopped connector. A null offset makes tasks start from Kafka's offset,
   * and an empty map resets every partition in that way.
   */
  static void alter(
      OffsetTable table, Connection connection, Map<TopicPartition, @Nullable Long> offsets)
      throws SQLException {
    List<Row> rows = table.readOrCreate(connection);
    connection.setAutoCommit(false);
    for (Row row : rows) {
      TopicPartition named =
          offsets.keySet().stream().filter(row.key()::isOf).findAny().orElse(null);
      Long next = named == null ? null : offsets.get(named);
      if ((named != null || offsets.isEmpty())
          && !table.alter(connection, row, next == null ? -1 : next)) {
        throw new OutageException("a task of the connector is still writing; try again", null);
      }
    }
    connection.commit();
  }

  /**
   * A task that runs outside a worker knows no topic IDs and confirms no partitions, so its keys
   * have no ID.
   */
  private RowKey keyOf(TopicPartition partition) {
    RowKey confirmed = keys.get(partition);
    return confirmed == null ? RowKey.of(partition, "") : confirmed;
  }

  private static History history(TopicPartition partition, @Nullable Row own, Collection<Row> all) {
    if (own == null && all.stream().anyMatch(row -> row.key().isOf(partition) && row.next() >= 0)) {
      return History.OF_ANOTHER_TOPIC;
    } else if (own == null || own.next() <= 0) {
      return all.stream().anyMatch(row -> row.next() >= 0) ? History.UNREAD : History.NONE;
    }
    return own.format() >= OffsetTable.FORMAT ? History.CONFIRMED : History.UNCONFIRMED;
  }

  private static Map<RowKey, Row> byKey(List<Row> rows) {
    Map<RowKey, Row> byKey = new HashMap<>();
    rows.forEach(row -> byKey.put(row.key(), row));
    return byKey;
  }
}
