package io.tenon.connect.core.record;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.StructShape;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Copies Debezium's change events with other rows in them. For use by one thread. */
public final class EnvelopeCopier {
  private final SchemaPlans<SchemaPlans<StructShape>> shapes =
      new SchemaPlans<>(own -> new SchemaPlans<>(row -> new StructShape(withRows(own, row))));

  /**
   * In a Struct, both rows must have one schema: they share a name, which Avro allows only one
   * schema to have.
   *
   * @param rowSchema that schema, or null if the envelope is a map
   */
  public Object copy(
      Object envelope,
      @Nullable Schema rowSchema,
      @Nullable Object before,
      @Nullable Object after) {
    if (envelope instanceof Struct struct) {
      if (rowSchema == null) {
        throw new MisconfigurationException(
            "the rows of a change event with a schema must be Structs");
      }
      StructShape shape = shapes.get(struct.schema()).get(rowSchema);
      Struct copy = shape.create();
      for (Field field : struct.schema().fields()) {
        Object row = field.name().equals(Envelope.AFTER) ? after : before;
        shape.put(copy, field.index(), isRow(field) ? row : Rows.get(struct, field));
      }
      return copy;
    }
    Map<Object, @Nullable Object> copy = new LinkedHashMap<>((Map<?, ?>) envelope);
    copy.replace(Envelope.BEFORE, before);
    copy.replace(Envelope.AFTER, after);
    return copy;
  }

  private static Schema withRows(Schema own, Schema row) {
    SchemaBuilder envelope = StructShape.like(own);
    own.fields()
        .forEach(field -> envelope.field(field.name(), isRow(field) ? row : field.schema()));
    return envelope.build();
  }

  private static boolean isRow(Field field) {
    return (field.name().equals(Envelope.AFTER) || field.name().equals(Envelope.BEFORE))
        && field.schema().type() == Schema.Type.STRUCT;
  }
}
