package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A table or a query, as it is read.
 *
 * @param relation null for a query
 */
record BaseReadableTable(
    BaseTable plain, String source, @Nullable RelationName relation, DialectParts parts)
    implements ReadableTable {
  ErrorClassifier failures() {
    return parts.failures();
  }

  @Override
  public Table table() {
    return plain.table();
  }

  @Override
  public ValueType keyType(int column) {
    return plain.codecs().get(column).keys();
  }

  @Override
  public Schema schema(int column) {
    return plain.codecs().get(column).readout().schema();
  }

  @Override
  public ColumnReader cell(int column) {
    return parts
        .types()
        .cell("t." + plain.column(column), plain.facts().get(column), plain.codecs().get(column));
  }

  @Override
  public void bind(PreparedStatement statement, int parameter, int column, Object key)
      throws SQLException {
    plain.bind(statement, parameter, column, key);
  }

  @Override
  public @Nullable String version(Connection connection) throws SQLException {
    return relation == null ? null : parts.catalog().version(connection, relation);
  }

  @Override
  public Query query(Reading reading) {
    return new BaseLookupQuery(this, reading);
  }
}
