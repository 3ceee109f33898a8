package io.tenon.connect.jdbc.portable;

import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.Failures;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import org.apache.kafka.connect.data.Schema;

/**
 * A table or a query, as a lookup reads it.
 *
 * @param source what stands after FROM
 */
record PortableLookup(PlainTable plain, String source, Failures failures) implements ReadableTable {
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
  public Query query(Reading reading) {
    return new PortableQuery(this, reading);
  }
}
