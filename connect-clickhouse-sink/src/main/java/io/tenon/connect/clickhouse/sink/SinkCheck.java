package io.tenon.connect.clickhouse.sink;

import io.tenon.connect.clickhouse.connection.ConnectionOptions;
import io.tenon.connect.clickhouse.connection.Failures;
import io.tenon.connect.clickhouse.connection.Session;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.sink.SinkInput;
import io.tenon.connect.core.sink.SinkOptions;
import io.tenon.connect.core.sink.TableCheck;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.value.Names;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks a submitted configuration against its server, without changing anything there. */
public final class SinkCheck implements TableCheck.Inspector<RuntimeException> {
  private static final Logger LOG = LoggerFactory.getLogger(SinkCheck.class);

  private final ClickHouseSinkOptions options;
  private final Session session;
  private final ClickHouseStore store;
  private final ClusterCheck cluster;
  private boolean targetIsReplicated;

  private SinkCheck(ClickHouseSinkOptions options, Session session) {
    this.options = options;
    this.session = session;
    store = new ClickHouseStore(options, session);
    cluster = new ClusterCheck(options);
  }

  public static void run(
      ClickHouseSinkOptions options, SinkInput input, Consumer<OptionException> problems) {
    try (Session session = new Session(options.connection().impatient())) {
      SinkCheck check = new SinkCheck(options, session);
      check.checkLogin();
      TableCheck.run(options.sink(), input, check, problems);
      if (options.sink().keepsState()) {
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
      // Without a grant, a user cannot tell a table from none.
      requireGrant("INSERT", store.qualified(name));
    }
    return table;
  }

  @Override
  public Optional<String> obstacleToCreating(TableName name) {
    checkCreating(store.qualified(name));
    return Optional.empty();
  }

  @Override
  public void checkAccess(Table table) {
    Description description = store.descriptionOf(table);
    cluster.checkTable(description);
    BitSet columns = new BitSet();
    for (int i = 0; i < description.stored().columns().size(); i++) {
      StoredTable.Field field = description.stored().columns().get(i);
      boolean wanted = !field.computed() && options.sink().columns().alwaysWrites(field.name());
      if (wanted && description.types().get(i) == null && field.kind().isEmpty()) {
        throw new MisconfigurationException(Description.cannotWrite(description.stored(), field));
      }
      columns.set(i, wanted && description.types().get(i) != null);
    }
    try {
      if (!columns.isEmpty()) {
        store.sender().tryInsert(new InsertRequest(description, columns, new BitSet(), null));
      }
    } catch (OutageException e) {
      LOG.info(
          "{} takes no insert for now, and a task will wait for it: {}",
          table.name(),
          e.getMessage());
    } catch (MisconfigurationException e) {
      throw Failures.optionAtFault(e).equals(ConnectionOptions.HOSTNAME) ? e : onOption(e);
    }
    if (options.sink().autoEvolve()) {
      requireGrant("ALTER ADD COLUMN", description.stored().name());
    }
    if (options.sink().keepsIntents()) {
      checkEvidence(description.layout());
    }
  }

  /** Without these grants, any crash during an insert would stop the task. */
  private void checkEvidence(StorageLayout layout) {
    if (!layout.hidden().isEmpty()) {
      throw needsToSee(layout.hidden().get(0));
    }
    for (Storage storage : layout.storages()) {
      StoredTable table = storage.table();
      targetIsReplicated |= storage.shard() == 0 && table.engine().startsWith("Replicated");
      boolean searched = storage.direct() && table.keepsRowsAsSent();
      if ((searched || (table.isMergeTree() && !store.marks().canRead(storage)))
          && !isGranted("SELECT", table.name())) {
        throw needsToSee(table.name());
      }
    }
  }

  private static OptionException needsToSee(QualifiedName table) {
    return new OptionException(
        ConnectionOptions.USERNAME,
        "exactly_once has to find out whether an insert has reached "
            + table
            + ", so the user needs GRANT SELECT ON "
            + table.sql()
            + "; or set delivery.guarantee=at_least_once");
  }

  private void checkLogin() {
    if (session.execute("SELECT toString(getSetting('readonly'))").get(0).get(0).matches("[12]")) {
      throw new OptionException(ConnectionOptions.USERNAME, "the user is read-only");
    }
  }

  private void checkStateTable() {
    StateTable state = store.intents().table();
    QualifiedName name = state.name();
    boolean exists;
    try {
      exists = state.exists();
      cluster.checkStateTable(state, exists);
      if (!exists) {
        state.requireOneServer(targetIsReplicated);
      }
    } catch (MisconfigurationException e) {
      throw new OptionException(ClickHouseSinkOptions.STATE_TABLE, String.valueOf(e.getMessage()));
    }
    // A user with no grant on the table cannot see it, so it may be there all the same.
    if (!exists && !isGranted("CREATE TABLE", name)) {
      throw new OptionException(ConnectionOptions.USERNAME, state.cannotCreate());
    } else if (!isGranted("SELECT, INSERT", name)) {
      throw new OptionException(
          ConnectionOptions.USERNAME,
          "exactly_once needs " + state.grantSql() + "; or set delivery.guarantee=at_least_once");
    } else if (!exists) {
      checkCreating(name);
    }
  }

  private void checkVersionTable() {
    VersionTable versions = store.versionTable();
    try {
      requireGrant("SELECT, INSERT", versions.name());
      if (!versions.exists()) {
        versions.requireOneServer();
        checkCreating(versions.name());
      }
    } catch (OptionException | MisconfigurationException e) {
      throw new OptionException(SinkOptions.VERSION_FIELD, versions.advice(e));
    }
  }

  private void checkCreating(QualifiedName name) {
    if (session
        .query("SELECT name FROM system.databases WHERE name = ?", name.database())
        .isEmpty()) {
      throw new OptionException(
          ConnectionOptions.DATABASE,
          "there is no database " + Names.quote(name.database()) + " to create " + name + " in");
    }
    requireGrant("CREATE TABLE", name);
  }

  private void requireGrant(String privileges, QualifiedName table) {
    if (!isGranted(privileges, table)) {
      throw new OptionException(
          ConnectionOptions.USERNAME, "the user needs GRANT " + privileges + " ON " + table.sql());
    }
  }

  private boolean isGranted(String privileges, QualifiedName table) {
    try {
      return session
          .execute("CHECK GRANT " + privileges + " ON " + table.sql())
          .get(0)
          .get(0)
          .equals("1");
    } catch (MisconfigurationException e) {
      if (!Failures.isSyntax(e)) {
        throw e;
      }
      LOG.debug("The server is too old to check a grant", e);
      return true;
    }
  }

  private static OptionException onOption(ConnectException failure) {
    return new OptionException(
        Failures.optionAtFault(failure), String.valueOf(failure.getMessage()));
  }
}
