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

  /**
   * Starts a Struct schema that copies everything from another schema except its fields and its
   * default.
   */
  public static SchemaBuilder like(Schema schema) {
    SchemaBuilder builder = described(SchemaBuilder.struct(), schema);
    return schema.isOptional() ? builder.optional() : builder;
  }

  /**
   * Returns the schema as optional and with no default, so that a null stays null. A Struct value
   * must be copied to have the new schema.
   */
  public static Schema nullable(Schema schema) {
    if (schema.isOptional() && schema.defaultValue() == null) {
      return schema;
    }
    return copy(schema).optional().build();
  }

  /** Returns the schema as required and with no default. */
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

  /**
   * Sets a field of a new Struct. A null is skipped, because the field is null already and {@code
   * Struct.put} would refuse a null for a required field with a default.
   */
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

  /**
   * Returns a Struct whose first fields are copied from {@code row}, and whose other fields are
   * null.
   */
  public Struct startingWith(Struct row) {
    Struct copy = create();
    List<Field> own = row.schema().fields();
    for (int i = 0; i < own.size(); i++) {
      put(copy, i, Rows.get(row, own.get(i)));
    }
    return copy;
  }
}
