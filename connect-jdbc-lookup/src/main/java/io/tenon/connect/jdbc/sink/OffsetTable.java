package io.tenon.connect.jdbc.sink;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.OffsetsMovedException;
import io.tenon.connect.core.table.StoredOffset;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The offsets of {@code exactly_once}: a row for each connector and partition, in SQL that every
 * dialect takes.
 */
final class OffsetTable {
  private static final int FORMAT = 1;
  private static final String OF_PARTITION =
      " WHERE connector = ? AND topic = ? AND kafka_partition = ?";

  private final String connector;
  private final String table;
  private final Dialect dialect;

  /** The table's name is known to be plain words, which need no quotes. */
  OffsetTable(String connector, String table, Dialect dialect) {
    this.connector = connector;
    this.table = table;
    this.dialect = dialect;
  }

  /** Outside a transaction. It makes the table and the rows that are missing. */
  List<StoredOffset> load(Connection connection, Collection<TopicPartition> partitions)
      throws SQLException {
    Map<TopicPartition, StoredOffset> stored = readOrCreate(connection);
    for (TopicPartition partition : partitions) {
      if (!stored.containsKey(partition)) {
        addRow(connection, partition);
      }
    }
    Map<TopicPartition, StoredOffset> all =
        stored.keySet().containsAll(partitions) ? stored : read(connection);
    return partitions.stream().map(partition -> requireNonNull(all.get(partition))).toList();
  }

  /**
   * It comes first in its transaction, so that a rival waits here and then finds the offset moved.
   */
  void move(Connection connection, StoredOffset.Move move) throws SQLException {
    StoredOffset from = move.from();
    StoredOffset to = move.to();
    int moved =
        Queries.update(
            connection,
            "UPDATE "
                + table
                + " SET next_offset = ?, last_offset = ?, last_timestamp = ?"
                + OF_PARTITION
                + " AND generation = ? AND next_offset = ?",
            to.next(),
            to.last(),
            to.timestamp(),
            connector,
            from.partition().topic(),
            from.partition().partition(),
            from.generation(),
            from.next());
    if (moved == 0) {
      throw new OffsetsMovedException(from.partition());
    }
  }

  /**
   * A null offset leaves the choice to Kafka. No offsets at all stand for a reset of every
   * partition.
   */
  void alter(Connection connection, Map<TopicPartition, @Nullable Long> offsets)
      throws SQLException {
    Collection<TopicPartition> partitions =
        offsets.isEmpty() ? readOrCreate(connection).keySet() : offsets.keySet();
    load(connection, partitions);
    connection.setAutoCommit(false);
    for (TopicPartition partition : partitions) {
      Queries.update(
          connection,
          "UPDATE "
              + table
              + " SET generation = generation + 1, next_offset = ?, last_offset = -1,"
              + " last_timestamp = -1"
              + OF_PARTITION,
          requireNonNullElse(offsets.get(partition), -1L),
          connector,
          partition.topic(),
          partition.partition());
    }
    connection.commit();
  }

  Map<TopicPartition, StoredOffset> read(Connection connection) throws SQLException {
    return Queries.query(
            connection,
            "SELECT topic, kafka_partition, generation, next_offset, last_offset, last_timestamp,"
                + " format_version FROM "
                + table
                + " WHERE connector = ?",
            this::offset,
            connector)
        .stream()
        .collect(Collectors.toMap(StoredOffset::partition, offset -> offset));
  }

  private StoredOffset offset(ResultSet row) throws SQLException {
    if (row.getInt(7) != FORMAT) {
      throw new MisconfigurationException(
          table
              + " holds offsets of format "
              + row.getInt(7)
              + ", and this version knows only "
              + FORMAT
              + "; upgrade the sink");
    }
    return new StoredOffset(
        new TopicPartition(row.getString(1), row.getInt(2)),
        row.getLong(3),
        row.getLong(4),
        row.getLong(5),
        row.getLong(6));
  }

  private Map<TopicPartition, StoredOffset> readOrCreate(Connection connection)
      throws SQLException {
    try {
      return read(connection);
    } catch (SQLException missing) {
      requireNoOutage(missing);
    }
    try {
      Queries.execute(
          connection,
          "CREATE TABLE "
              + table
              + " (connector "
              + dialect.nameType()
              + " NOT NULL, topic "
              + dialect.nameType()
              + " NOT NULL, kafka_partition INTEGER NOT NULL, generation BIGINT NOT NULL,"
              + " next_offset BIGINT NOT NULL, last_offset BIGINT NOT NULL, last_timestamp BIGINT"
              + " NOT NULL, format_version INTEGER NOT NULL, PRIMARY KEY (connector, topic,"
              + " kafka_partition))"
              + dialect.transactionalTable());
    } catch (SQLException refused) {
      // Another task may just have made it.
      try {
        return read(connection);
      } catch (SQLException stillMissing) {
        requireNoOutage(refused);
        requireNoOutage(stillMissing);
        throw new MisconfigurationException(
            "cannot read "
                + table
                + ": "
                + dialect.failures().explain(stillMissing)
                + "; nor create it: "
                + dialect.failures().explain(refused),
            refused);
      }
    }
    return Map.of();
  }

  private void addRow(Connection connection, TopicPartition partition) throws SQLException {
    try {
      Queries.update(
          connection,
          "INSERT INTO "
              + table
              + " (connector, topic, kafka_partition, generation, next_offset, last_offset,"
              + " last_timestamp, format_version) VALUES (?, ?, ?, 0, -1, -1, -1, "
              + FORMAT
              + ")",
          connector,
          partition.topic(),
          partition.partition());
    } catch (SQLException e) {
      requireNoOutage(e);
      if (!read(connection).containsKey(partition)) {
        throw new MisconfigurationException(
            "cannot add a row to " + table + ": " + dialect.failures().explain(e), e);
      }
    }
  }

  private void requireNoOutage(SQLException failure) throws SQLException {
    if (dialect.failures().isOutage(failure)) {
      throw failure;
    }
  }
}
