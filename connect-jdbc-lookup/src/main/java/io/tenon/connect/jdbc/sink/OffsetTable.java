package io.tenon.connect.jdbc.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.store.OffsetsMovedException;
import io.tenon.connect.core.store.StoredOffset;
import io.tenon.connect.core.version.ReplayLog.WithRows.ConnectorOffset;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;

/**
 * The table that holds the offsets of {@code exactly_once}, with a row for each connector and
 * partition. Its statements are in SQL that every dialect accepts.
 *
 * <p>All formats have the same columns, so a user who may not alter the table can still migrate its
 * rows. In format 2, {@code topic} holds the topic's name, an {@code @} and the topic's ID. A row
 * of format 2 also means that its tasks committed their metadata to Kafka before they wrote
 * anything. Format 3 is format 2 for as long as the partition has offsets in the {@link
 * WaitingTable}.
 */
final class OffsetTable {
  static final int UNCONFIRMED_FORMAT = 1;
  static final int FORMAT = 2;
  static final int WAITING_FORMAT = 3;

  static final String OF_KEY = " WHERE connector = ? AND topic = ? AND kafka_partition = ?";

  private static final String WITHOUT_WAITING =
      "CASE format_version WHEN " + WAITING_FORMAT + " THEN " + FORMAT + " ELSE format_version END";

  /** The longest topic name that fits in the column's 255 characters together with a topic ID. */
  private static final int MAX_NAME = 232;

  private static final int DIGEST_LENGTH = 36;

  private final String connector;
  private final String table;
  private final Dialect dialect;
  private final WaitingTable waiting;

  /**
   * A row's key among the connector's rows. The {@code @} is unambiguous, because a topic's name
   * cannot contain one.
   */
  record RowKey(String topic, int partition) {
    static RowKey of(TopicPartition partition, String topicId) {
      return new RowKey(
          topicId.isEmpty() ? partition.topic() : prefix(partition.topic()) + topicId,
          partition.partition());
    }

    /** Whether the row is for this partition of a topic with this name, whatever the topic's ID. */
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

  /** The numbers have the same meanings as in {@link StoredOffset}. */
  record Row(RowKey key, long generation, long next, long last, long timestamp, int format) {}

  private record OwnedOffset(String connector, RowKey key, long next, boolean hasWaiting) {}

  /** The table's name has been validated to need no quotes. */
  OffsetTable(String connector, String table, Dialect dialect) {
    this.connector = connector;
    this.table = table;
    this.dialect = dialect;
    waiting = new WaitingTable(connector, table, dialect);
  }

  WaitingTable waiting() {
    return waiting;
  }

  /**
   * Moves a stored offset by compare-and-set, which fences zombie tasks. It must run before the
   * transaction writes any row. A competing task then waits for the row lock here, and finds that
   * the offset has moved.
   */
  void move(Connection connection, RowKey key, StoredOffset.Move move) throws SQLException {
    StoredOffset from = move.from();
    StoredOffset to = move.to();
    int moved =
        Queries.update(
            connection,
            "UPDATE "
                + table
                + " SET next_offset = ?, last_offset = ?, last_timestamp = ?, format_version = "
                + (to.waiting().isEmpty() ? WITHOUT_WAITING : WAITING_FORMAT)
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
    waiting.move(connection, key, move);
  }

  /**
   * Sets a row's offset, and fences the tasks that have read the row. An offset of -1 makes tasks
   * start from Kafka's offset. Returns false if the row has changed since it was read.
   */
  boolean alter(Connection connection, Row row, long next) throws SQLException {
    return Queries.update(
            connection,
            "UPDATE "
                + table
                + " SET generation = generation + 1, next_offset = ?, last_offset = -1,"
                + " last_timestamp = -1, format_version = "
                + WITHOUT_WAITING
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
  void migrate(Connection connection, Row row, RowKey to) throws SQLException {
    RowKey from = row.key;
    connection.setAutoCommit(false);
    if (row.format == WAITING_FORMAT) {
      waiting.migrate(connection, from, to);
    }
    Queries.update(
        connection,
        "UPDATE "
            + table
            + " SET topic = ?, format_version = "
            + Math.max(FORMAT, row.format)
            + OF_KEY,
        to.topic,
        connector,
        from.topic,
        from.partition);
    connection.commit();
  }

  /** Adds a row, unless another task has added it already. Must be called outside a transaction. */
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

  /**
   * The offsets of every connector in these partitions. With {@code lock}, no connector can move
   * one until the transaction ends. The rows are locked in the order in which tasks move them.
   */
  List<ConnectorOffset> ofAllConnectors(
      Connection connection, Set<TopicPartition> partitions, boolean lock) throws SQLException {
    List<ConnectorOffset> offsets = new ArrayList<>();
    List<Object[]> keys = new ArrayList<>();
    for (TopicPartition partition :
        partitions.stream().sorted(Comparator.comparing(TopicPartition::toString)).toList()) {
      List<OwnedOffset> rows =
          Queries.query(
              connection,
              "SELECT connector, topic, next_offset, format_version FROM "
                  + table
                  + " WHERE kafka_partition = ? AND (topic = ? OR topic LIKE ?) ORDER BY connector,"
                  + " topic",
              row ->
                  new OwnedOffset(
                      row.getString(1),
                      new RowKey(row.getString(2), partition.partition()),
                      row.getLong(3),
                      row.getInt(4) == WAITING_FORMAT),
              partition.partition(),
              partition.topic(),
              RowKey.prefix(partition.topic()) + "%");
      for (OwnedOffset row : rows) {
        // An underscore in the pattern matches any character.
        if (row.key.isOf(partition)) {
          offsets.add(new ConnectorOffset(row.connector, partition, row.next, row.hasWaiting));
          keys.add(new Object[] {row.connector, row.key.topic, row.key.partition});
        }
      }
    }
    if (!lock) {
      return offsets;
    }
    Queries.updateEach(
        connection,
        "UPDATE " + table + " SET generation = generation" + OF_KEY,
        keys,
        Queries::bind);
    return ofAllConnectors(connection, partitions, false);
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

  /**
   * Like {@link #read}, but creates the table if it is missing. Must be called outside a
   * transaction.
   */
  List<Row> readOrCreate(Connection connection) throws SQLException {
    return OwnTables.readOrCreate(
        connection,
        dialect.errorClassifier(),
        table,
        definition(table),
        this::read,
        this::adviceForAdministrator);
  }

  /** The advice for a user who may not create the table. It ends with the statements to run. */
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
    if (row.getInt(7) > WAITING_FORMAT) {
      throw new MisconfigurationException(
          table
              + " holds offsets of format "
              + row.getInt(7)
              + ", and this version knows only up to "
              + WAITING_FORMAT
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
