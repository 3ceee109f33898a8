package io.tenon.connect.jdbc.postgres;

import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import java.util.List;
import org.apache.kafka.connect.data.Schema;

/** A table or a query, with the types that a lookup gives its keys and columns. */
final class PostgresLookup implements ReadableTable {
  private final PostgresTable table;
  private final String source;
  private final List<ColumnReader> readers;

  /** The {@code source} is what stands after FROM. */
  PostgresLookup(PostgresTable table, String source, Temporals temporals) {
    this.table = table;
    this.source = source;
    this.readers = table.types().stream().map(type -> ColumnReader.of(type, temporals)).toList();
  }

  @Override
  public Table table() {
    return table.table();
  }

  @Override
  public ValueType keyType(int column) {
    PostgresType type = table.types().get(column);
    return type.family().isInteger() ? LookupTable.INTEGER_KEYS : type.keys();
  }

  @Override
  public Schema schema(int column) {
    return readers.get(column).schema();
  }

  @Override
  public Query query(Reading reading) {
    return new LookupQuery(table, new LookupSql(table, source, reading), readers, reading);
  }
}
