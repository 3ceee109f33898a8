package io.tenon.connect.core.cdc;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.record.StructShape;
import io.tenon.connect.core.value.Rows;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Copies an envelope with a new operation and new rows, and keeps its other fields. Not
 * thread-safe.
 */
public final class EnvelopeCopier {
  private final SchemaPlans<SchemaPlans<StructShape>> shapes =
      new SchemaPlans<>(own -> new SchemaPlans<>(row -> new StructShape(withRows(own, row))));

  /**
   * In a Struct envelope, both rows get the same schema. Their schemas share a name, and Avro
   * allows only one schema for each name.
   *
   * @param emptySchema the row schema to use if the change has neither row, so that a topic's
   *     schema does not vary
   */
  public Object copy(Object envelope, RowChange change, @Nullable Schema emptySchema) {
    String code = change.operation().code();
    if (envelope instanceof Struct struct) {
      StructShape shape = shapeOf(struct, change, emptySchema);
      Struct copy = shape.create();
      for (Field field : struct.schema().fields()) {
        shape.put(
            copy,
            field.index(),
            switch (field.name()) {
              case Envelope.OP -> code;
              case Envelope.BEFORE -> change.before();
              case Envelope.AFTER -> change.after();
              default -> Rows.get(struct, field);
            });
      }
      return copy;
    }
    Map<Object, @Nullable Object> copy = new LinkedHashMap<>((Map<?, ?>) envelope);
    copy.put(Envelope.OP, code);
    copy.replace(Envelope.BEFORE, change.before());
    copy.replace(Envelope.AFTER, change.after());
    return copy;
  }

  private StructShape shapeOf(Struct envelope, RowChange change, @Nullable Schema emptySchema) {
    Object row = change.after() == null ? change.before() : change.after();
    Schema schema =
        row instanceof Struct struct ? struct.schema() : row == null ? emptySchema : null;
    if (schema == null) {
      throw new MisconfigurationException(
          "the rows of a change event with a schema must be Structs");
    }
    return shapes.get(envelope.schema()).get(schema);
  }

  private static Schema withRows(Schema own, Schema row) {
    SchemaBuilder envelope = StructShape.like(own);
    own.fields()
        .forEach(
            field -> envelope.field(field.name(), Envelope.holdsRow(field) ? row : field.schema()));
    return envelope.build();
  }
}
