package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A dialect that supplies only {@link DialectParts}, from which this package builds its sink
 * statements and readable tables.
 */
public interface BaseDialect extends Dialect {
  DialectParts parts();

  @Override
  default ErrorClassifier errorClassifier() {
    return parts().classifier();
  }

  @Override
  default SinkStatements sinkStatements(
      Temporals temporals, RoundingMode rounding, Duration timeout, Clock clock) {
    return new BaseSinkStatements(parts(), new ColumnMappings(temporals, rounding));
  }

  @Override
  default @Nullable ReadableTable readableTable(
      Connection connection, TableName name, Temporals temporals) throws SQLException {
    RelationName relation = RelationName.find(connection, name);
    BaseTable table =
        relation == null
            ? null
            : BaseTable.describe(
                connection, relation, parts(), new ColumnMappings(temporals), false);
    return table == null
        ? null
        : new BaseReadableTable(table, table.table().name(), relation, parts());
  }

  @Override
  default ReadableTable readableQuery(Connection connection, String query, Temporals temporals)
      throws SQLException {
    String source = Queries.subquery(query);
    List<ColumnMetadata> columns = new ArrayList<>();
    try (PreparedStatement statement =
            connection.prepareStatement("SELECT * FROM " + source + " t WHERE 1 = 0");
        ResultSet result = statement.executeQuery()) {
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        columns.add(ColumnMetadata.of(result.getMetaData(), i));
      }
    }
    return new BaseReadableTable(
        BaseTable.ofColumns(
            connection, "the query", columns, parts(), new ColumnMappings(temporals)),
        source,
        null,
        parts());
  }
}
