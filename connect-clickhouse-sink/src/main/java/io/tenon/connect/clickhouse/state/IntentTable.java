package io.tenon.connect.clickhouse.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.table.ClickHouseTableName;
import io.tenon.connect.clickhouse.table.SystemTables;
import io.tenon.connect.clickhouse.types.RowBinary;
import io.tenon.connect.core.store.InsertIntent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads and writes the intents in the {@link StateTable}, and builds the fence that stops a zombie
 * task's insert.
 *
 * <p>A stream is the records of one Kafka partition that go to one table. The invariant is that a
 * stream has one newest intent, and that an insert stores rows only while its own intent is the
 * newest and is open. Without that, a zombie task could store rows that its successor has stored
 * too. An insert takes three steps:
 *
 * <ol>
 *   <li>{@link #claim} stores an open intent, if the intent before it is still the newest.
 *   <li>The insert runs with {@link #fenceSql} as its condition.
 *   <li>{@link #store} marks the intent done.
 * </ol>
 *
 * <p>Rows are only ever added. A stream's newest intent is its row with the highest {@code step},
 * which is twice the sequence number, plus one if the intent is done. Merges keep only that row.
 */
public final class IntentTable {
  private static final String FIELDS =
      "topic, partition, target, sequence, first_offset, last_offset, max_timestamp,"
          + " last_timestamp, token, table_version, done";

  /** The names and types of the columns that are sent. Only a claim sends the last column. */
  private static final List<String> INPUT_COLUMNS =
      List.of(
          "connector String",
          "topic String",
          "partition Int32",
          "target String",
          "sequence Int64",
          "first_offset Int64",
          "last_offset Int64",
          "max_timestamp Int64",
          "last_timestamp Int64",
          "token String",
          "table_version String",
          "done UInt8",
          "previous_token String");

  private final ClickHouseSinkOptions options;
  private final ClickHouseSession session;
  private final StateTable table;
  private final ServerSettings settings;
  private final ClickHouseTableName name;

  public IntentTable(
      ClickHouseSinkOptions options,
      ClickHouseSession session,
      SystemTables system,
      ServerSettings settings) {
    this.options = options;
    this.session = session;
    this.settings = settings;
    table = new StateTable(options, session, system);
    name = table.name();
  }

  public StateTable table() {
    return table;
  }

  public List<InsertIntent> newest(Set<TopicPartition> partitions) {
    table.prepare();
    return newestWhere(
        isOfConnector()
            + partitions.stream()
                .map(partition -> ClickHouseSyntax.literal(partition.topic()))
                .distinct()
                .collect(joining(", ", " AND topic IN (", ")"))
            + partitions.stream()
                .map(partition -> Integer.toString(partition.partition()))
                .distinct()
                .collect(joining(", ", " AND partition IN (", ")")));
  }

  /**
   * Stores each claim whose predecessor is still its stream's newest intent. This is a
   * compare-and-set, which ClickHouse does not have, so it is built in one of two ways.
   *
   * <p>On a single server, the query id serves as a lock. All claims that would follow an intent
   * run under one query id, made from that intent's holder. So rival claims run one at a time, and
   * the statement's condition drops all but the first. Tasks that follow their own intents use
   * different ids, and never wait for each other.
   *
   * <p>Between replicas, each claim is a separate insert. Rival claims share a deduplication token,
   * so Keeper keeps only the first.
   */
  public void claim(List<InsertIntent.Claim> claims) {
    boolean replicated = table.isReplicated();
    Map<String, List<InsertIntent.Claim>> byLock = new LinkedHashMap<>();
    for (InsertIntent.Claim claim : claims) {
      InsertIntent previous = claim.previous();
      String holder = previous == null ? "first" : InsertMetadata.holderOf(previous);
      String lock = replicated ? matches(claim.intent().stream()) : isOfConnector() + holder;
      byLock.computeIfAbsent(queryIdOf(lock), id -> new ArrayList<>()).add(claim);
    }
    byLock.forEach((lock, alike) -> claim(lock, alike, replicated));
  }

  /**
   * On a single server, each try gets a new deduplication token. Such a server records the token
   * before the row, so with a fixed token, a kill between the two would block that claim for ever.
   */
  private void claim(String lock, List<InsertIntent.Claim> claims, boolean replicated) {
    String newest = " FROM " + name.sql() + " WHERE " + isOfConnector();
    String condition =
        claims.get(0).previous() == null
            ? "(topic, partition, target) NOT IN (SELECT topic, partition, target%s) AND %s"
                .formatted(newest, replicated ? "1" : table.isFirstServerSql())
            : "(topic, partition, target, sequence - 1, previous_token) IN (SELECT topic,"
                + " partition, target, argMax(sequence, step), argMax(token, step)"
                + newest
                + " GROUP BY topic, partition, target)";
    RowBinary body = OwnTable.header(INPUT_COLUMNS);
    for (InsertIntent.Claim claim : claims) {
      InsertIntent previous = claim.previous();
      write(claim.intent(), body);
      body.text(previous == null ? "" : previous.token());
    }
    session.insertState(
        name.database(),
        "%s SELECT connector, %s FROM input(%s) WHERE %s"
            .formatted(
                into(),
                FIELDS,
                ClickHouseSyntax.literal(String.join(", ", INPUT_COLUMNS)),
                condition),
        body.contents(),
        settings.forState(
            lock + "-" + (replicated ? claims.get(0).intent().sequence() : UUID.randomUUID())),
        lock + "-claim");
  }

  public void store(List<InsertIntent> intents) {
    RowBinary body = OwnTable.header(INPUT_COLUMNS.subList(0, INPUT_COLUMNS.size() - 1));
    intents.forEach(intent -> write(intent, body));
    session.insertState(
        name.database(),
        into(),
        body.contents(),
        settings.forState(UUID.randomUUID().toString()),
        null);
  }

  /** The newest intent of each of the connector's streams. */
  List<InsertIntent> ofConnector() {
    table.prepare();
    return newestWhere(isOfConnector());
  }

  /** The newest intent of each stream into this table, from any connector. */
  public List<InsertIntent> ofTarget(String target) {
    return newestWhere("target = " + ClickHouseSyntax.literal(target));
  }

  /** Forgets what was written from these partitions, or from all partitions if the set is empty. */
  public void reset(Set<TopicPartition> partitions) {
    List<InsertIntent> resets =
        (table.exists() ? newestWhere(isOfConnector()) : List.<InsertIntent>of())
            .stream()
                .filter(
                    intent ->
                        partitions.isEmpty()
                            || partitions.contains(
                                new TopicPartition(
                                    intent.stream().topic(), intent.stream().partition())))
                .filter(intent -> !PartitionRow.isPartitionRow(intent))
                .map(InsertIntent::reset)
                .toList();
    if (!resets.isEmpty()) {
      store(resets);
    }
  }

  /**
   * The fence: a condition that is true only while the newest intent of each of these streams is
   * open and has this token. The streams all go to one table.
   *
   * @param onThisServer whether the table's rows exist only on the server that receives them, so
   *     that the fence must also fail on any other server
   */
  public String fenceSql(List<InsertIntent.Stream> streams, String token, boolean onThisServer) {
    String open =
        "(SELECT count() FROM %s FINAL WHERE %s AND target = %s AND token = %s AND done = 0) = %s"
            .formatted(
                name.sql(),
                isOfConnector(),
                ClickHouseSyntax.literal(streams.get(0).table()),
                ClickHouseSyntax.literal(token),
                streams.size());
    return onThisServer && table.isReplicated() ? open + " AND " + table.isFirstServerSql() : open;
  }

  /**
   * The statement that an operator runs to declare that these open intents' rows are stored, or are
   * not.
   */
  public String manualResolutionSql(List<InsertIntent> open, boolean stored) {
    String ranges =
        open.stream()
            .map(
                intent ->
                    "(" + matches(intent.stream()) + " AND first_offset = " + intent.first() + ")")
            .collect(joining(" OR "));
    return ("INSERT INTO %s SELECT connector, topic, partition, target, sequence + 1, first_offset,"
            + " last_offset, max_timestamp, last_timestamp, '', %s, %s FROM (SELECT * FROM %s"
            + " ORDER BY step DESC LIMIT 1 BY connector, topic, partition, target) WHERE done ="
            + " 0 AND (%s)")
        .formatted(
            into(),
            ClickHouseSyntax.literal(stored ? "" : InsertMetadata.UNSENT),
            stored ? 1 : 0,
            name.sql(),
            ranges);
  }

  /** A condition for the rows of the connector's streams from these topics into the table. */
  String ofTopicsSql(String target, List<String> topics) {
    return "%s AND target = %s AND %s"
        .formatted(
            isOfConnector(), ClickHouseSyntax.literal(target), OwnTable.isAnyOf("topic", topics));
  }

  /** A query id that every task computes alike for the same subject. */
  private String queryIdOf(String subject) {
    return "tenon-" + UUID.nameUUIDFromBytes((name.sql() + subject).getBytes(UTF_8));
  }

  private List<InsertIntent> newestWhere(String condition) {
    return session
        .execute(
            "SELECT "
                + FIELDS
                + " FROM "
                + name.sql()
                + " WHERE "
                + condition
                + " ORDER BY step DESC LIMIT 1 BY connector, topic, partition, target",
            settings.forState(""),
            null)
        .stream()
        .map(
            row ->
                new InsertIntent(
                    new InsertIntent.Stream(row.get(0), Integer.parseInt(row.get(1)), row.get(2)),
                    Long.parseLong(row.get(3)),
                    Long.parseLong(row.get(4)),
                    Long.parseLong(row.get(5)),
                    Long.parseLong(row.get(6)),
                    Long.parseLong(row.get(7)),
                    row.get(8),
                    row.get(9),
                    row.get(10).equals("1")))
        .toList();
  }

  private String into() {
    return name.sql() + " (connector, " + FIELDS + ")";
  }

  private void write(InsertIntent intent, RowBinary out) {
    out.text(options.connector());
    out.text(intent.stream().topic());
    out.integer(intent.stream().partition(), Integer.BYTES);
    out.text(intent.stream().table());
    LongStream.of(
            intent.sequence(),
            intent.first(),
            intent.last(),
            intent.timestamp(),
            intent.lastTimestamp())
        .forEach(number -> out.integer(number, Long.BYTES));
    out.text(intent.token());
    out.text(intent.metadata());
    out.flag(intent.done());
  }

  private String isOfConnector() {
    return "connector = " + ClickHouseSyntax.literal(options.connector());
  }

  private String matches(InsertIntent.Stream stream) {
    return "%s AND topic = %s AND partition = %s AND target = %s"
        .formatted(
            isOfConnector(),
            ClickHouseSyntax.literal(stream.topic()),
            stream.partition(),
            ClickHouseSyntax.literal(stream.table()));
  }
}
