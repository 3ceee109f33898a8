package io.tenon.connect.clickhouse.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.connection.Session;
import io.tenon.connect.clickhouse.connection.Sql;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.table.Intent;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The state table of {@code exactly_once}. A stream's newest intent is its row with the highest
 * {@code step}, and merges leave only that.
 */
final class IntentTable {
  private static final String FORMAT = "tenon-connect intents, format 1";
  private static final List<String> STREAM = List.of("connector", "topic", "partition", "target");
  private static final String COLUMNS =
      "connector String, topic String, partition Int32, target String, sequence Int64, first_offset"
          + " Int64, last_offset Int64, max_timestamp Int64, last_timestamp Int64, token String,"
          + " table_version String, done UInt8, step Int64 MATERIALIZED 2 * sequence + done";
  private static final String FIELDS =
      "topic, partition, target, sequence, first_offset, last_offset, max_timestamp,"
          + " last_timestamp, token, table_version, done";

  private final ClickHouseSinkOptions options;
  private final Session session;
  private final SystemTables system;
  private final ServerSettings settings;
  private final QualifiedName name;
  private @Nullable StoredTable prepared;

  IntentTable(
      ClickHouseSinkOptions options,
      Session session,
      SystemTables system,
      ServerSettings settings) {
    this.options = options;
    this.session = session;
    this.system = system;
    this.settings = settings;
    name = new QualifiedName(options.connection().database(), options.stateTable());
  }

  QualifiedName name() {
    return name;
  }

  /** Throws {@link MisconfigurationException} if a table of its name is not fit for it. */
  boolean exists() {
    return read() != null;
  }

  private @Nullable StoredTable read() {
    StoredTable table = system.read(name);
    if (table != null && !table.comment().equals(FORMAT)) {
      throw new MisconfigurationException(
          name
              + " is not a state table of this version, whose comment is '"
              + FORMAT
              + "'; upgrade the sink, or change "
              + ClickHouseSinkOptions.STATE_TABLE);
    } else if (table != null) {
      Deduplication.require(table, system);
    }
    return table;
  }

  @Nullable Intent newest(Intent.Stream stream) {
    prepare();
    return newestWhere(matches(stream)).stream().findFirst().orElse(null);
  }

  /**
   * On one server the query's id lets one claim run at a time, and the condition turns the later
   * one away. Between replicas the token does. A lone server gets a new token for each try: it
   * records a token before the row, so a kill between the two would bar that claim for ever.
   */
  void claim(Intent intent) {
    boolean replicated = prepare().isReplicated();
    String id = idOf(intent.stream());
    session.execute(
        insert()
            + " SELECT "
            + values(intent)
            + " WHERE (SELECT max(sequence) FROM "
            + name.sql()
            + " WHERE "
            + matches(intent.stream())
            + ") < "
            + intent.sequence(),
        settings.forIntents(id + "-" + (replicated ? intent.sequence() : UUID.randomUUID())),
        id + "-claim");
  }

  void store(List<Intent> intents) {
    session.execute(
        intents.stream()
            .map(intent -> "(" + values(intent) + ")")
            .collect(joining(", ", insert() + " VALUES ", "")),
        settings.forIntents(UUID.randomUUID().toString()),
        null);
  }

  /** The newest intent of each of the connector's streams. */
  List<Intent> ofConnector() {
    prepare();
    return newestWhere("connector = " + Sql.literal(options.connector()));
  }

  /** The newest intent of each stream into this target, whatever its connector. */
  List<Intent> ofTarget(String target) {
    return newestWhere("target = " + Sql.literal(target));
  }

  /** Forgets what was written from these partitions, or if none is given, from any. */
  void reset(Set<TopicPartition> partitions) {
    List<Intent> resets =
        (exists()
                ? newestWhere("connector = " + Sql.literal(options.connector()))
                : List.<Intent>of())
            .stream()
                .filter(
                    intent ->
                        partitions.isEmpty()
                            || partitions.contains(
                                new TopicPartition(
                                    intent.stream().topic(), intent.stream().partition())))
                .filter(intent -> !PartitionRow.isOne(intent))
                .map(Intent::reset)
                .toList();
    if (!resets.isEmpty()) {
      store(resets);
    }
  }

  /** True just while the intent is its stream's newest, and open. */
  String isOpenSql(Intent intent) {
    return "(SELECT argMax(token, step) = "
        + Sql.literal(intent.token())
        + " AND argMax(done, step) = 0 FROM "
        + name.sql()
        + " WHERE "
        + matches(intent.stream())
        + ")";
  }

  /** The same in every task. */
  String idOf(Intent.Stream stream) {
    return "tenon-" + UUID.nameUUIDFromBytes((name.sql() + matches(stream)).getBytes(UTF_8));
  }

  private StoredTable prepare() {
    StoredTable table = prepared == null ? read() : prepared;
    if (table == null) {
      session.execute(
          new TableDefinitions(options)
              .create(name, COLUMNS, "ReplacingMergeTree(step)", STREAM, FORMAT));
      table = read();
    }
    if (table == null) {
      throw new OutageException(name + " was created, and the server does not show it yet", null);
    }
    prepared = table;
    return table;
  }

  private List<Intent> newestWhere(String condition) {
    return session
        .execute(
            "SELECT "
                + FIELDS
                + " FROM "
                + name.sql()
                + " WHERE "
                + condition
                + " ORDER BY step DESC LIMIT 1 BY connector, topic, partition, target",
            settings.forIntents(""),
            null)
        .stream()
        .map(
            row ->
                new Intent(
                    new Intent.Stream(row.get(0), Integer.parseInt(row.get(1)), row.get(2)),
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

  private String insert() {
    return "INSERT INTO " + name.sql() + " (connector, " + FIELDS + ")";
  }

  private String values(Intent intent) {
    return Stream.concat(
            streamValues(intent.stream()).stream(),
            Stream.of(
                    intent.sequence(),
                    intent.first(),
                    intent.last(),
                    intent.timestamp(),
                    intent.lastTimestamp(),
                    Sql.literal(intent.token()),
                    Sql.literal(intent.terms()),
                    intent.done() ? 1 : 0)
                .map(String::valueOf))
        .collect(joining(", "));
  }

  private String matches(Intent.Stream stream) {
    List<String> values = streamValues(stream);
    return IntStream.range(0, STREAM.size())
        .mapToObj(i -> STREAM.get(i) + " = " + values.get(i))
        .collect(joining(" AND "));
  }

  private List<String> streamValues(Intent.Stream stream) {
    return List.of(
        Sql.literal(options.connector()),
        Sql.literal(stream.topic()),
        Integer.toString(stream.partition()),
        Sql.literal(stream.table()));
  }
}
