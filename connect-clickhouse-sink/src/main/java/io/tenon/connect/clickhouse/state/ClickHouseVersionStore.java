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
import io.tenon.connect.core.version.ReplayLog;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores log cursors, and the log of replayed dead letters, in {@code tenon_versions}. That table
 * is a ReplacingMergeTree, so merges keep each cursor's row with the highest revision. Deletes need
 * no markers in ClickHouse, because a delete stays in the target table as a row with a version.
 */
public final class ClickHouseVersionStore implements VersionStore, ReplayLog.AfterRows {
  private static final Logger LOG = LoggerFactory.getLogger(ClickHouseVersionStore.class);
  private static final int IDS_IN_A_LIST = 200;

  /** Sets a table's replayed dead letters apart from its cursors, which are all read together. */
  private static final String REPLAYED = "replayed ";

  private static final String COLUMNS =
      "target String, id String, revision Int64, state String, format_version Int32";

  private final ClickHouseSinkOptions options;
  private final ClickHouseSession session;
  private final SystemTables system;
  private final ServerSettings settings;
  private final Function<Table, ClickHouseTableName> names;
  private final StateTable state;
  private final ClickHouseTableName name;
  private boolean prepared;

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
    return neededBy()
        + " needs the table "
        + name
        + ": "
        + failure.getMessage()
        + ". Have an administrator run: "
        + definition()
        + "; GRANT SELECT, INSERT ON "
        + name.sql()
        + " TO "
        + ClickHouseSyntax.name(options.connection().user());
  }

  @Override
  public List<Entry> cursors(Table table) {
    List<List<String>> rows =
        execute(
            "SELECT id, revision, state, format_version FROM "
                + name.sql()
                + " WHERE target = "
                + ClickHouseSyntax.literal(table.name())
                + " ORDER BY revision DESC LIMIT 1 BY id");
    rows.forEach(row -> VersionStore.checkFormat(name.toString(), Integer.parseInt(row.get(3))));
    return rows.stream()
        .map(row -> new Entry(row.get(0), Long.parseLong(row.get(1)), row.get(2)))
        .toList();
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

  @Override
  public Set<String> replayed(Table table, Collection<String> ids) {
    Set<String> found = new HashSet<>();
    List<String> all = List.copyOf(ids);
    for (int first = 0; first < all.size(); first += IDS_IN_A_LIST) {
      execute(
              all.subList(first, Math.min(all.size(), first + IDS_IN_A_LIST)).stream()
                  .map(ClickHouseSyntax::literal)
                  .collect(
                      joining(
                          ", ",
                          "SELECT id, format_version FROM "
                              + name.sql()
                              + " WHERE target = "
                              + ClickHouseSyntax.literal(REPLAYED + table.name())
                              + " AND id IN (",
                          ")")))
          .forEach(
              row -> {
                VersionStore.checkFormat(name.toString(), Integer.parseInt(row.get(1)));
                found.add(row.get(0));
              });
    }
    return found;
  }

  @Override
  public void add(List<Replayed> entries) {
    Map<String, List<Entry>> byTable = new HashMap<>();
    for (Replayed each : entries) {
      byTable
          .computeIfAbsent(each.table().name(), first -> new ArrayList<>())
          .add(new Entry(each.id(), 1, each.position()));
    }
    byTable.forEach((table, ofTable) -> store(REPLAYED + table, ofTable));
  }

  public void store(VersionUpdate.Cursors cursors) {
    store(cursors.table().name(), cursors.entries());
  }

  private void store(String scope, List<Entry> entries) {
    String target = ClickHouseSyntax.literal(scope);
    execute(
        entries.stream()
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

  private List<List<String>> execute(String sql) {
    try {
      if (!prepared && !exists()) {
        requireSafeToCreate();
        session.execute(definition());
      }
      prepared = true;
      return session.execute(sql, settings.forState(UUID.randomUUID().toString()), null);
    } catch (MisconfigurationException e) {
      throw new MisconfigurationException(advice(e), e);
    }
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
