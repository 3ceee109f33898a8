package io.tenon.connect.core.sink.mapping;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Coercion;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * The column that orders the changes of a table's rows, and the coercion of versions to its type.
 */
public final class VersionColumn {
  private final int index;
  private final String description;
  private final Coercion schemaless;
  private final SchemaPlans<Coercion> withSchema;

  VersionColumn(Table table, int index) {
    this.index = index;
    Column column = table.columns().get(index);
    description = "the version for " + Names.quote(column.name()) + " in " + table.name();
    schemaless = column.type().from(null);
    withSchema = new SchemaPlans<>(column.type()::from);
  }

  public int index() {
    return index;
  }

  public Object coerce(SchemaAndValue version) {
    return coerce(version.schema(), version.value());
  }

  public Object coerce(@Nullable Schema schema, Object version) {
    try {
      return (schema == null ? schemaless : withSchema.get(schema)).apply(version);
    } catch (BadRecordException e) {
      throw e.at(description);
    }
  }
}
