package io.tenon.connect.clickhouse.state;

import static io.tenon.connect.clickhouse.connection.ClickHouseSyntax.literal;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseErrorClassifier;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.table.ClickHouseTableName;
import io.tenon.connect.clickhouse.table.SystemTables;
import io.tenon.connect.clickhouse.table.TableMetadata;
import io.tenon.connect.clickhouse.types.RowBinary;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.store.VersionStore.Entry;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.version.PrunedRange;
import io.tenon.connect.core.version.ReplayLog;
import io.tenon.connect.core.version.StoredJson;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the log of replayed dead letters in {@code tenon_versions}.
 *
 * <p>A table's revision is raised by compare-and-set before its rows are sent, and again in the
 * insert of their entries. The rows are fenced by that revision. All those statements share one
 * query id, so a server runs them one at a time. Between replicas, rival raises share a
 * deduplication token, so Keeper keeps only the first.
 */
public final class ClickHouseReplayLog implements ReplayLog.AfterRows {
  // These prefixes set the log's rows apart from a table's cursors, which are all read together.
  private static final String REPLAYED = "replayed ";
  private static final String PRUNED = "pruned ";
  private static final String REVISION = "replays ";

  private static final List<String> INPUT_COLUMNS =
      List.of(
          "target String", "id String", "revision Int64", "state String", "format_version Int32");

  private final ClickHouseSession session;
  private final ServerSettings settings;
  private final ClickHouseVersionStore versions;
  private final IntentTable intents;
  private final ClickHouseTableName name;

  /** The revision of each table that this task has last read or stored. */
  private final Map<String, Long> revisions = new HashMap<>();

  private @Nullable Boolean replicated;

  public ClickHouseReplayLog(
      ClickHouseSession session,
      ServerSettings settings,
      ClickHouseVersionStore versions,
      IntentTable intents) {
    this.session = session;
    this.settings = settings;
    this.versions = versions;
    this.intents = intents;
    name = versions.name();
  }

  /**
   * A condition that is true until another replay takes the table. It is null unless this task
   * replays into the table.
   */
  public @Nullable String fenceOf(String table) {
    Long revision = revisions.get(table);
    return revision == null
        ? null
        : "(SELECT max(revision) FROM %s WHERE target = %s) = %s"
            .formatted(name.sql(), literal(REVISION + table), revision);
  }

  /**
   * Throws {@link FencedException} if another replay has taken a table that this task replays into.
   */
  public void checkNotTaken(String table) {
    Long own = revisions.get(table);
    if (own != null
        && storedRevision(table).filter(stored -> stored.revision() > own).isPresent()) {
      throw new FencedException(null);
    }
  }

  /** The query id under which every replay writes to the table. */
  public String queryIdOf(String table) {
    return "tenon-replay-" + StoredJson.idOf(name.sql() + table);
  }

  @Override
  public void watch(Table table) {
    revisions.put(table.name(), storedRevision(table.name()).map(Entry::revision).orElse(0L));
  }

  @Override
  public Set<String> replayed(Table table, Collection<String> ids) {
    return versions.read(REPLAYED + table.name(), ids).stream()
        .map(Entry::id)
        .collect(Collectors.toSet());
  }

  @Override
  public List<Entry> entriesAfter(Table table, @Nullable String id, int limit) {
    return versions.readAfter(REPLAYED + table.name(), requireNonNullElse(id, ""), limit);
  }

  @Override
  public Map<TopicPartition, PrunedRange> prunedRanges(Table table) {
    return PrunedRange.byPartition(versions.readAll(PRUNED + table.name()));
  }

  /** An entry is removed last, so that a later try finds whatever a crash has left. */
  @Override
  public void prune(Table table, List<PrunedRange> ranges, List<String> ids) {
    raise(table, PRUNED, ranges.stream().map(PrunedRange::toEntry).toList());
    if (intents.table().exists()) {
      delete(intents.table().name(), intents.ofTopicsSql(table.name(), ids));
    }
    delete(
        name,
        "target = " + literal(REPLAYED + table.name()) + " AND " + OwnTable.isAnyOf("id", ids));
  }

  @Override
  public void take(Table table) {
    raise(table, REPLAYED, List.of());
  }

  @Override
  public void add(Table table, List<Entry> entries) {
    raise(table, REPLAYED, entries);
  }

  /** Stores the entries and the table's next revision in one block, or throws if it is fenced. */
  private void raise(Table table, String prefix, List<Entry> entries) {
    long revision = requireNonNull(revisions.get(table.name())) + 1;
    Entry next = new Entry("revision", revision, UUID.randomUUID().toString());
    RowBinary body = OwnTable.header(INPUT_COLUMNS);
    write(REVISION + table.name(), next, body);
    entries.forEach(entry -> write(prefix + table.name(), entry, body));
    String queryId = queryIdOf(table.name());
    // A single server records a token before the rows, so a kill could block a fixed one for ever.
    String token = isReplicated() ? queryId + "-" + revision : next.state();
    String into =
        "%s (target, id, revision, state, format_version) SELECT * FROM input(%s) WHERE %s"
            .formatted(
                name.sql(), literal(String.join(", ", INPUT_COLUMNS)), fenceOf(table.name()));
    versions.use(
        () ->
            session.insertState(
                name.database(), into, body.contents(), settings.forState(token), queryId));
    if (!storedRevision(table.name()).equals(Optional.of(next))) {
      throw new FencedException(null);
    }
    revisions.put(table.name(), revision);
  }

  private Optional<Entry> storedRevision(String table) {
    return versions.readAll(REVISION + table).stream().findAny();
  }

  private boolean isReplicated() {
    if (replicated == null) {
      TableMetadata table = new SystemTables(session).read(name);
      replicated = table != null && table.isReplicated();
    }
    return replicated;
  }

  private void delete(ClickHouseTableName table, String condition) {
    try {
      session.execute(
          "ALTER TABLE " + table.sql() + " DELETE WHERE " + condition,
          Map.of("mutations_sync", "1"),
          null);
    } catch (MisconfigurationException e) {
      throw ClickHouseErrorClassifier.isAccessDenied(e)
          ? new MisconfigurationException("the user needs GRANT ALTER DELETE ON " + table.sql(), e)
          : e;
    }
  }

  private static void write(String target, Entry entry, RowBinary out) {
    out.text(target);
    out.text(entry.id());
    out.integer(entry.revision(), Long.BYTES);
    out.text(entry.state());
    out.integer(VersionStore.FORMAT, Integer.BYTES);
  }
}
