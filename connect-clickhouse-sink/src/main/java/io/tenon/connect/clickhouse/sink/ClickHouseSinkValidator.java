package io.tenon.connect.clickhouse.sink;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.connection.ClickHouseConnectionOptions;
import io.tenon.connect.clickhouse.connection.ClickHouseErrorClassifier;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.insert.InsertRequest;
import io.tenon.connect.clickhouse.state.ClickHouseVersionStore;
import io.tenon.connect.clickhouse.state.StateTable;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.clickhouse.table.ClickHouseTableName;
import io.tenon.connect.clickhouse.table.StorageLayout;
import io.tenon.connect.clickhouse.table.StorageTable;
import io.tenon.connect.clickhouse.table.TableMetadata;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.sink.config.InputSettings;
import io.tenon.connect.core.sink.config.TableRouter;
import io.tenon.connect.core.sink.validation.TableCheck;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.time.Clock;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks a submitted configuration against its server, without changing anything there. */
public final class ClickHouseSinkValidator implements TableCheck.Inspector<RuntimeException> {
  private static final Logger LOG = LoggerFactory.getLogger(ClickHouseSinkValidator.class);
  private static final String TO_ADD_COLUMNS = "ALTER ADD COLUMN";

  /** The column that is dropped is the marker of {@link ColumnAlterer}. */
  private static final String TO_EVOLVE =
      TO_ADD_COLUMNS + ", ALTER MODIFY COLUMN, ALTER RENAME COLUMN, ALTER DROP COLUMN";

  private static final int MAX_CHECKED_TABLES = 100;

  private final ClickHouseSinkOptions options;
  private final ClickHouseSession session;
  private final ClickHouseStore store;
  private final ClusterCheck cluster;
  private boolean targetIsReplicated;

  private ClickHouseSinkValidator(ClickHouseSinkOptions options, ClickHouseSession session) {
    this.options = options;
    this.session = session;
    store = new ClickHouseStore(options, session, Clock.SYSTEM);
    cluster = new ClusterCheck(options);
  }

  public static void run(
      ClickHouseSinkOptions options, InputSettings input, Consumer<OptionException> problems) {
    try (ClickHouseSession session =
        new ClickHouseSession(options.connection().withShortTimeouts())) {
      ClickHouseSinkValidator check = new ClickHouseSinkValidator(options, session);
      check.checkLogin();
      TableCheck.run(options.sink(), input, check, problems);
      if (options.sink().autoEvolve() && !input.namesAllTables(input.topics())) {
        check.checkEvolvingUnknownTables();
      }
      if (options.appends().keepsState()) {
        check.checkStateTable();
      }
      if (options.sink().storesVersions()) {
        check.checkVersionTable();
      }
    } catch (OutageException | MisconfigurationException e) {
      problems.accept(onOption(e));
    }
  }

  @Override
  public @Nullable Table describe(TableName name) {
    Table table = store.describe(name);
    if (table == null) {
      // A table on which the user has no grant looks as if it did not exist.
      requireGrant("INSERT", store.qualified(name));
    }
    return table;
  }

  @Override
  public Optional<String> obstacleToCreating(TableName name) {
    checkCreating(store.qualified(name));
    if (options.sink().autoEvolve()) {
      requireGrant(TO_EVOLVE, store.qualified(name));
    }
    return Optional.empty();
  }

  @Override
  public void checkAccess(Table table) {
    ClickHouseTable description = store.descriptionOf(table);
    cluster.checkTable(description);
    BitSet columns = new BitSet();
    for (int i = 0; i < description.stored().columns().size(); i++) {
      TableMetadata.Field field = description.stored().columns().get(i);
      boolean wanted = !field.computed() && options.sink().columns().alwaysWrites(field.name());
      if (wanted && description.types().get(i) == null && field.kind().isEmpty()) {
        throw new MisconfigurationException(
            ClickHouseTable.cannotWrite(description.stored(), field));
      }
      columns.set(i, wanted && description.types().get(i) != null);
    }
    try {
      if (!columns.isEmpty()) {
        store.sender().sendEmptyInsert(new InsertRequest(description, columns, new BitSet(), null));
      }
    } catch (OutageException e) {
      LOG.info(
          "{} takes no insert for now, and a task will wait for it: {}",
          table.name(),
          e.getMessage());
    } catch (MisconfigurationException e) {
      throw ClickHouseErrorClassifier.optionAtFault(e).equals(ClickHouseConnectionOptions.HOSTNAME)
          ? e
          : onOption(e);
    }
    if (options.sink().autoEvolve()) {
      requireGrant(
          description.stored().isMergeTree() ? TO_EVOLVE : TO_ADD_COLUMNS,
          description.stored().name());
    }
    if (options.appends().keepsIntents()) {
      checkEvidence(description.layout());
    }
  }

  /**
   * Checks the grants for resolving an insert in doubt. Without them, any crash during an insert
   * would stop the task.
   */
  private void checkEvidence(StorageLayout layout) {
    if (!layout.hidden().isEmpty()) {
      throw needsSelect(layout.hidden().get(0));
    }
    for (StorageTable storage : layout.storages()) {
      TableMetadata table = storage.table();
      targetIsReplicated |= storage.shard() == 0 && table.engine().startsWith("Replicated");
      boolean searched = storage.direct() && table.keepsRowsAsSent();
      if ((searched || (table.isMergeTree() && !store.watermarks().canRead(storage)))
          && !isGranted("SELECT", table.name())) {
        throw needsSelect(table.name());
      }
    }
  }

  private static OptionException needsSelect(ClickHouseTableName table) {
    return new OptionException(
        ClickHouseConnectionOptions.USERNAME,
        "exactly_once has to find out whether an insert has reached "
            + table
            + ", so the user needs GRANT SELECT ON "
            + table.sql()
            + "; or set delivery.guarantee=at_least_once");
  }

  /**
   * Only the records can tell a pattern's tables, and grants may be given table by table. So a user
   * is refused only if it could alter neither a new table of their database nor an existing one.
   */
  private void checkEvolvingUnknownTables() {
    TableRouter router = options.sink().router();
    ClickHouseTableName sample = store.qualified(router.tableOf("a.b.c"));
    if (!sample.database().equals(store.qualified(router.tableOf("x.y.z")).database())
        || isGranted(TO_EVOLVE, sample)) {
      return;
    }
    List<List<String>> tables =
        session.query("SELECT name FROM system.tables WHERE database = ?", sample.database());
    if (tables.size() <= MAX_CHECKED_TABLES
        && tables.stream()
            .map(row -> new ClickHouseTableName(sample.database(), row.get(0)))
            .noneMatch(table -> isGranted(TO_EVOLVE, table))) {
      throw new OptionException(
          ClickHouseConnectionOptions.USERNAME,
          ("the user needs GRANT " + TO_EVOLVE + " ON ")
              + (ClickHouseSyntax.name(sample.database()) + ".*"));
    }
  }

  private void checkLogin() {
    if (session.scalar("SELECT toString(getSetting('readonly'))").matches("[12]")) {
      throw new OptionException(ClickHouseConnectionOptions.USERNAME, "the user is read-only");
    }
  }

  private void checkStateTable() {
    StateTable state = store.intents().table();
    ClickHouseTableName name = state.name();
    boolean exists;
    try {
      exists = state.exists();
      cluster.checkStateTable(state, exists);
      if (!exists) {
        state.requireSafeToCreate(targetIsReplicated);
      }
    } catch (MisconfigurationException e) {
      throw new OptionException(ClickHouseSinkOptions.STATE_TABLE, String.valueOf(e.getMessage()));
    }
    // A user with no grant on the table cannot see it, so it may exist after all.
    if (!exists && !isGranted("CREATE TABLE", name)) {
      throw new OptionException(ClickHouseConnectionOptions.USERNAME, state.cannotCreateMessage());
    } else if (!isGranted("SELECT, INSERT", name)) {
      throw new OptionException(
          ClickHouseConnectionOptions.USERNAME,
          "exactly_once needs " + state.grantSql() + "; or set delivery.guarantee=at_least_once");
    } else if (!exists) {
      checkCreating(name);
    }
  }

  private void checkVersionTable() {
    ClickHouseVersionStore versions = store.versionTable();
    try {
      requireGrant("SELECT, INSERT", versions.name());
      if (!versions.exists()) {
        versions.requireSafeToCreate();
        checkCreating(versions.name());
      }
    } catch (OptionException | MisconfigurationException e) {
      throw new OptionException(versions.neededBy(), versions.advice(e));
    }
  }

  private void checkCreating(ClickHouseTableName name) {
    if (session
        .query("SELECT name FROM system.databases WHERE name = ?", name.database())
        .isEmpty()) {
      throw new OptionException(
          ClickHouseConnectionOptions.DATABASE,
          "there is no database " + Names.quote(name.database()) + " to create " + name + " in");
    }
    requireGrant("CREATE TABLE", name);
  }

  private void requireGrant(String privileges, ClickHouseTableName table) {
    if (!isGranted(privileges, table)) {
      throw new OptionException(
          ClickHouseConnectionOptions.USERNAME,
          "the user needs GRANT " + privileges + " ON " + table.sql());
    }
  }

  private boolean isGranted(String privileges, ClickHouseTableName table) {
    try {
      return session.scalar("CHECK GRANT " + privileges + " ON " + table.sql()).equals("1");
    } catch (MisconfigurationException e) {
      if (!ClickHouseErrorClassifier.isSyntaxError(e)) {
        throw e;
      }
      LOG.debug("The server is too old to check a grant", e);
      return true;
    }
  }

  private static OptionException onOption(ConnectException failure) {
    return new OptionException(
        ClickHouseErrorClassifier.optionAtFault(failure), String.valueOf(failure.getMessage()));
  }
}
