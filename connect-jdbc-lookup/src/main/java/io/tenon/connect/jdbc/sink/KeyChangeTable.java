package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.store.KeyChangeStore;
import io.tenon.connect.core.store.SavedValues;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The statements for the table {@code tenon_key_changes}, in SQL that every dialect accepts.
 * Databases have no type for large values in common, so {@link SavedValues} are stored as base64,
 * in parts of one row each.
 */
final class KeyChangeTable {
  private static final int PART_LENGTH = 4_000;
  private static final int IDS_IN_A_LIST = 500;

  /** Starts the first part, because some databases take an empty text for a null. */
  private static final String PREFIX = "=";

  private final String name;
  private final String connector;
  private final Dialect dialect;

  /** The table is in the same schema as the offsets table. */
  KeyChangeTable(JdbcSinkOptions options, Dialect dialect) {
    String offsets = options.offsetsTable();
    name = offsets.substring(0, offsets.indexOf('.') + 1) + KeyChangeStore.TABLE;
    connector = options.connector();
    this.dialect = dialect;
  }

  /** Returns advice if the table cannot be used. Must be called outside a transaction. */
  Optional<String> createIfMissing(Connection connection) throws SQLException {
    if (failureOf(connection, probe()).isEmpty()) {
      return Optional.empty();
    }
    Optional<String> refusal = failureOf(connection, definition(name));
    // Another task may just have created it.
    Optional<String> unusable = failureOf(connection, probe());
    return unusable.isEmpty()
        ? unusable
        : Optional.of(
            "a change of key needs the table "
                + name
                + ", which the sink cannot use or create: "
                + refusal.orElse(unusable.get())
                + ". Have an administrator run: "
                + AdministratorSql.of(
                    connection, name, this::definition, "SELECT, INSERT, DELETE"));
  }

  Set<String> recorded(Connection connection, Collection<String> ids) throws SQLException {
    Set<String> found = new HashSet<>();
    List<String> all = List.copyOf(ids);
    for (int first = 0; first < all.size(); first += IDS_IN_A_LIST) {
      List<String> some = all.subList(first, Math.min(all.size(), first + IDS_IN_A_LIST));
      found.addAll(
          Queries.query(
              connection,
              "SELECT id FROM "
                  + name
                  + " WHERE part = 0 AND connector = ? AND id IN ("
                  + String.join(",", Collections.nCopies(some.size(), "?"))
                  + ")",
              row -> row.getString(1),
              Stream.concat(Stream.of(connector), some.stream()).toArray()));
    }
    return found;
  }

  /** The values that were saved for this table under the id, by the connector that saved them. */
  Map<String, byte[]> read(Connection connection, Table target, String id) throws SQLException {
    Map<String, StringBuilder> texts = new LinkedHashMap<>();
    Queries.query(
        connection,
        "SELECT connector, saved, format_version FROM "
            + name
            + " WHERE id = ? AND target = ? ORDER BY written_at, part",
        row -> {
          KeyChangeStore.checkFormat(row.getInt(3));
          return texts
              .computeIfAbsent(row.getString(1), first -> new StringBuilder())
              .append(row.getString(2));
        },
        id,
        target.name());
    Map<String, byte[]> saved = new LinkedHashMap<>();
    texts.forEach(
        (by, text) -> saved.put(by, Base64.getDecoder().decode(text.substring(PREFIX.length()))));
    return saved;
  }

  void write(Connection connection, Table target, String id, byte[] saved, long now)
      throws SQLException {
    String text = PREFIX + Base64.getEncoder().encodeToString(saved);
    Queries.updateEach(
        connection,
        "INSERT INTO "
            + name
            + " (id, target, connector, part, saved, written_at, format_version) VALUES (?, ?, ?,"
            + " ?, ?, ?, "
            + KeyChangeStore.FORMAT
            + ")",
        (text.length() + PART_LENGTH - 1) / PART_LENGTH,
        part ->
            new Object[] {
              id,
              target.name(),
              connector,
              part,
              text.substring(part * PART_LENGTH, Math.min(text.length(), (part + 1) * PART_LENGTH)),
              now
            },
        Queries::bind);
  }

  void removeOlder(Connection connection, long time) throws SQLException {
    Queries.update(connection, "DELETE FROM " + name + " WHERE written_at < ?", time);
  }

  private String probe() {
    return "SELECT id FROM " + name + " WHERE 1 = 0";
  }

  private String definition(String qualifiedName) {
    return "CREATE TABLE "
        + qualifiedName
        + " (id VARCHAR(36) NOT NULL, target "
        + dialect.nameType()
        + " NOT NULL, connector "
        + dialect.nameType()
        + " NOT NULL, part INTEGER NOT NULL, saved VARCHAR("
        + PART_LENGTH
        + ") NOT NULL, written_at BIGINT NOT NULL, format_version INTEGER NOT NULL, PRIMARY KEY"
        + " (id, target, connector, part))"
        + dialect.transactionalTable();
  }

  private Optional<String> failureOf(Connection connection, String statement) throws SQLException {
    try {
      Queries.execute(connection, statement);
      return Optional.empty();
    } catch (SQLException e) {
      dialect.errorClassifier().rethrowIfOutage(e);
      return Optional.of(dialect.errorClassifier().explain(e));
    }
  }
}
