package io.tenon.connect.jdbc.portable;

import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Failures;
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

/** A dialect whose sink and lookup are made of its {@link Parts}. */
public interface PortableDialect extends Dialect {
  Parts parts();

  @Override
  default Failures failures() {
    return parts().failures();
  }

  @Override
  default SinkStatements sinkStatements(
      Temporals temporals, RoundingMode rounding, Duration timeout) {
    return new PortableSink(parts(), new Codecs(temporals, rounding));
  }

  @Override
  default @Nullable ReadableTable readableTable(
      Connection connection, TableName name, Temporals temporals) throws SQLException {
    Relation relation = Relation.find(connection, name);
    PlainTable table =
        relation == null
            ? null
            : PlainTable.describe(connection, relation, parts(), new Codecs(temporals), false);
    return table == null
        ? null
        : new PortableLookup(table, table.table().name(), relation, parts());
  }

  @Override
  default ReadableTable readableQuery(Connection connection, String query, Temporals temporals)
      throws SQLException {
    String source = Queries.subquery(query);
    List<ColumnFacts> columns = new ArrayList<>();
    try (PreparedStatement statement =
            connection.prepareStatement("SELECT * FROM " + source + " t WHERE 1 = 0");
        ResultSet result = statement.executeQuery()) {
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        columns.add(ColumnFacts.of(result.getMetaData(), i));
      }
    }
    return new PortableLookup(
        PlainTable.ofColumns(connection, "the query", columns, parts(), new Codecs(temporals)),
        source,
        null,
        parts());
  }
}
