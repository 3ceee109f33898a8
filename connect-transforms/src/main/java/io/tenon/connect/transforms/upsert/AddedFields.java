package io.tenon.connect.transforms.upsert;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.record.StructShape;
import io.tenon.connect.core.text.Names;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Adds an event's operation and log position to its rows, as fields. Not thread-safe. */
final class AddedFields {
  private final String opField;
  private final String positionField;
  private final SchemaPlans<StructShape> withLongPosition =
      new SchemaPlans<>(row -> shape(row, Schema.OPTIONAL_INT64_SCHEMA));

  /** SQL Server's position has 128 bits. */
  private final SchemaPlans<StructShape> withDecimalPosition =
      new SchemaPlans<>(row -> shape(row, Decimal.builder(0).optional().build()));

  AddedFields(UpsertOptions options) {
    opField = options.opField();
    positionField = options.positionField();
  }

  Object addTo(Object row, ChangeEvent event) {
    if (opField.isEmpty() && positionField.isEmpty()) {
      return row;
    }
    Number position = event.position();
    Object number =
        position instanceof BigInteger whole
            ? new BigDecimal(whole)
            : position == null ? null : (Object) position.longValue();
    Map<String, @Nullable Object> added = new LinkedHashMap<>();
    added.put(opField, event.operation().code());
    added.put(
        positionField,
        number instanceof BigDecimal && row instanceof Map ? number.toString() : number);
    added.remove("");
    if (row instanceof Struct struct) {
      StructShape shape =
          (number instanceof BigDecimal ? withDecimalPosition : withLongPosition)
              .get(struct.schema());
      return shape.putAll(
          shape.startingWith(struct), struct.schema().fields().size(), added.values().toArray());
    }
    Map<Object, @Nullable Object> copy = new LinkedHashMap<>((Map<?, ?>) row);
    added.forEach(
        (name, value) -> {
          if (copy.containsKey(name)) {
            throw new BadRecordException(clash(name));
          }
          copy.put(name, value);
        });
    return copy;
  }

  private StructShape shape(Schema row, Schema position) {
    SchemaBuilder schema = StructShape.like(row);
    row.fields().forEach(field -> schema.field(field.name(), field.schema()));
    for (String name : List.of(opField, positionField)) {
      if (row.field(name) != null) {
        throw new MisconfigurationException(clash(name));
      } else if (!name.isEmpty()) {
        schema.field(name, name.equals(opField) ? Schema.OPTIONAL_STRING_SCHEMA : position);
      }
    }
    return new StructShape(schema.build());
  }

  private static String clash(String name) {
    return "the row already has a field "
        + Names.quote(name)
        + "; choose another name for the new one";
  }
}
