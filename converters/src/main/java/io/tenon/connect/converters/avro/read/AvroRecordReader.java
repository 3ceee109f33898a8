package io.tenon.connect.converters.avro.read;

import io.tenon.connect.converters.data.AllocationLimit;
import io.tenon.connect.converters.data.ValuePaths;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Rows;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Decodes a record into a Struct. */
final class AvroRecordReader implements AvroValueReader {
  private final Schema schema;
  private final int size;
  private final Supplier<List<FieldReader>> planner;
  private FieldReader @Nullable [] planned;

  /**
   * Reads one value from the message or from a default. If {@code field} is null, the value is
   * discarded.
   */
  record FieldReader(String name, @Nullable Field field, AvroValueReader reader) {
    FieldReader {
      field = field == null ? null : Rows.nameless(field);
    }
  }

  AvroRecordReader(Schema schema, Supplier<List<FieldReader>> planner) {
    this.schema = schema;
    this.planner = planner;
    size = AllocationLimit.ofStruct(schema);
  }

  @Override
  public Object read(AvroInput in) throws IOException {
    if (planned == null) {
      planned = planner.get().toArray(FieldReader[]::new);
    }
    Struct struct = new Struct(schema);
    in.nesting.enter();
    in.allocations.spend(size);
    for (FieldReader fieldReader : planned) {
      try {
        Object value = fieldReader.reader.read(in);
        if (value != null && fieldReader.field != null) {
          struct.put(fieldReader.field, value);
        }
      } catch (BadRecordException e) {
        throw ValuePaths.inField(fieldReader.name, e);
      }
    }
    in.nesting.leave();
    return struct;
  }
}
