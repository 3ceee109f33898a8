package io.tenon.connect.jdbc.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.store.OffsetsMovedException;
import io.tenon.connect.core.store.StoredOffset;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;

/**
 * The offsets of {@code exactly_once}: a row for each connector and partition, in SQL that every
 * dialect takes.
 *
 * <p>Both formats have the same columns, so a login that may not alter the table can migrate its
 * rows. In format 2, {@code topic} is the topic's name, an {@code @} and its ID, and the row's
 * tasks have committed to Kafka with their metadata before they wrote anything.
 */
final class OffsetTable {
  static final int UNCONFIRMED_FORMAT = 1;
  static final int FORMAT = 2;

  private static final String OF_KEY = " WHERE connector = ? AND topic = ? AND kafka_partition = ?";

  /** What the column's 255 characters leave beside an ID. */
  private static final int MAX_NAME = 232;

  private static final int DIGEST_LENGTH = 36;

  private final String connector;
  private final String table;
  private final Dialect dialect;

  /** A row's place in the table. A topic's name cannot hold an {@code @}. */
  record RowKey(String topic, int partition) {
    static RowKey of(TopicPartition partition, String topicId) {
      return new RowKey(
          topicId.isEmpty() ? partition.topic() : prefix(partition.topic()) + topicId,
          partition.partition());
    }

    /** Whether it is of a topic of this name, whatever the ID. */
    boolean isOf(TopicPartition named) {
      return partition == named.partition()
          && (topic.equals(named.topic()) || topic.startsWith(prefix(named.topic())));
    }

    private static String prefix(String name) {
      return name.length() <= MAX_NAME
          ? name + "@"
          : name.substring(0, MAX_NAME - DIGEST_LENGTH)
              + UUID.nameUUIDFromBytes(name.getBytes(UTF_8))
              + "@";
    }
  }

  /** The numbers are those of {@link StoredOffset}. */
  record Row(RowKey key, long generation, long next, long last, long timestamp, int format) {}

  /** The table's name is known to be plain words, which need no quotes. */
  OffsetTable(String connector, String table, Dialect dialect) {
    this.connector = connector;
    this.table = table;
    this.dialect = dialect;
  }

  /**
   * It comes first in its transaction, so that a rival waits here and then finds the offset moved.
   */
  void move(Connection connection, RowKey key, StoredOffset.Move move) throws SQLException {
    StoredOffset from = move.from();
    StoredOffset to = move.to();
    int moved =
        Queries.update(
            connection,
            "UPDATE "
                + table
                + " SET next_offset = ?, last_offset = ?, last_timestamp = ?"
                + OF_KEY
                + " AND generation = ? AND next_offset = ?",
            to.next(),
            to.last(),
            to.timestamp(),
            connector,
            key.topic,
            key.partition,
            from.generation(),
            from.next());
    if (moved == 0) {
      throw new OffsetsMovedException(from.partition());
    }
  }

  /**
   * Sets a row's offset and fences the tasks that have read it. An offset of -1 leaves the choice
   * to Kafka. Returns false if the row is no longer as it was read.
   */
  boolean alter(Connection connection, Row row, long next) throws SQLException {
    return Queries.update(
            connection,
            "UPDATE "
                + table
                + " SET generation = generation + 1, next_offset = ?, last_offset = -1,"
                + " last_timestamp = -1"
                + OF_KEY
                + " AND generation = ? AND next_offset = ?",
            next,
            connector,
            row.key.topic,
            row.key.partition,
            row.generation,
            row.next)
        > 0;
  }

  /** Gives a row the current format, and the key that goes with it. */
  void migrate(Connection connection, RowKey from, RowKey to) throws SQLException {
    Queries.update(
        connection,
        "UPDATE " + table + " SET topic = ?, format_version = " + FORMAT + OF_KEY,
        to.topic,
        connector,
        from.topic,
        from.partition);
  }

  /** Outside a transaction. Another task may have added the row already. */
  void add(Connection connection, RowKey key, int format) throws SQLException {
    try {
      Queries.update(
          connection,
          "INSERT INTO "
              + table
              + " (connector, topic, kafka_partition, generation, next_offset, last_offset,"
              + " last_timestamp, format_version) VALUES (?, ?, ?, 0, -1, -1, -1, ?)",
          connector,
          key.topic,
          key.partition,
          format);
    } catch (SQLException e) {
      dialect.errorClassifier().rethrowIfOutage(e);
      if (read(connection).stream().map(Row::key).noneMatch(key::equals)) {
        throw new MisconfigurationException(
            "cannot add a row to " + table + ": " + dialect.errorClassifier().explain(e), e);
      }
    }
  }

  /** The connector's rows. */
  List<Row> read(Connection connection) throws SQLException {
    return Queries.query(
        connection,
        "SELECT topic, kafka_partition, generation, next_offset, last_offset, last_timestamp,"
            + " format_version FROM "
            + table
            + " WHERE connector = ?",
        this::row,
        connector);
  }

  /** As {@link #read}, outside a transaction. It makes the table if that is missing. */
  List<Row> readOrCreate(Connection connection) throws SQLException {
    try {
      return read(connection);
    } catch (SQLException missing) {
      dialect.errorClassifier().rethrowIfOutage(missing);
    }
    try {
      Queries.execute(connection, definition(table));
    } catch (SQLException refused) {
      // Another task may just have made it.
      try {
        return read(connection);
      } catch (SQLException stillMissing) {
        dialect.errorClassifier().rethrowIfOutage(refused);
        dialect.errorClassifier().rethrowIfOutage(stillMissing);
        throw new MisconfigurationException(
            "cannot read "
                + table
                + ": "
                + dialect.errorClassifier().explain(stillMissing)
                + "; nor create it: "
                + dialect.errorClassifier().explain(refused)
                + ". "
                + adviceForAdministrator(connection),
            refused);
      }
    }
    return List.of();
  }

  /** What to do if the user may not create the table. The statements end the text. */
  String adviceForAdministrator(Connection connection) throws SQLException {
    return "Set delivery.guarantee=at_least_once, under which a crash can repeat records, or have"
        + " an administrator run: "
        + AdministratorSql.of(connection, table, this::definition, "SELECT, INSERT, UPDATE");
  }

  private String definition(String name) {
    return "CREATE TABLE "
        + name
        + " (connector "
        + dialect.nameType()
        + " NOT NULL, topic "
        + dialect.nameType()
        + " NOT NULL, kafka_partition INTEGER NOT NULL, generation BIGINT NOT NULL, next_offset"
        + " BIGINT NOT NULL, last_offset BIGINT NOT NULL, last_timestamp BIGINT NOT NULL,"
        + " format_version INTEGER NOT NULL, PRIMARY KEY (connector, topic, kafka_partition))"
        + dialect.transactionalTable();
  }

  private Row row(ResultSet row) throws SQLException {
    if (row.getInt(7) > FORMAT) {
      throw new MisconfigurationException(
          table
              + " holds offsets of format "
              + row.getInt(7)
              + ", and this version knows only up to "
              + FORMAT
              + "; upgrade the sink");
    }
    return new Row(
        new RowKey(row.getString(1), row.getInt(2)),
        row.getLong(3),
        row.getLong(4),
        row.getLong(5),
        row.getLong(6),
        row.getInt(7));
  }
}
