package io.tenon.connect.jdbc.dialect.postgres.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.postgres.type.TypeFamily;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * The temporary tables through which large batches are written. Creating one for each batch would
 * bloat the system catalogs, so they last as long as the session, and each commit empties them.
 * Batches with the same column types share a table.
 */
final class StagingTables {
  /** The number is limited because every commit spends time emptying each table. */
  private static final int MAX_TABLES = 32;

  private final Set<String> known = new HashSet<>();
  private final Set<String> filled = new HashSet<>();

  void beginTransaction() {
    filled.clear();
  }

  /**
   * Returns the name of an empty staging table whose columns are {@code c0}, {@code c1} and so on.
   */
  String emptyTable(Connection connection, List<TypeFamily> families) throws SQLException {
    String columns =
        IntStream.range(0, families.size())
            .mapToObj(i -> "c" + i + " pg_catalog." + families.get(i).wireType())
            .collect(joining(", "));
    String name =
        "tenon_" + UUID.nameUUIDFromBytes(columns.getBytes(UTF_8)).toString().replace("-", "");
    if (known.add(name) && known.size() > MAX_TABLES) {
      Queries.execute(connection, "DISCARD TEMP");
      filled.clear();
      known.retainAll(Set.of(name));
    }
    // Even a known table may be missing: the session may be new, or the transaction that created
    // the table may have been rolled back.
    Queries.execute(
        connection,
        filled.add(name)
            ? "CREATE TEMP TABLE IF NOT EXISTS " + name + " (" + columns + ") ON COMMIT DELETE ROWS"
            : "TRUNCATE pg_temp." + name);
    return "pg_temp." + name;
  }
}
