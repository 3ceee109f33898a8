package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.core.table.ForeignKeyConstraint;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Reads foreign keys from the driver's metadata. */
final class BaseForeignKeys {
  private static final Set<Integer> CASCADING =
      Set.of(
          DatabaseMetaData.importedKeyCascade,
          DatabaseMetaData.importedKeySetNull,
          DatabaseMetaData.importedKeySetDefault);

  /** One pair of a foreign key's columns. */
  private record KeyPart(
      Constraint constraint, int position, String childColumn, String parentColumn) {}

  private record Constraint(
      String name,
      RelationName child,
      RelationName parent,
      boolean cascadesDeletes,
      boolean cascadesUpdates,
      boolean deferred) {}

  private BaseForeignKeys() {}

  static List<ForeignKeyConstraint> around(DatabaseMetaData server, RelationName table)
      throws SQLException {
    Set<ForeignKeyConstraint> found =
        new LinkedHashSet<>(
            keysOf(
                parts(
                    server,
                    server.getExportedKeys(table.catalog(), table.schema(), table.name()))));
    Set<String> visited = new HashSet<>();
    Deque<RelationName> children = new ArrayDeque<>(List.of(table));
    while (!children.isEmpty()) {
      RelationName child = children.remove();
      if (visited.add(child.sql())) {
        List<KeyPart> parts =
            parts(server, server.getImportedKeys(child.catalog(), child.schema(), child.name()));
        parts.forEach(part -> children.add(part.constraint.parent));
        found.addAll(keysOf(parts));
      }
    }
    return List.copyOf(found);
  }

  private static List<KeyPart> parts(DatabaseMetaData server, ResultSet keys) throws SQLException {
    return Queries.rows(
        keys,
        row ->
            new KeyPart(
                new Constraint(
                    Objects.toString(row.getString("FK_NAME"), ""),
                    relation(server, row, "FK"),
                    relation(server, row, "PK"),
                    CASCADING.contains(row.getInt("DELETE_RULE")),
                    CASCADING.contains(row.getInt("UPDATE_RULE")),
                    row.getInt("DEFERRABILITY") == DatabaseMetaData.importedKeyInitiallyDeferred),
                row.getInt("KEY_SEQ"),
                row.getString("FKCOLUMN_NAME"),
                row.getString("PKCOLUMN_NAME")));
  }

  /** The {@code side} is the prefix of the columns in the driver's result: PK or FK. */
  static RelationName relation(DatabaseMetaData server, ResultSet row, String side)
      throws SQLException {
    return RelationName.of(
        server,
        row.getString(side + "TABLE_CAT"),
        row.getString(side + "TABLE_SCHEM"),
        row.getString(side + "TABLE_NAME"));
  }

  /**
   * SQLite's constraints may have no names. Several keys between two tables then look like one, and
   * the n-th part at each position belongs to the n-th key.
   */
  private static List<ForeignKeyConstraint> keysOf(List<KeyPart> parts) {
    Map<List<Object>, Integer> seen = new HashMap<>();
    Map<List<Object>, List<KeyPart>> keys = new LinkedHashMap<>();
    for (KeyPart part : parts) {
      int number = seen.merge(List.of(part.constraint, part.position), 1, Integer::sum);
      keys.computeIfAbsent(List.of(part.constraint, number), first -> new ArrayList<>()).add(part);
    }
    return keys.values().stream().map(BaseForeignKeys::keyOf).toList();
  }

  private static ForeignKeyConstraint keyOf(List<KeyPart> parts) {
    parts.sort(Comparator.comparingInt(KeyPart::position));
    Constraint constraint = parts.get(0).constraint;
    return new ForeignKeyConstraint(
        constraint.child.sql(),
        parts.stream().map(KeyPart::childColumn).toList(),
        constraint.parent.sql(),
        parts.stream().map(KeyPart::parentColumn).toList(),
        constraint.cascadesDeletes,
        constraint.cascadesUpdates,
        constraint.deferred);
  }
}
