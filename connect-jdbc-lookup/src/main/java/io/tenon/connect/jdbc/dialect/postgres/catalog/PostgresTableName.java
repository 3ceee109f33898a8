package io.tenon.connect.jdbc.dialect.postgres.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.text.Names;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table's name within the connection's database. If the schema is null, the search path finds the
 * table.
 */
record PostgresTableName(@Nullable String schema, String table) {
  private static final int MAX_BYTES = 63;

  static PostgresTableName of(Connection connection, TableName name) throws SQLException {
    List<String> parts = name.parts();
    if (parts.size() == 3 && parts.get(0).equalsIgnoreCase(connection.getCatalog())) {
      parts = parts.subList(1, 3);
    }
    if (parts.size() > 2) {
      throw new MisconfigurationException(
          name
              + " is not a table of the database "
              + connection.getCatalog()
              + ". Dots divide database, schema and table: name the table with table.mapping, or"
              + " keep the dots with table.name.format=\"${topic}\", quotes included");
    }
    parts.forEach(part -> check(part, MisconfigurationException::new));
    return new PostgresTableName(
        parts.size() == 2 ? parts.get(0) : null, parts.get(parts.size() - 1));
  }

  /** The server would silently truncate a long name, and two different names could then collide. */
  static void check(String name, Function<String, ? extends RuntimeException> failure) {
    if (name.isEmpty()
        || name.getBytes(UTF_8).length > MAX_BYTES
        || name.indexOf(0) >= 0
        || !UTF_8.newEncoder().canEncode(name)) {
      throw failure.apply(
          Names.quote(name) + " cannot be a name in PostgreSQL, which takes 1 to 63 bytes of text");
    }
  }

  @Override
  public String toString() {
    return schema == null ? table : schema + "." + table;
  }
}
