package io.tenon.connect.jdbc.dialect.postgres.catalog;

import io.tenon.connect.core.table.ForeignKeyConstraint;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** Reads foreign keys from the system catalogs. */
public final class PostgresForeignKeys {
  // A key that refers to a partitioned table has a copy for each partition, which holds only
  // together with the others. A partitioned child's copies are left out unless the sink writes that
  // partition. The sink's transactions defer every key that is deferrable.
  private static final String AROUND =
      """
      WITH RECURSIVE foreign_keys AS (
          SELECT * FROM pg_constraint k WHERE contype = 'f' AND NOT EXISTS (
            SELECT FROM pg_constraint whole WHERE whole.oid = k.conparentid AND whole.conrelid = k.conrelid)),
        target AS (SELECT to_regclass(?)::oid AS oid),
        ancestors AS (TABLE target UNION SELECT confrelid FROM foreign_keys, ancestors a WHERE conrelid = a.oid),
        names AS (SELECT c.oid, format('%I.%I', n.nspname, c.relname) AS name
          FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace)
      SELECT (SELECT name FROM names WHERE oid = conrelid),
        ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)
          ORDER BY array_position(conkey, attnum)),
        (SELECT name FROM names WHERE oid = confrelid),
        ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey)
          ORDER BY array_position(confkey, attnum)),
        confdeltype IN ('c', 'n', 'd'), confupdtype IN ('c', 'n', 'd'), condeferrable
      FROM foreign_keys
      WHERE conrelid IN (TABLE ancestors) OR (confrelid IN (TABLE target) AND conparentid = 0)
      """;

  private PostgresForeignKeys() {}

  public static List<ForeignKeyConstraint> around(Connection connection, Table table)
      throws SQLException {
    return Queries.query(
        connection,
        AROUND,
        row ->
            new ForeignKeyConstraint(
                row.getString(1),
                names(row, 2),
                row.getString(3),
                names(row, 4),
                row.getBoolean(5),
                row.getBoolean(6),
                row.getBoolean(7)),
        table.name());
  }

  private static List<String> names(ResultSet row, int column) throws SQLException {
    return List.of((String[]) row.getArray(column).getArray());
  }
}
