package io.tenon.connect.jdbc.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.progress.Activity;
import io.tenon.connect.core.progress.StallProbe;
import io.tenon.connect.core.progress.WaitReason;
import io.tenon.connect.core.store.CommitInDoubtException;
import io.tenon.connect.core.store.DeleteMarkerStore;
import io.tenon.connect.core.store.KeyChangeStore;
import io.tenon.connect.core.store.PartitionStore;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.StoredOffset;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.ForeignKeyCatalog;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.version.ReplayLog;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Runs a dialect's statements in transactions, and classifies their failures. */
public final class JdbcTableStore implements TableStore, ReplayLog.Keeper {
  private final ConnectionPool pool;
  private final SinkStatements statements;
  private final ErrorClassifier classifier;

  private final JdbcPartitionStore offsets;
  private final JdbcVersionStore versions;
  private final JdbcKeyChanges keyChanges;
  private final JdbcReplayLog replays;
  private final ForeignKeyCatalog foreignKeys;
  private final StallProbe probe;
  private final String offsetsTable;
  private final boolean foldsNames;
  private final boolean trimsErrors;

  public JdbcTableStore(String name, JdbcSinkOptions options, Dialect dialect, Clock clock) {
    // The task's thread opens a second connection, for offsets and for the deletes of changed keys.
    pool = new ConnectionPool(name, options.connection(), dialect, 2);
    statements = options.newStatements(dialect, clock);
    classifier = dialect.errorClassifier();
    OffsetTable offsetRows = new OffsetTable(options.connector(), options.offsetsTable(), dialect);
    offsets = new JdbcPartitionStore(offsetRows, pool);
    versions = new JdbcVersionStore(pool, options, dialect, this, clock);
    keyChanges = new JdbcKeyChanges(pool, statements, options, dialect, clock);
    replays =
        new JdbcReplayLog(
            pool,
            offsetRows,
            versions,
            statements,
            (connection, replay) ->
                write(
                    connection,
                    replay.batches(),
                    List.of(),
                    replay.versions(),
                    tablesOf(replay.batches()),
                    new AtomicReference<>()),
            clock);
    foreignKeys =
        new JdbcForeignKeyCatalog(pool, statements, dialect, options.connection().temporals());
    probe = new JdbcStallProbe(pool, options.connection(), dialect);
    offsetsTable = options.offsetsTable();
    foldsNames = options.foldsNames();
    trimsErrors = options.trimsErrors();
  }

  /**
   * Alters the stored offsets of a stopped connector. A null offset resets its partition, and an
   * empty map resets all partitions.
   */
  public static void alterOffsets(
      JdbcSinkOptions options, Dialect dialect, Map<TopicPartition, @Nullable Long> altered) {
    try (Connection connection = options.connection().connectOnce(dialect)) {
      JdbcPartitionStore.alter(
          new OffsetTable(options.connector(), options.offsetsTable(), dialect),
          connection,
          altered);
    } catch (SQLException e) {
      throw dialect.errorClassifier().translate(e);
    }
  }

  @Override
  public @Nullable Table describe(TableName name) {
    Activity.noteTable(name.toString());
    return pool.call(
            connection ->
                Optional.ofNullable(statements.describe(connection, foldCase(connection, name))))
        .orElse(null);
  }

  @Override
  public boolean hasSchemaOf(TableName name) {
    return pool.call(connection -> Schemas.contain(connection, name));
  }

  @Override
  public List<StoredOffset> offsets(Collection<TopicPartition> partitions) {
    return pool.call(connection -> offsets.offsets(connection, partitions));
  }

  @Override
  public void checkUnchanged(Table table) {
    pool.call(connection -> checkUnchanged(connection, List.of(table)));
  }

  @Override
  public void create(
      TableName name, List<NewColumn> columns, List<String> key, boolean forUpserts) {
    pool.call(
        connection -> {
          connection.setAutoCommit(false);
          statements.create(
              connection,
              foldCase(connection, name),
              foldCase(connection, columns),
              key.stream().map(caseFolding(connection)).toList());
          return commit(connection);
        });
  }

  @Override
  public void addColumns(Table table, List<NewColumn> columns) {
    pool.call(
        connection -> {
          checkUnchanged(connection, List.of(table));
          connection.setAutoCommit(false);
          statements.addColumns(connection, table, foldCase(connection, columns));
          return commit(connection);
        });
  }

  @Override
  public boolean addColumnsIfEmpty(Table table, List<NewColumn> columns) {
    return pool.call(
        connection -> {
          connection.setAutoCommit(false);
          boolean checked =
              statements.addColumnsIfEmpty(connection, table, foldCase(connection, columns));
          connection.commit();
          return checked;
        });
  }

  @Override
  public ColumnDefinitions definitions(Table table) {
    return statements.definitions(table);
  }

  @Override
  public void alter(Table table, ColumnChange change) {
    pool.call(
        connection -> {
          ColumnChange folded =
              change instanceof ColumnChange.Rename rename
                  ? new ColumnChange.Rename(
                      rename.column(), caseFolding(connection).apply(rename.to()))
                  : change;
          String statement = requireNonNull(definitions(table).statement(folded));
          connection.setAutoCommit(false);
          try {
            statements.alterIfUnchanged(connection, table, statement);
          } catch (SQLException e) {
            classifier.rethrowIfOutage(e);
            throw new MisconfigurationException(
                "cannot run " + statement + ": " + classifier.explain(e), e);
          }
          return commit(connection);
        });
  }

  @Override
  public boolean hasRows(Table table) {
    return pool.call(connection -> Queries.hasRow(connection, "SELECT 1 FROM " + table.name()));
  }

  @Override
  public boolean hasNull(Table table, int column) {
    return versions.rows().hasNull(table, column);
  }

  @Override
  public boolean holds(Table table, List<Integer> key, @Nullable Object[] row, int column) {
    return versions.rows().holds(table, key, row, column);
  }

  @Override
  public ForeignKeyCatalog foreignKeys() {
    return foreignKeys;
  }

  @Override
  public DeleteMarkerStore versions() {
    return versions;
  }

  @Override
  public void write(
      List<StatementBatch> batches, List<StoredOffset.Move> moves, VersionUpdate update) {
    Map<String, Table> tables = tablesOf(batches);
    AtomicReference<SinkStatements.@Nullable CommitCheck> committing = new AtomicReference<>();
    Activity.noteNoTable();
    try {
      pool.call(connection -> write(connection, batches, moves, update, tables, committing));
    } catch (OutageException e) {
      SinkStatements.CommitCheck commitCheck = committing.get();
      // If the transaction moved offsets, the stored offsets show whether it committed, so no
      // commit check is needed.
      throw commitCheck == null || !moves.isEmpty()
          ? e
          : new CommitInDoubtException(e, () -> pool.call(commitCheck::outcome));
    }
  }

  @Override
  public KeyChangeStore keyChanges() {
    return keyChanges;
  }

  @Override
  public ReplayLog.WithRows replays() {
    return replays;
  }

  @Override
  public PartitionStore partitions() {
    return offsets;
  }

  @Override
  public WaitReason explainWait(Thread waiter, @Nullable String table) {
    return probe.explainWait(waiter, table);
  }

  @Override
  public void abort() {
    pool.abort();
  }

  @Override
  public void close() {
    pool.close();
  }

  private static Map<String, Table> tablesOf(List<StatementBatch> batches) {
    Map<String, Table> tables = new LinkedHashMap<>();
    batches.forEach(batch -> tables.putIfAbsent(batch.table().name(), batch.table()));
    return tables;
  }

  private boolean checkUnchanged(Connection connection, Collection<Table> tables)
      throws SQLException {
    for (Table table : tables) {
      Activity.noteTable(table.name());
      if (!statements.isUnchanged(connection, table)) {
        throw new TableChangedException(table);
      }
    }
    return true;
  }

  private boolean write(
      Connection connection,
      List<StatementBatch> batches,
      List<StoredOffset.Move> moves,
      VersionUpdate update,
      Map<String, Table> tables,
      AtomicReference<SinkStatements.@Nullable CommitCheck> committing)
      throws SQLException {
    keyChanges.beforeTransaction(connection, batches);
    offsets.prepare(connection, moves);
    connection.setAutoCommit(false);
    statements.begin(connection);
    for (StoredOffset.Move move : moves) {
      Activity.noteTable(offsetsTable);
      offsets.move(connection, move);
    }
    Activity.noteNoTable();
    versions.beforeRows(connection, update);
    if (batches.isEmpty()) {
      return commit(connection);
    }
    try {
      SinkStatements.CommitCheck commitCheck =
          statements.write(connection, batches, new StepRunner(keyChanges));
      Activity.noteNoTable();
      versions.afterRows(connection, update);
      // The tables are checked last, while this transaction's locks keep them from being altered.
      // The check is needed because values that were coerced for an old column type may have been
      // stored without an error.
      checkUnchanged(connection, tables.values());
      Activity.noteNoTable();
      committing.set(commitCheck);
      return commit(connection);
    } catch (SQLException e) {
      classifier.rethrowIfOutage(e);
      rollBack(connection, tables.values());
      throw classifyWriteFailure(connection, batches, e, String.join(", ", tables.keySet()));
    } catch (BadRecordException e) {
      rollBack(connection, tables.values());
      throw e;
    }
  }

  private TableName foldCase(Connection connection, TableName name) throws SQLException {
    return new TableName(name.parts().stream().map(caseFolding(connection)).toList());
  }

  private List<NewColumn> foldCase(Connection connection, List<NewColumn> columns)
      throws SQLException {
    UnaryOperator<String> folding = caseFolding(connection);
    return columns.stream().map(column -> column.named(folding.apply(column.name()))).toList();
  }

  private UnaryOperator<String> caseFolding(Connection connection) throws SQLException {
    if (foldsNames && connection.getMetaData().storesLowerCaseIdentifiers()) {
      return name -> name.toLowerCase(Locale.ROOT);
    }
    return foldsNames && connection.getMetaData().storesUpperCaseIdentifiers()
        ? name -> name.toUpperCase(Locale.ROOT)
        : name -> name;
  }

  private static boolean commit(Connection connection) throws SQLException {
    connection.commit();
    return true;
  }

  /**
   * Rolls back, and throws {@link TableChangedException} if a table was altered. In that case the
   * failure is the fault of neither a record nor the configuration.
   */
  private void rollBack(Connection connection, Collection<Table> tables) throws SQLException {
    connection.rollback();
    connection.setAutoCommit(true);
    checkUnchanged(connection, tables);
  }

  /** If the batch's only row has no value for a required column, says how to relax that column. */
  private String adviceOnNull(StatementBatch batch) {
    for (int column : batch.requiredColumnsWithNull(0)) {
      String statement = definitions(batch.table()).statement(new ColumnChange.AllowNull(column));
      if (statement != null) {
        return "; to allow null, run " + statement;
      }
    }
    return "";
  }

  private ConnectException classifyWriteFailure(
      Connection connection, List<StatementBatch> batches, SQLException failure, String tables)
      throws SQLException {
    boolean badRecord = classifier.classify(failure) == ErrorClassifier.Kind.BAD_RECORD;
    boolean alone = batches.size() == 1 && batches.get(0).rows().size() == 1;
    Optional<String> column =
        alone || !badRecord
            ? statements.findRejectedColumn(connection, batches, failure)
            : Optional.empty();
    String cause = classifier.explain(failure);
    if (badRecord || column.isPresent()) {
      return new BadRecordException(
          column.orElse(tables)
              + " refused the record: "
              + (trimsErrors ? "SQLState " + ErrorClassifier.root(failure).getSQLState() : cause)
              + (alone ? adviceOnNull(batches.get(0)) : ""),
          classifier.violationOf(failure));
    }
    return new MisconfigurationException("cannot write to " + tables + ": " + cause, failure);
  }
}
