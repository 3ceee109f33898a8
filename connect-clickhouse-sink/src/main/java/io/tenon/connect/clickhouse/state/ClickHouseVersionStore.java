package io.tenon.connect.clickhouse.state;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.table.ClickHouseDdl;
import io.tenon.connect.clickhouse.table.ClickHouseTableName;
import io.tenon.connect.clickhouse.table.SystemTables;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.config.ReplayOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.table.Table;
import java.math.BigInteger;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores log cursors, and the rows of the {@link ClickHouseReplayLog}, in {@code tenon_versions}.
 * That table is a ReplacingMergeTree, so merges keep each cursor's row with the highest revision.
 * Deletes need no markers in ClickHouse, because a delete stays in the target table as a row with a
 * version.
 */
public final class ClickHouseVersionStore implements VersionStore {
  private static final Logger LOG = LoggerFactory.getLogger(ClickHouseVersionStore.class);
  private static final String FIELDS = "id, revision, state, format_version";
  private static final String COLUMNS =
      "target String, id String, revision Int64, state String, format_version Int32";

  private final ClickHouseSinkOptions options;
  private final ClickHouseSession session;
  private final SystemTables system;
  private final ServerSettings settings;
  private final Function<Table, ClickHouseTableName> names;
  private final StateTable state;
  private final ClickHouseTableName name;
  private final OwnTable own;

  public ClickHouseVersionStore(
      ClickHouseSinkOptions options,
      ClickHouseSession session,
      SystemTables system,
      ServerSettings settings,
      Function<Table, ClickHouseTableName> names) {
    this.options = options;
    this.session = session;
    this.system = system;
    this.settings = settings;
    this.names = names;
    state = new StateTable(options, session, system);
    name = new ClickHouseTableName(options.connection().database(), TABLE);
    own =
        new OwnTable(
            name,
            options.connection().user(),
            neededBy(),
            this::definition,
            this::requireSafeToCreate);
  }

  public ClickHouseTableName name() {
    return name;
  }

  @Override
  public boolean exists() {
    return system.read(name) != null;
  }

  /**
   * Refuses to create a table that is not replicated beside tables that are. After a fail-over, the
   * sink would create the table again on the other server, with no cursors.
   */
  public void requireSafeToCreate() {
    if (state.wouldLackReplicas(false)) {
      throw new MisconfigurationException(
          "the server has replicated tables, so this one must be replicated too; set clusterName,"
              + " unless hostname always leads to the same server");
    }
  }

  /** The option that needs the table. */
  public String neededBy() {
    return options.sink().replay().enabled() ? ReplayOptions.ENABLED : SinkOptions.VERSION_FIELD;
  }

  /** Says what went wrong, and what an administrator can do. */
  public String advice(RuntimeException failure) {
    return own.advice(failure);
  }

  @Override
  public List<Entry> cursors(Table table) {
    return readAll(table.name());
  }

  /** Returns null if the user may insert into the table but not read it. */
  @Override
  public @Nullable BigInteger highestVersion(Table table, int column) {
    try {
      return VersionStore.wholeNumber(
          session.scalar(
              "SELECT toString(maxOrNull("
                  + ClickHouseSyntax.name(table.columns().get(column).name())
                  + ")) FROM "
                  + names.apply(table).sql()));
    } catch (MisconfigurationException e) {
      LOG.info("Cannot search {} for its highest version: {}", table.name(), e.getMessage());
      return null;
    }
  }

  /** The entry with the highest revision of each ID under this target. */
  List<Entry> readAll(String target) {
    return entriesOf(execute(selectFrom(target) + " ORDER BY revision DESC LIMIT 1 BY id"));
  }

  List<Entry> readAfter(String target, String id, int limit) {
    return entriesOf(
        execute(
            "%s AND id > %s ORDER BY id LIMIT 1 BY id LIMIT %s"
                .formatted(selectFrom(target), ClickHouseSyntax.literal(id), limit)));
  }

  List<Entry> read(String target, Collection<String> ids) {
    return entriesOf(
        own.select(
            session,
            FIELDS,
            ids,
            "target = " + ClickHouseSyntax.literal(target),
            settings.forState("")));
  }

  /** Runs statements that need the table. */
  void use(Runnable statements) {
    own.use(session, statements);
  }

  public void store(VersionUpdate.Cursors cursors) {
    String target = ClickHouseSyntax.literal(cursors.table().name());
    execute(
        cursors.entries().stream()
            .map(
                entry ->
                    String.join(
                        ", ",
                        target,
                        ClickHouseSyntax.literal(entry.id()),
                        Long.toString(entry.revision()),
                        ClickHouseSyntax.literal(entry.state()),
                        Integer.toString(FORMAT)))
            .collect(
                joining(
                    "), (",
                    "INSERT INTO "
                        + name.sql()
                        + " (target, id, revision, state, format_version) VALUES (",
                    ")")));
  }

  private String selectFrom(String target) {
    return "SELECT %s FROM %s WHERE target = %s"
        .formatted(FIELDS, name.sql(), ClickHouseSyntax.literal(target));
  }

  private List<Entry> entriesOf(List<List<String>> rows) {
    rows.forEach(row -> VersionStore.checkFormat(name.toString(), Integer.parseInt(row.get(3))));
    return rows.stream()
        .map(row -> new Entry(row.get(0), Long.parseLong(row.get(1)), row.get(2)))
        .toList();
  }

  private List<List<String>> execute(String sql) {
    return own.execute(session, sql, settings.forState(UUID.randomUUID().toString()));
  }

  private String definition() {
    return new ClickHouseDdl(options)
        .create(
            name,
            COLUMNS,
            "ReplacingMergeTree(revision)",
            List.of("target", "id"),
            "tenon-connect versions",
            state.createsReplicated());
  }
}
