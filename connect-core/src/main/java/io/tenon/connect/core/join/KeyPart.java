package io.tenon.connect.core.join;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.FieldPath;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.record.UnavailableValue;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ValueType;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Reads one part of a join's key from records, as the type of its column. */
final class KeyPart {
  private final FieldPath path;
  private final Coercion schemaless;
  private final SchemaPlans<Coercion> bySchema;

  KeyPart(FieldPath path, ValueType type) {
    this.path = path;
    this.schemaless = type.from(null);
    this.bySchema = new SchemaPlans<>(type::from);
  }

  @Nullable Object read(ConnectRecord<?> record, Object row) {
    SchemaAndValue found = path.read(record, row);
    Object value = found.value();
    if (value == null) {
      return null;
    }
    try {
      if (UnavailableValue.is(value)) {
        throw new BadRecordException(
            "the source left the value out as unchanged; set REPLICA IDENTITY FULL on the source"
                + " table");
      }
      return (found.schema() == null ? schemaless : bySchema.get(found.schema())).apply(value);
    } catch (BadRecordException e) {
      throw e.at("join key " + path);
    }
  }
}
