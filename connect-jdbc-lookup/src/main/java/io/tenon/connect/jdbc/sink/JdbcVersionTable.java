package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.config.ReplayOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.store.VersionStore.Entry;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements for the table {@code tenon_versions}, in SQL that every dialect accepts. */
final class JdbcVersionTable {
  private static final int IDS_IN_A_LIST = 500;
  private static final List<String> PRIVILEGES = List.of("SELECT", "INSERT", "UPDATE", "DELETE");
  private static final String OF_KIND = " WHERE target = ? AND kind = ?";
  private static final String OF_ENTRY = OF_KIND + " AND id = ?";

  private final String name;
  private final Dialect dialect;
  private final String neededBy;

  /** What a row holds. */
  enum Kind {
    CURSOR,
    MARKER,
    /** A dead letter that has been replayed. */
    REPLAYED,
    /** The single row with the revision of a target table's replayed dead letters. */
    REPLAYS,
    /** The offsets of a partition whose replayed dead letters are no longer listed. */
    PRUNED,
    /** The single row that summarises a target table's markers. */
    SUMMARY
  }

  /** The rows of one kind for one target table. */
  record RowScope(Table target, Kind kind) {
    Object[] parameters(Object... more) {
      return Stream.concat(
              Stream.of(target.name(), kind.name().toLowerCase(Locale.ROOT)), Stream.of(more))
          .toArray();
    }
  }

  /**
   * The table is in the same schema as the offsets table, whose name has been validated to need no
   * quotes.
   */
  JdbcVersionTable(JdbcSinkOptions options, Dialect dialect) {
    String offsets = options.offsetsTable();
    this.name = offsets.substring(0, offsets.indexOf('.') + 1) + VersionStore.TABLE;
    this.dialect = dialect;
    neededBy =
        options.sink().replay().enabled() ? ReplayOptions.ENABLED : SinkOptions.VERSION_FIELD;
  }

  /** For validation. Throws {@link OptionException} unless a task could use the table. */
  void check(Connection connection, SinkStatements statements) throws SQLException {
    Table table = statements.describe(connection, TableName.parse(name));
    if (table == null) {
      Optional<String> obstacle = statements.obstacleToCreating(connection, TableName.parse(name));
      if (obstacle.isPresent()) {
        throw new OptionException(neededBy, advice(connection, obstacle.get()));
      }
    } else if (!statements.missingPrivileges(connection, table, PRIVILEGES).isEmpty()) {
      throw new OptionException(neededBy, neededGrant());
    }
  }

  /** Must be called outside a transaction. */
  void createIfMissing(Connection connection) throws SQLException {
    if (isReadable(connection)) {
      return;
    }
    try {
      Queries.execute(connection, definition(name));
    } catch (SQLException refused) {
      dialect.errorClassifier().rethrowIfOutage(refused);
      if (!isReadable(connection)) {
        // If the table is readable now, another task has just created it.
        throw new MisconfigurationException(
            advice(connection, dialect.errorClassifier().explain(refused)), refused);
      }
    }
  }

  String neededGrant() {
    return "to keep versions in order, the user needs GRANT "
        + String.join(", ", PRIVILEGES)
        + " ON "
        + name;
  }

  private String advice(Connection connection, String problem) throws SQLException {
    return "the sink keeps versions in order with the table "
        + name
        + ", which it cannot read or create: "
        + problem
        + ". Have an administrator run: "
        + AdministratorSql.of(connection, name, this::definition, String.join(", ", PRIVILEGES));
  }

  List<Entry> readAll(Connection connection, RowScope scope) throws SQLException {
    return Queries.query(connection, select(), this::entry, scope.parameters());
  }

  /** Returns the entry of each ID that has a row. */
  Map<String, Entry> read(Connection connection, RowScope scope, Collection<String> ids)
      throws SQLException {
    Map<String, Entry> found = new HashMap<>();
    List<String> all = List.copyOf(ids);
    for (int first = 0; first < all.size(); first += IDS_IN_A_LIST) {
      List<String> some = all.subList(first, Math.min(all.size(), first + IDS_IN_A_LIST));
      Queries.query(
              connection,
              select()
                  + " AND id IN ("
                  + String.join(",", Collections.nCopies(some.size(), "?"))
                  + ")",
              this::entry,
              scope.parameters(some.toArray()))
          .forEach(entry -> found.put(entry.id(), entry));
    }
    return found;
  }

  /** An entry replaces a stored entry only if the stored revision is lower. */
  void store(Connection connection, RowScope scope, List<Entry> entries, long now)
      throws SQLException {
    Map<String, Entry> stored = read(connection, scope, entries.stream().map(Entry::id).toList());
    store(connection, scope, entries, stored, now);
  }

  /** The next entries in the order of their IDs, or the first if the ID is null. */
  List<Entry> readAfter(Connection connection, RowScope scope, @Nullable String id, int limit)
      throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement(
            select() + (id == null ? "" : " AND id > ?") + " ORDER BY id")) {
      statement.setMaxRows(limit);
      Queries.bind(statement, id == null ? scope.parameters() : scope.parameters(id));
      return Queries.rows(statement.executeQuery(), this::entry);
    }
  }

  /** Adds entries that have no rows. */
  void add(Connection connection, RowScope scope, List<Entry> entries, long now)
      throws SQLException {
    store(connection, scope, entries, Map.of(), now);
  }

  /**
   * Adds one to the row's revision, and locks the row. Returns false if it has another revision.
   */
  boolean raise(Connection connection, RowScope scope, String id, long revision)
      throws SQLException {
    return Queries.update(
            connection,
            "UPDATE " + name + " SET revision = revision + 1" + OF_ENTRY + " AND revision = ?",
            scope.parameters(id, revision))
        > 0;
  }

  void remove(Connection connection, RowScope scope, List<String> ids) throws SQLException {
    Queries.updateEach(
        connection,
        "DELETE FROM " + name + OF_ENTRY,
        ids.stream().map(scope::parameters).toList(),
        Queries::bind);
  }

  private void store(
      Connection connection,
      RowScope scope,
      List<Entry> entries,
      Map<String, Entry> stored,
      long now)
      throws SQLException {
    List<Object[]> inserts = new ArrayList<>();
    List<Object[]> updates = new ArrayList<>();
    for (Entry entry : entries) {
      Stream<Object> values = Stream.of(entry.revision(), entry.state(), now);
      if (stored.containsKey(entry.id())) {
        updates.add(
            Stream.concat(values, Stream.of(scope.parameters(entry.id(), entry.revision())))
                .toArray());
      } else {
        inserts.add(Stream.concat(values, Stream.of(scope.parameters(entry.id()))).toArray());
      }
    }
    Queries.updateEach(
        connection,
        "UPDATE "
            + name
            + " SET revision = ?, state = ?, written_at = ?"
            + OF_ENTRY
            + " AND revision < ?",
        updates,
        Queries::bind);
    Queries.updateEach(
        connection,
        "INSERT INTO "
            + name
            + " (revision, state, written_at, target, kind, id, format_version) VALUES (?, ?, ?, ?,"
            + " ?, ?, "
            + VersionStore.FORMAT
            + ")",
        inserts,
        Queries::bind);
  }

  /** Locks the row until the transaction ends. */
  void lock(Connection connection, RowScope scope, String id) throws SQLException {
    Queries.update(
        connection,
        "UPDATE " + name + " SET written_at = written_at" + OF_ENTRY,
        scope.parameters(id));
  }

  /** Removes up to {@code limit} rows that were written before the time, and returns how many. */
  int removeOlder(Connection connection, RowScope scope, long time, int limit) throws SQLException {
    List<Object[]> expired;
    try (PreparedStatement statement =
        connection.prepareStatement("SELECT id FROM " + name + OF_KIND + " AND written_at < ?")) {
      statement.setMaxRows(limit);
      Queries.bind(statement, scope.parameters(time));
      expired =
          Queries.rows(statement.executeQuery(), row -> scope.parameters(row.getString(1), time));
    }
    Queries.updateEach(
        connection,
        "DELETE FROM " + name + OF_ENTRY + " AND written_at < ?",
        expired,
        Queries::bind);
    return expired.size();
  }

  private String definition(String qualifiedName) {
    return "CREATE TABLE "
        + qualifiedName
        + " (target "
        + dialect.nameType()
        + " NOT NULL, kind VARCHAR(8) NOT NULL, id VARCHAR(64) NOT NULL, revision BIGINT NOT NULL,"
        + " state VARCHAR(4000) NOT NULL, written_at BIGINT NOT NULL, format_version INTEGER NOT"
        + " NULL, PRIMARY KEY (target, kind, id))"
        + dialect.transactionalTable();
  }

  private String select() {
    return "SELECT id, revision, state, format_version FROM " + name + OF_KIND;
  }

  private Entry entry(ResultSet row) throws SQLException {
    VersionStore.checkFormat(name, row.getInt(4));
    return new Entry(row.getString(1), row.getLong(2), row.getString(3));
  }

  boolean isReadable(Connection connection) throws SQLException {
    try {
      Queries.execute(connection, "SELECT id FROM " + name + " WHERE 1 = 0");
      return true;
    } catch (SQLException e) {
      dialect.errorClassifier().rethrowIfOutage(e);
      return false;
    }
  }
}
