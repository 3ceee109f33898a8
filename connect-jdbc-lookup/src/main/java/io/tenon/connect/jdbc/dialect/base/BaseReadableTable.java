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
 * A table or a query, as a lookup or a source reads it.
 *
 * @param relation null for a query
 */
record BaseReadableTable(
    BaseTable baseTable, String source, @Nullable RelationName relation, DialectParts parts)
    implements ReadableTable {
  ErrorClassifier classifier() {
    return parts.classifier();
  }

  String selected(int column) {
    return parts
        .types()
        .selected("t." + baseTable.column(column), baseTable.metadata().get(column));
  }

  @Override
  public Table table() {
    return baseTable.table();
  }

  @Override
  public ValueType keyType(int column) {
    return baseTable.mappings().get(column).keys();
  }

  @Override
  public Schema schema(int column) {
    return baseTable.mappings().get(column).readFunction().schema();
  }

  @Override
  public ColumnReader columnReader(int column) {
    return parts
        .types()
        .columnReader(
            "t." + baseTable.column(column),
            baseTable.metadata().get(column),
            baseTable.mappings().get(column));
  }

  @Override
  public void bind(PreparedStatement statement, int parameter, int column, Object key)
      throws SQLException {
    baseTable.bind(statement, parameter, column, key);
  }

  @Override
  public @Nullable String version(Connection connection) throws SQLException {
    return relation == null ? null : parts.catalog().version(connection, relation);
  }

  @Override
  public Query query(LookupSpec spec) {
    return new BaseLookupQuery(this, spec);
  }
}
