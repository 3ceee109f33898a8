package io.tenon.connect.clickhouse.sink;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.connection.Session;
import io.tenon.connect.clickhouse.connection.Sql;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.SinkOptions;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.VersionStore;
import io.tenon.connect.core.table.VersionUpdate;
import java.math.BigInteger;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The cursors of a source's log, in {@code tenon_versions}. Merges leave each cursor's row of the
 * highest revision. Deletes need no markers here, because their rows stay in the table.
 */
final class VersionTable implements VersionStore {
  private static final Logger LOG = LoggerFactory.getLogger(VersionTable.class);
  private static final String COLUMNS =
      "target String, id String, revision Int64, state String, format_version Int32";

  private final ClickHouseSinkOptions options;
  private final Session session;
  private final SystemTables system;
  private final ServerSettings settings;
  private final Function<Table, QualifiedName> names;
  private final StateTable state;
  private final QualifiedName name;
  private boolean prepared;

  VersionTable(
      ClickHouseSinkOptions options,
      Session session,
      SystemTables system,
      ServerSettings settings,
      Function<Table, QualifiedName> names) {
    this.options = options;
    this.session = session;
    this.system = system;
    this.settings = settings;
    this.names = names;
    state = new StateTable(options, session, system);
    name = new QualifiedName(options.connection().database(), TABLE);
  }

  QualifiedName name() {
    return name;
  }

  boolean exists() {
    return system.read(name) != null;
  }

  /** After a fail-over, a table that is not replicated would be made anew, with no cursors. */
  void requireOneServer() {
    if (state.wouldLackReplicas(false)) {
      throw new MisconfigurationException(
          "the server has replicated tables, so this one must be replicated too; set clusterName,"
              + " unless hostname always leads to the same server");
    }
  }

  /** Says what went wrong, and what an administrator can do. */
  String advice(RuntimeException failure) {
    return SinkOptions.VERSION_FIELD
        + " needs the table "
        + name
        + ": "
        + failure.getMessage()
        + ". Have an administrator run: "
        + definition()
        + "; GRANT SELECT, INSERT ON "
        + name.sql()
        + " TO "
        + Sql.name(options.connection().user());
  }

  @Override
  public List<Entry> cursors(Table table) {
    List<List<String>> rows =
        execute(
            "SELECT id, revision, state, format_version FROM "
                + name.sql()
                + " WHERE target = "
                + Sql.literal(table.name())
                + " ORDER BY revision DESC LIMIT 1 BY id");
    rows.forEach(row -> VersionStore.checkFormat(name.toString(), Integer.parseInt(row.get(3))));
    return rows.stream()
        .map(row -> new Entry(row.get(0), Long.parseLong(row.get(1)), row.get(2)))
        .toList();
  }

  /** A user who may only insert into the table gets none. */
  @Override
  public @Nullable BigInteger highestVersion(Table table, int column) {
    try {
      List<List<String>> rows =
          session.execute(
              "SELECT toString(maxOrNull("
                  + Sql.name(table.columns().get(column).name())
                  + ")) FROM "
                  + names.apply(table).sql());
      return VersionStore.wholeNumber(rows.get(0).get(0));
    } catch (MisconfigurationException e) {
      LOG.info("Cannot search {} for its highest version: {}", table.name(), e.getMessage());
      return null;
    }
  }

  void store(VersionUpdate.Cursors cursors) {
    String target = Sql.literal(cursors.table().name());
    execute(
        cursors.entries().stream()
            .map(
                entry ->
                    String.join(
                        ", ",
                        target,
                        Sql.literal(entry.id()),
                        Long.toString(entry.revision()),
                        Sql.literal(entry.state()),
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
        requireOneServer();
        session.execute(definition());
      }
      prepared = true;
      return session.execute(sql, settings.forIntents(UUID.randomUUID().toString()), null);
    } catch (MisconfigurationException e) {
      throw new MisconfigurationException(advice(e), e);
    }
  }

  private String definition() {
    return new TableDefinitions(options)
        .create(
            name,
            COLUMNS,
            "ReplacingMergeTree(revision)",
            List.of("target", "id"),
            "tenon-connect versions",
            state.isMadeReplicated());
  }
}
