package io.tenon.connect.converters.data;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Reads the fields of Structs of one schema by position. */
public final class StructFields {
  private final Field[] fields;
  private final boolean[] keepsNull;
  private Schema checked;

  public StructFields(Schema schema) {
    checked = schema;
    fields = schema.fields().toArray(Field[]::new);
    keepsNull = new boolean[fields.length];
    for (Field field : fields) {
      keepsNull[field.index()] =
          field.schema().isOptional() && field.schema().defaultValue() != null;
    }
  }

  public Field field(int index) {
    return fields[index];
  }

  /**
   * Returns the value as a Struct, after checking that its fields are in the expected positions.
   */
  @SuppressWarnings("ReferenceEquality") // This avoids the cost of comparing by content.
  public Struct check(Object value) {
    Struct struct = (Struct) value;
    Schema schema = struct.schema();
    if (schema != checked) {
      if (!names(schema).equals(names(checked))) {
        throw new BadRecordException("the Struct's own schema is not the one that came with it");
      }
      checked = schema;
    }
    return struct;
  }

  /** An explicit null stays null. A required field that was never set has its default. */
  public @Nullable Object get(Struct struct, int index) {
    return keepsNull[index]
        ? struct.getWithoutDefault(fields[index].name())
        : struct.get(fields[index]);
  }

  static List<String> names(Schema schema) {
    return schema.fields().stream().map(Field::name).toList();
  }
}
