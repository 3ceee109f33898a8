package io.tenon.connect.converters.avro;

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
final class RecordReader implements AvroValueReader {
  private final Schema schema;
  private final int size;
  private final Supplier<List<Step>> planner;
  private Step @Nullable [] planned;

  /** One value, from the message or from a default. With no field, it is read and left. */
  record Step(String name, @Nullable Field field, AvroValueReader reader) {
    Step {
      field = field == null ? null : Rows.nameless(field);
    }
  }

  RecordReader(Schema schema, Supplier<List<Step>> planner) {
    this.schema = schema;
    this.planner = planner;
    size = AllocationLimit.ofStruct(schema);
  }

  @Override
  public Object read(AvroInput in) throws IOException {
    if (planned == null) {
      planned = planner.get().toArray(Step[]::new);
    }
    Struct struct = new Struct(schema);
    in.nesting.enter();
    in.budget.spend(size);
    for (Step step : planned) {
      try {
        Object value = step.reader.read(in);
        if (value != null && step.field != null) {
          struct.put(step.field, value);
        }
      } catch (BadRecordException e) {
        throw ValuePaths.inField(step.name, e);
      }
    }
    in.nesting.leave();
    return struct;
  }
}
