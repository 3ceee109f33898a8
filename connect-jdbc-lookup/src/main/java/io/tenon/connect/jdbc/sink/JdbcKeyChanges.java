package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.store.KeyChangeStore;
import io.tenon.connect.core.store.LazyRows;
import io.tenon.connect.core.store.SavedValues;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.StatementBatch.HalfOfKeyChange;
import io.tenon.connect.core.table.DescribedTables;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.dialect.RowSql;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import io.tenon.connect.jdbc.dialect.SinkStatements.PlainSender;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes the two halves of a change of key, within the transactions of their batches.
 *
 * <p>The delete records itself, with the row's large values if the create may lack them. If a
 * foreign key cascades updates, it then gives the row its new key instead of deleting it, so that
 * the row's children follow. The create is an ordinary upsert, completed with the saved values. So
 * it also restores a moved row that an earlier change of the new key, in a slower partition, has
 * overwritten.
 */
final class JdbcKeyChanges implements KeyChangeStore {
  private static final Duration EXPIRY_INTERVAL = Duration.ofHours(1);

  /** PostgreSQL moves values out of line only when a row reaches about twice this size. */
  private static final int MAX_INLINE_BYTES = 1_000;

  private final ConnectionPool pool;
  private final SinkStatements statements;
  private final KeyChangeTable recorded;
  private final ErrorClassifier classifier;
  private final String connector;
  private final Clock clock;
  private final DescribedTables<Boolean> cascades = new DescribedTables<>();

  /** The tables in which the order of the two halves makes no difference. */
  private final Set<String> unordered = ConcurrentHashMap.newKeySet();

  private volatile boolean prepared;

  /** Why deletes cannot be recorded, or empty. */
  private volatile String obstacle = "";

  private long nextExpiry;

  JdbcKeyChanges(
      ConnectionPool pool,
      SinkStatements statements,
      JdbcSinkOptions options,
      Dialect dialect,
      Clock clock) {
    this.pool = pool;
    this.statements = statements;
    this.clock = clock;
    recorded = new KeyChangeTable(options, dialect);
    classifier = dialect.errorClassifier();
    connector = options.connector();
  }

  @Override
  public Set<String> recorded(Collection<String> ids) {
    return pool.call(
        connection -> prepare(connection) ? recorded.recorded(connection, ids) : Set.copyOf(ids));
  }

  @Override
  public boolean needsOrder(@Nullable String table) {
    return table == null || !unordered.contains(table);
  }

  /** Must be called before the transaction that writes these batches begins. */
  void beforeTransaction(Connection connection, List<StatementBatch> batches) throws SQLException {
    if (batches.stream().anyMatch(batch -> batch.step() instanceof HalfOfKeyChange)
        && prepare(connection)
        && clock.millis() >= nextExpiry) {
      nextExpiry = clock.millis() + EXPIRY_INTERVAL.toMillis();
      recorded.removeOlder(connection, clock.millis() - RETENTION.toMillis());
    }
  }

  void write(
      Connection connection,
      StatementBatch batch,
      HalfOfKeyChange half,
      RowSql sql,
      PlainSender plain)
      throws SQLException {
    RowsByKey rows = new RowsByKey(connection, batch, sql);
    // A delete that a later change of the old key has replaced comes as an update of the key alone.
    boolean replaced =
        batch.kind() == StatementBatch.Kind.UPDATE
            && batch.shape().unchanged().isEmpty()
            && batch.shape().written().cardinality() == batch.key().size();
    if (batch.kind() != StatementBatch.Kind.DELETE && !replaced) {
      plain.send(completed(connection, batch, half, rows));
      return;
    }
    boolean moves = cascades(connection, batch, sql);
    @Nullable Object[] oldKey = batch.rows().assemble(0);
    if (obstacle.isEmpty()) {
      record(
          connection,
          batch.table(),
          half.id(),
          half.savesValues() ? rows.largeValues(oldKey) : Map.of());
    } else if (half.savesValues()
        && rows.largeValues(oldKey).values().stream().mapToLong(value -> value.length).sum()
            > MAX_INLINE_BYTES) {
      throw new MisconfigurationException(obstacle);
    }
    @Nullable Object[] newKey = half.otherKey();
    if (replaced) {
      return;
    } else if (moves && newKey != null && !rows.exists(newKey)) {
      rows.move(oldKey, newKey);
    } else {
      plain.send(batch);
    }
  }

  private boolean prepare(Connection connection) throws SQLException {
    if (!prepared) {
      obstacle = recorded.createIfMissing(connection).orElse("");
      prepared = true;
    }
    return obstacle.isEmpty();
  }

  private boolean cascades(Connection connection, StatementBatch batch, RowSql sql)
      throws SQLException {
    Table table = batch.table();
    if (cascades.find(table) == null) {
      boolean cascading =
          !table.relatedTables().isEmpty()
              && sql.canUpdateKey()
              && statements.foreignKeysAround(connection, table).stream()
                  .anyMatch(key -> key.cascadesUpdates() && key.parent().equals(table.name()));
      cascades.put(table, cascading);
      if (cascading
          || table.rowsInteract()
          || table.uniqueKeys().stream().anyMatch(unique -> !unique.containsAll(batch.key()))) {
        unordered.remove(table.name());
      } else {
        unordered.add(table.name());
      }
    }
    return cascades.get(table);
  }

  /** A delete that is written again finds its row gone, so the first values stay. */
  private void record(Connection connection, Table table, String id, Map<String, byte[]> values)
      throws SQLException {
    Map<String, byte[]> earlier = recorded.read(connection, table, id);
    if (earlier.containsKey(connector)) {
      return;
    }
    try {
      recorded.write(
          connection,
          table,
          id,
          earlier.values().stream().findFirst().orElse(SavedValues.write(values)),
          clock.millis());
    } catch (SQLException e) {
      if (classifier.classify(e) == ErrorClassifier.Kind.BAD_RECORD) {
        throw new OutageException("another task has just recorded the same change of key", e);
      }
      throw e;
    }
  }

  /** If the delete was skipped, refused or has yet to be written, the old key still has its row. */
  private StatementBatch completed(
      Connection connection, StatementBatch create, HalfOfKeyChange half, RowsByKey rows)
      throws SQLException {
    Map<String, byte[]> saved =
        obstacle.isEmpty() ? recorded.read(connection, create.table(), half.id()) : Map.of();
    @Nullable Object[] oldKey = half.otherKey();
    Map<String, byte[]> values =
        saved.values().stream().findFirst().map(SavedValues::read).orElse(null);
    if (values == null) {
      values = oldKey == null ? Map.of() : rows.largeValues(oldKey);
    }
    @Nullable Object[] row = create.rows().assemble(0);
    for (int column : create.shape().unchanged().stream().toArray()) {
      row[column] = rows.valueIn(values, column);
      if (row[column] == null) {
        return create;
      }
    }
    return new StatementBatch(
        create.table(),
        create.kind(),
        create.shape().completed(),
        create.key(),
        create.mergeSpec(),
        new LazyRows(1, index -> row.clone()),
        create.order(),
        null);
  }
}
