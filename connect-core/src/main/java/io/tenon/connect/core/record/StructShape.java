package io.tenon.connect.core.record;

import io.tenon.connect.core.value.Rows;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Fills Structs of one schema by position. */
public final class StructShape {
  private final Schema schema;
  private final Field[] fields;

  public StructShape(Schema schema) {
    this.schema = schema;
    fields = schema.fields().stream().map(Rows::nameless).toArray(Field[]::new);
  }

  /** Starts a Struct's schema that has all of another's but its fields and its default. */
  public static SchemaBuilder like(Schema schema) {
    SchemaBuilder builder = described(SchemaBuilder.struct(), schema);
    return schema.isOptional() ? builder.optional() : builder;
  }

  /** The same schema, in which a null is a null. A Struct must be copied to take it. */
  public static Schema nullable(Schema schema) {
    if (schema.isOptional() && schema.defaultValue() == null) {
      return schema;
    }
    return copy(schema).optional().build();
  }

  /** The same schema, which takes no null. */
  public static Schema required(Schema schema) {
    return copy(schema).build();
  }

  private static SchemaBuilder copy(Schema schema) {
    SchemaBuilder builder =
        switch (schema.type()) {
          case ARRAY -> SchemaBuilder.array(schema.valueSchema());
          case MAP -> SchemaBuilder.map(schema.keySchema(), schema.valueSchema());
          default -> SchemaBuilder.type(schema.type());
        };
    if (schema.type() == Schema.Type.STRUCT) {
      schema.fields().forEach(field -> builder.field(field.name(), field.schema()));
    }
    return described(builder, schema);
  }

  /** Gives the builder the name, version, doc and parameters of a schema. */
  private static SchemaBuilder described(SchemaBuilder builder, Schema as) {
    builder.name(as.name()).version(as.version()).doc(as.doc());
    return as.parameters() == null ? builder : builder.parameters(as.parameters());
  }

  public Schema schema() {
    return schema;
  }

  public Struct create() {
    return new Struct(schema);
  }

  /** A new Struct is all nulls already, and would refuse a null for a field that has a default. */
  public void put(Struct struct, int index, @Nullable Object value) {
    if (value != null) {
      struct.put(fields[index], value);
    }
  }

  public Struct putAll(Struct struct, int from, @Nullable Object[] values) {
    for (int i = 0; i < values.length; i++) {
      put(struct, from + i, values[i]);
    }
    return struct;
  }

  /** A Struct whose first fields are those of {@code row}, with null in the others. */
  public Struct startingWith(Struct row) {
    Struct copy = create();
    List<Field> own = row.schema().fields();
    for (int i = 0; i < own.size(); i++) {
      put(copy, i, Rows.get(row, own.get(i)));
    }
    return copy;
  }
}
