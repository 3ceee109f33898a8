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

/** Copies Debezium's change events with another change in them. For use by one thread. */
public final class EnvelopeCopier {
  private final SchemaPlans<SchemaPlans<StructShape>> shapes =
      new SchemaPlans<>(own -> new SchemaPlans<>(row -> new StructShape(withRows(own, row))));

  /**
   * In a Struct, both rows must have one schema: they share a name, which Avro allows only one
   * schema to have.
   *
   * @param emptySchema that schema if the change has no row, so that a topic's schema does not vary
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
