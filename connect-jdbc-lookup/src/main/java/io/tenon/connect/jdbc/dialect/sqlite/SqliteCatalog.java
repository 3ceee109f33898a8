package io.tenon.connect.jdbc.dialect.sqlite;

import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.base.ColumnMetadata;
import io.tenon.connect.jdbc.dialect.base.DialectParts;
import io.tenon.connect.jdbc.dialect.base.RelationName;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Describes tables. SQLite keeps constraints only in the text of the CREATE statements, so this
 * searches that text.
 */
final class SqliteCatalog implements DialectParts.Catalog {
  private static final Pattern SIZE =
      Pattern.compile("\\(\\s*(\\d{1,9})\\s*(?:,\\s*(\\d{1,4})\\s*)?\\)");

  @Override
  public List<ColumnMetadata> columns(Connection connection, RelationName table)
      throws SQLException {
    boolean exactText = !mentions(connection, table, "COLLATE|VIEW");
    return Queries.query(
        connection,
        "SELECT name, lower(type), \"notnull\", dflt_value IS NOT NULL OR (pk = 1 AND lower(type) ="
            + " 'integer'), hidden FROM pragma_table_xinfo(?)",
        row -> {
          Matcher size = SIZE.matcher(row.getString(2));
          boolean sized = size.find();
          return new ColumnMetadata(
              row.getString(1),
              row.getString(2),
              Types.NULL,
              sized ? Long.parseLong(size.group(1)) : 0,
              sized && size.group(2) != null ? Integer.parseInt(size.group(2)) : 0,
              !row.getBoolean(3),
              row.getBoolean(4),
              row.getInt(5) != 0,
              exactText);
        },
        table.name());
  }

  @Override
  public @Nullable String version(Connection connection, RelationName table) throws SQLException {
    List<String> statements =
        Queries.query(
            connection,
            "SELECT sql FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND sql IS NOT NULL"
                + " ORDER BY name",
            row -> row.getString(1),
            table.name());
    return statements.isEmpty() ? null : String.join(";", statements);
  }

  @Override
  public DialectParts.Behaviour behaviour(Connection connection, RelationName table)
      throws SQLException {
    return new DialectParts.Behaviour(
        mentions(connection, table, "TRIGGER|CONFLICT|WHERE"),
        mentions(connection, table, "CHECK|AS"));
  }

  /** A false match in a name or a comment is harmless, and only makes writing slower. */
  private boolean mentions(Connection connection, RelationName table, String words)
      throws SQLException {
    return Pattern.compile("(?i)\\b(" + words + ")\\b")
        .matcher(String.valueOf(version(connection, table)))
        .find();
  }
}
