package io.tenon.connect.clickhouse.sink;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.insert.InsertRequest;
import io.tenon.connect.clickhouse.insert.InsertSender;
import io.tenon.connect.clickhouse.insert.RetryTokens;
import io.tenon.connect.clickhouse.insert.TruncateStatement;
import io.tenon.connect.clickhouse.recovery.BlockWatermarkReader;
import io.tenon.connect.clickhouse.recovery.FencedInsertFactory;
import io.tenon.connect.clickhouse.state.ClickHouseKeyChanges;
import io.tenon.connect.clickhouse.state.ClickHousePartitionStore;
import io.tenon.connect.clickhouse.state.ClickHouseReplayLog;
import io.tenon.connect.clickhouse.state.ClickHouseVersionStore;
import io.tenon.connect.clickhouse.state.InsertMetadata;
import io.tenon.connect.clickhouse.state.IntentTable;
import io.tenon.connect.clickhouse.table.ClickHouseDdl;
import io.tenon.connect.clickhouse.table.ClickHouseDefinitions;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.clickhouse.table.ClickHouseTableName;
import io.tenon.connect.clickhouse.table.ReplacingMergeTree;
import io.tenon.connect.clickhouse.table.Sharding;
import io.tenon.connect.clickhouse.table.StorageLayout;
import io.tenon.connect.clickhouse.table.SystemTables;
import io.tenon.connect.clickhouse.table.TableMetadata;
import io.tenon.connect.clickhouse.types.ServerTypes;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.progress.Activity;
import io.tenon.connect.core.progress.WaitReason;
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.FencedInsert;
import io.tenon.connect.core.store.Insert;
import io.tenon.connect.core.store.InsertIntent;
import io.tenon.connect.core.store.KeyChangeStore;
import io.tenon.connect.core.store.PartitionStore;
import io.tenon.connect.core.store.StoredRows;
import io.tenon.connect.core.store.StreamInsert;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.DescribedTables;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.version.ReplayLog;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * ClickHouse as the write pipeline's {@link AppendStore}. It describes, creates and alters tables,
 * and delegates the steps of {@code exactly_once} to {@link IntentTable} and {@link
 * FencedInsertFactory}.
 */
public final class ClickHouseStore implements AppendStore, ReplayLog.Keeper {
  private final ClickHouseSinkOptions options;
  private final ClickHouseSession session;
  private final SystemTables system;
  private final ServerSettings settings;
  private final IntentTable intents;
  private final ClickHousePartitionStore partitions;
  private final ClickHouseVersionStore versions;
  private final ClickHouseReplayLog replays;
  private final ClickHouseKeyChanges keyChanges;
  private final ClickHouseStoredRows storedRows;
  private final BlockWatermarkReader watermarks;
  private final InsertSender sender;
  private final RetryTokens retryTokens;
  private final FencedInsertFactory fencedInserts;
  private final ClickHouseDdl ddl;
  private final DescribedTables<ClickHouseTable> described = new DescribedTables<>();

  /** The Distributed tables for which this task has checked that no other server keeps intents. */
  private final Set<String> checkedForOtherCopies = new HashSet<>();

  private @Nullable ServerTypes serverTypes;

  /** The store connects when it is first used. */
  public ClickHouseStore(ClickHouseSinkOptions options, Clock clock) {
    this(options, new ClickHouseSession(options.connection()), clock);
  }

  ClickHouseStore(ClickHouseSinkOptions options, ClickHouseSession session, Clock clock) {
    this.options = options;
    this.session = session;
    system = new SystemTables(session);
    settings =
        new ServerSettings(
            session, options.connection().settings(), options.appends().keepsIntents());
    intents = new IntentTable(options, session, system, settings);
    partitions = new ClickHousePartitionStore(options);
    versions =
        new ClickHouseVersionStore(
            options, session, system, settings, table -> descriptionOf(table).stored().name());
    replays = new ClickHouseReplayLog(session, settings, versions, intents);
    keyChanges = new ClickHouseKeyChanges(options, session, settings);
    storedRows = new ClickHouseStoredRows(session, settings, keyChanges, this);
    watermarks = new BlockWatermarkReader(session, settings, intents.table());
    sender = new InsertSender(session, settings, clock);
    retryTokens = new RetryTokens(session, clock);
    fencedInserts =
        new FencedInsertFactory(
            new FencedInsertFactory.Services(
                options, session, settings, intents, replays, watermarks, sender, clock));
    ddl = new ClickHouseDdl(options);
  }

  @Override
  public @Nullable Table describe(TableName name) {
    Activity.noteTable(name.toString());
    TableMetadata stored = system.find(qualified(name));
    if (stored == null) {
      return null;
    }
    ClickHouseTable description =
        ClickHouseTable.of(
            stored,
            options,
            serverTypes(),
            StorageLayout.read(stored, session, options.appends().keepsIntents()));
    described.put(description.table(), description);
    return description.table();
  }

  @Override
  public void checkUnchanged(Table table) {
    Activity.noteTable(table.name());
    sender.checkUnchanged(descriptionOf(table));
  }

  @Override
  public void requireUpserts(Table table) {
    ReplacingMergeTree.of(descriptionOf(table).stored(), options);
  }

  @Override
  public void create(
      TableName name, List<NewColumn> columns, List<String> key, boolean forUpserts) {
    session.execute(ddl.create(qualified(name), columns, key, forUpserts, serverTypes()));
  }

  @Override
  public void addColumns(Table table, List<NewColumn> columns) {
    checkUnchanged(table);
    TableMetadata stored = descriptionOf(table).stored();
    String names =
        columns.stream().map(column -> Names.quote(column.name())).collect(joining(", "));
    if (stored.engine().matches("Buffer|Distributed|MaterializedView")) {
      throw new MisconfigurationException(
          table.name()
              + " is a "
              + stored.engine()
              + ", which passes its rows on; add "
              + names
              + " to the table behind it, and then to it");
    }
    session.execute(ddl.addColumns(stored.name(), columns, serverTypes()));
    if (system.version(stored.name()).equals(table.version())) {
      throw new MisconfigurationException(
          table.name()
              + " takes no column "
              + names
              + ", because it has columns whose names start with that and a dot; flatten the"
              + " field");
    }
  }

  @Override
  public ClickHouseDefinitions definitions(Table table) {
    return new ClickHouseDefinitions(descriptionOf(table).stored(), options);
  }

  @Override
  public void alter(Table table, ColumnChange change) {
    new ColumnAlterer(session, descriptionOf(table), definitions(table)).alter(change);
  }

  @Override
  public boolean hasRows(Table table) {
    return !session
        .execute("SELECT 1 FROM " + descriptionOf(table).stored().name().sql() + " LIMIT 1")
        .isEmpty();
  }

  @Override
  public boolean hasNull(Table table, int column) {
    String query =
        "SELECT 1 FROM %s WHERE isNull(%s) LIMIT 1"
            .formatted(
                descriptionOf(table).stored().name().sql(), ReadBackQueries.name(table, column));
    return !session.execute(query).isEmpty();
  }

  @Override
  public boolean holds(Table table, List<Integer> key, @Nullable Object[] row, int column) {
    return storedRows.holds(table, row, column);
  }

  @Override
  public void append(Insert insert, String token) {
    // The body's typed header would not reveal a new column, default or engine.
    checkUnchanged(insert.table());
    ClickHouseTable table = descriptionOf(insert.table());
    String fence = replays.fenceOf(insert.table().name());
    String queryId = fence == null ? null : replays.queryIdOf(insert.table().name());
    InsertRequest request = new InsertRequest(table, insert.columns(), insert.partial(), fence);
    String current = retryTokens.tokenFor(table, token);
    try {
      sender.send(InsertSender.Statement.of(request, insert.rows(), current).under(queryId));
    } catch (OutageException e) {
      retryTokens.failed(e);
      throw e;
    }
  }

  @Override
  public void truncate(Table table, Object version) {
    checkUnchanged(table);
    session.execute(
        TruncateStatement.of(descriptionOf(table), version), settings.forTruncate(), null);
  }

  @Override
  public VersionStore versions() {
    return versions;
  }

  @Override
  public KeyChangeStore keyChanges() {
    return keyChanges;
  }

  @Override
  public StoredRows storedRows() {
    return storedRows;
  }

  @Override
  public ReplayLog.AfterRows replays() {
    return replays;
  }

  @Override
  public void checkNotTaken(String table) {
    replays.checkNotTaken(table);
  }

  @Override
  public void storeCursors(VersionUpdate.Cursors cursors) {
    versions.store(cursors);
  }

  @Override
  public boolean sharesInserts(Table table) {
    return descriptionOf(table).layout().sharesInserts();
  }

  @Override
  public List<InsertIntent> newestIntents(Set<TopicPartition> partitions) {
    return intents.newest(partitions);
  }

  @Override
  public List<FencedInsert> prepare(List<StreamInsert> inserts) {
    for (StreamInsert rows : inserts) {
      String name = rows.insert().table().name();
      Sharding sharding = descriptionOf(rows.insert().table()).layout().sharding();
      if (sharding != null && !checkedForOtherCopies.contains(name)) {
        intents.table().requireOnlyCopy(sharding.cluster(), name);
        checkedForOtherCopies.add(name);
      }
    }
    return fencedInserts.first(inserts, rows -> descriptionOf(rows.insert().table()));
  }

  @Override
  public FencedInsert prepareTakeover(Table table, List<InsertIntent> open) {
    return fencedInserts.takeover(descriptionOf(table), open);
  }

  @Override
  public FencedInsert prepareCompletion(StreamInsert rows, List<InsertIntent> takenOver) {
    return fencedInserts.completion(descriptionOf(rows.insert().table()), rows, takenOver);
  }

  @Override
  public String insertOf(InsertIntent open) {
    return InsertMetadata.attemptTokenOf(open);
  }

  @Override
  public boolean isUnsent(InsertIntent open) {
    return fencedInserts.isUnsent(open);
  }

  @Override
  public Optional<String> withdrawalOf(InsertIntent open) {
    return fencedInserts.withdrawalOf(open);
  }

  @Override
  public void claim(List<InsertIntent.Claim> claims) {
    intents.claim(claims);
  }

  @Override
  public void finish(List<InsertIntent> done) {
    intents.store(done);
  }

  /** Forgets what was written from these partitions, or from all partitions if the set is empty. */
  public void resetIntents(Set<TopicPartition> partitions) {
    if (options.appends().keepsIntents()) {
      intents.reset(partitions);
    }
  }

  @Override
  public PartitionStore partitions() {
    return partitions;
  }

  @Override
  public WaitReason explainWait(Thread waiter, @Nullable String table) {
    return new ClickHouseStallProbe(options.connection()).explainWait(waiter, table);
  }

  @Override
  public void abort() {
    session.abort();
  }

  @Override
  public void close() {
    try (partitions;
        keyChanges) {
      session.close();
    }
  }

  private ServerTypes serverTypes() {
    if (serverTypes == null) {
      serverTypes = ServerTypes.read(session);
    }
    return serverTypes;
  }

  ClickHouseVersionStore versionTable() {
    return versions;
  }

  IntentTable intents() {
    return intents;
  }

  ClickHouseTableName qualified(TableName name) {
    return ClickHouseTableName.of(name, options.connection().database());
  }

  ClickHouseTable descriptionOf(Table table) {
    return described.get(table);
  }

  BlockWatermarkReader watermarks() {
    return watermarks;
  }

  InsertSender sender() {
    return sender;
  }
}
