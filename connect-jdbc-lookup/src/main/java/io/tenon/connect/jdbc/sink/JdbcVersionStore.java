package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.store.DeleteMarkerStore;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.version.SortableVersion;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.sink.JdbcVersionTable.Kind;
import io.tenon.connect.jdbc.sink.JdbcVersionTable.RowScope;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Stores log cursors and delete markers, in the same transactions as the rows that they belong to.
 *
 * <p>One task can hold a key's delete while another holds an older change of the same key. So each
 * transaction locks its table's summary row before it commits, and is retried if a marker for one
 * of its keys has been stored since it was planned. A transaction that deletes takes the lock
 * before it writes. It therefore sees every row that another task committed without seeing the new
 * markers.
 */
final class JdbcVersionStore implements DeleteMarkerStore {
  private static final String SUMMARY_ID = "deletes";
  private static final int EXPIRED_AT_A_TIME = 2_000;
  private static final Duration EXPIRY_INTERVAL = Duration.ofMinutes(10);

  private final ConnectionPool pool;
  private final JdbcVersionTable table;
  private final RowVersionReader rowVersions;
  private final ErrorClassifier classifier;
  private final Duration retention;
  private final Clock clock;
  private final Map<String, Long> nextExpiry = new HashMap<>();
  private boolean prepared;

  JdbcVersionStore(
      ConnectionPool pool,
      JdbcSinkOptions options,
      Dialect dialect,
      TableCatalog catalog,
      Clock clock) {
    this.clock = clock;
    this.pool = pool;
    table = new JdbcVersionTable(options, dialect);
    rowVersions = new RowVersionReader(pool, options.connection(), dialect, catalog, clock);
    classifier = dialect.errorClassifier();
    retention = options.sink().rows().deleteRetention();
  }

  @Override
  public List<Entry> cursors(Table target) {
    return call(connection -> table.readAll(connection, new RowScope(target, Kind.CURSOR)));
  }

  @Override
  public boolean exists() {
    return prepared || pool.call(table::isReadable);
  }

  @Override
  public @Nullable BigInteger highestVersion(Table target, int column) {
    return rowVersions.highest(target, column);
  }

  @Override
  public Summary summary(Table target) {
    return call(
        connection -> {
          expire(connection, target);
          Summary summary = readSummary(connection, target);
          return summary == null ? addSummary(connection, target) : summary;
        });
  }

  @Override
  public Map<String, String> markers(Table target, Collection<String> ids) {
    Map<String, String> states = new HashMap<>();
    call(connection -> table.read(connection, new RowScope(target, Kind.MARKER), ids))
        .forEach((id, entry) -> states.put(id, entry.state()));
    return states;
  }

  @Override
  public void forgetDeletes(Table target) {
    long now = clock.millis();
    int removed;
    do {
      removed = call(connection -> removeMarkers(connection, target, now));
    } while (removed == EXPIRED_AT_A_TIME);
  }

  @Override
  public List<@Nullable Object> storedValues(
      Table target, List<Integer> key, int column, List<Object[]> keys) {
    return rowVersions.ofKeys(target, key, column, keys);
  }

  RowVersionReader rows() {
    return rowVersions;
  }

  JdbcVersionTable table() {
    return table;
  }

  void beforeRows(Connection connection, VersionUpdate update) {
    try {
      for (VersionUpdate.Cursors cursors : update.cursors()) {
        table.store(
            connection,
            new RowScope(cursors.table(), Kind.CURSOR),
            cursors.entries(),
            clock.millis());
      }
    } catch (SQLException e) {
      throw translate(e);
    }
    if (storesMarkers(update)) {
      storeDeletes(connection, update);
    }
  }

  void afterRows(Connection connection, VersionUpdate update) {
    if (!storesMarkers(update)) {
      storeDeletes(connection, update);
    }
  }

  private static boolean storesMarkers(VersionUpdate update) {
    return update.deletes().stream().anyMatch(deletes -> !deletes.markers().isEmpty());
  }

  private void storeDeletes(Connection connection, VersionUpdate update) {
    try {
      for (VersionUpdate.Deletes deletes : update.deletes()) {
        storeDeletes(connection, deletes);
      }
    } catch (SQLException e) {
      throw translate(e);
    }
  }

  private void storeDeletes(Connection connection, VersionUpdate.Deletes deletes)
      throws SQLException {
    RowScope summaries = new RowScope(deletes.table(), Kind.SUMMARY);
    RowScope markers = new RowScope(deletes.table(), Kind.MARKER);
    table.lock(connection, summaries, SUMMARY_ID);
    Summary now = readSummary(connection, deletes.table());
    long seen = deletes.seen().revision();
    if (now == null
        || (now.revision() != seen
            && table.read(connection, markers, deletes.ids().get()).values().stream()
                .anyMatch(marker -> marker.revision() > seen))) {
      throw new OutageException(
          "another task has just deleted a row of "
              + deletes.table().name()
              + " that this one writes",
          null);
    }
    if (!deletes.markers().isEmpty()) {
      long revision = now.revision() + 1;
      long time = clock.millis();
      String highest = SortableVersion.max(now.highest(), deletes.highest());
      table.store(connection, summaries, List.of(summaryEntry(revision, highest)), time);
      table.store(
          connection,
          markers,
          deletes.markers().entrySet().stream()
              .map(marker -> new Entry(marker.getKey(), revision, marker.getValue()))
              .toList(),
          time);
    }
  }

  /** The state has a prefix, because some databases take an empty text for a null. */
  private static Entry summaryEntry(long revision, String highest) {
    return new Entry(SUMMARY_ID, revision, "=" + highest);
  }

  private @Nullable Summary readSummary(Connection connection, Table target) throws SQLException {
    return table.readAll(connection, new RowScope(target, Kind.SUMMARY)).stream()
        .map(entry -> new Summary(entry.revision(), entry.state().substring(1)))
        .findAny()
        .orElse(null);
  }

  private Summary addSummary(Connection connection, Table target) throws SQLException {
    try {
      table.store(
          connection,
          new RowScope(target, Kind.SUMMARY),
          List.of(summaryEntry(0, SortableVersion.NONE)),
          clock.millis());
    } catch (SQLException e) {
      // Another task may just have added it.
      if (classifier.isOutage(e) || readSummary(connection, target) == null) {
        throw e;
      }
    }
    return new Summary(0, SortableVersion.NONE);
  }

  /**
   * Removes a limited number of expired markers. While more remain, each transaction removes
   * another part.
   */
  private void expire(Connection connection, Table target) throws SQLException {
    long now = clock.millis();
    if (now >= nextExpiry.getOrDefault(target.name(), 0L)
        && removeMarkers(connection, target, now - retention.toMillis()) < EXPIRED_AT_A_TIME) {
      nextExpiry.put(
          target.name(), now + Math.min(EXPIRY_INTERVAL.toMillis(), retention.toMillis()));
    }
  }

  private int removeMarkers(Connection connection, Table target, long before) throws SQLException {
    connection.setAutoCommit(false);
    int removed =
        table.removeOlder(connection, new RowScope(target, Kind.MARKER), before, EXPIRED_AT_A_TIME);
    connection.commit();
    connection.setAutoCommit(true);
    return removed;
  }

  /** Runs work that needs the table. */
  <T> T call(ConnectionPool.ConnectionCallback<T> work) {
    return pool.call(
        connection -> {
          try {
            if (!prepared) {
              table.createIfMissing(connection);
              prepared = true;
            }
            return work.on(connection);
          } catch (SQLException e) {
            throw translate(e);
          }
        });
  }

  /**
   * A failure here is never a bad record. A key violation means that another task has just added
   * the same row, so it is retried as an outage.
   */
  ConnectException translate(SQLException failure) {
    return classifier.classify(failure) == ErrorClassifier.Kind.MISCONFIGURATION
        ? new MisconfigurationException(
            classifier.explain(failure) + "; " + table.neededGrant(), failure)
        : new OutageException(classifier.explain(failure), failure);
  }
}
