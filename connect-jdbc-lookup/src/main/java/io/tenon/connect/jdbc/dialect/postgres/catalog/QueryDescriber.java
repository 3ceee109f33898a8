package io.tenon.connect.jdbc.dialect.postgres.catalog;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.postgres.session.PostgresQuoting;
import io.tenon.connect.jdbc.dialect.postgres.type.PostgresType;
import io.tenon.connect.jdbc.dialect.postgres.type.TypeCatalog;
import io.tenon.connect.jdbc.dialect.postgres.type.TypeFamily;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.postgresql.jdbc.PgResultSet;

/**
 * Describes a query's result as if it were a table. It fetches no rows and needs no further
 * privilege.
 */
public final class QueryDescriber {
  private static final String IS_DETERMINISTIC =
      """
      SELECT NOT EXISTS (SELECT FROM pg_collation WHERE NOT collisdeterministic AND pg_collation_for(t.%s::text) COLLATE "C"
        IN (quote_ident(collname), concat(collnamespace::regnamespace, '.', quote_ident(collname))))
      FROM (SELECT) AS one LEFT JOIN (%s) AS t ON true
      """;

  private QueryDescriber() {}

  public static PostgresTable describe(Connection connection, String source, Temporals temporals)
      throws SQLException {
    TypeCatalog catalog = new TypeCatalog(connection, temporals, RoundingMode.UNNECESSARY);
    String empty = "SELECT * FROM " + source + " AS q LIMIT 0";
    List<Column> columns = new ArrayList<>();
    List<PostgresType> types = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(empty);
        ResultSet result = statement.executeQuery()) {
      ResultSetMetaData described = result.getMetaData();
      for (int i = 1; i <= described.getColumnCount(); i++) {
        String name = described.getColumnLabel(i);
        if (columns.stream().map(Column::name).anyMatch(name::equals)) {
          throw new MisconfigurationException(
              "the query has two columns " + Names.quote(name) + "; rename one with AS");
        }
        long oid = Integer.toUnsignedLong(result.unwrap(PgResultSet.class).getColumnOID(i));
        // The server reports only a domain's base type here, so every column is treated as a
        // possible domain.
        PostgresType type = catalog.of(name, oid, modifier(described, i)).asDomain();
        types.add(type);
        columns.add(
            new Column(
                name,
                type.values(),
                true,
                false,
                true,
                type.family().hasPlainEquality(),
                Column.Category.OTHER));
      }
    }
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      if (types.get(i).family() == TypeFamily.TEXT
          && !Queries.queryOne(
              connection,
              IS_DETERMINISTIC.formatted(PostgresQuoting.identifier(column.name()), empty),
              row -> row.getBoolean(1))) {
        columns.set(
            i,
            new Column(
                column.name(), column.type(), true, false, true, false, Column.Category.OTHER));
      }
    }
    return new PostgresTable(
        Table.of("the query", "", columns),
        types,
        Collections.nCopies(types.size(), ""),
        new BitSet(),
        false,
        false,
        false,
        true);
  }

  /** Rebuilds the type modifier of a numeric. No other type's modifier affects reading. */
  private static int modifier(ResultSetMetaData described, int column) throws SQLException {
    boolean sized =
        described.getColumnTypeName(column).matches("_?numeric")
            && described.getPrecision(column) > 0;
    return sized
        ? (described.getPrecision(column) << 16 | (described.getScale(column) & 0x7ff))
            + PostgresType.HEADER
        : -1;
  }
}
