package io.tenon.connect.core.notation;

import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.WireValues;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;

/**
 * The schemas of declared TIME and TIMESTAMP columns, for a message that has digits beyond the
 * milliseconds of Connect's types. They are Debezium's ISO-8601 types: text holds any year to any
 * precision, gives the same column as Connect's types do, and cannot be mistaken for milliseconds.
 */
public final class FineTimeSchemas {
  private FineTimeSchemas() {}

  /** Replaces Connect's times. Returns the very same schema if it has none. */
  public static Schema of(Schema declared) {
    return replace(declared, FineTimeSchemas::toText, new IdentityHashMap<>());
  }

  /** The inverse of {@link #of}, for any schema. Returns the very same one if nothing changes. */
  public static Schema inMillis(Schema schema) {
    return replace(schema, FineTimeSchemas::toMillis, new IdentityHashMap<>());
  }

  private static Schema toText(Schema scalar) {
    ConnectType type = ConnectType.of(scalar);
    if (type != ConnectType.TIME && type != ConnectType.TIMESTAMP) {
      return scalar;
    }
    ConnectType text = type == ConnectType.TIME ? ConnectType.ISO_TIME : ConnectType.ISO_TIMESTAMP;
    return like(
        scalar,
        SchemaBuilder.string().name(text.schemaName()).parameter(ConnectType.IN_UTC, "true"));
  }

  private static Schema toMillis(Schema scalar) {
    if (WireValues.parameter(scalar, ConnectType.IN_UTC) == null) {
      return scalar;
    }
    return like(
        scalar,
        ConnectType.of(scalar) == ConnectType.ISO_TIME ? Time.builder() : Timestamp.builder());
  }

  private static Schema like(Schema original, SchemaBuilder builder) {
    return (original.isOptional() ? builder.optional() : builder).build();
  }

  /** {@code done} also ends the walk of a schema that contains itself. */
  @SuppressWarnings("ReferenceEquality") // An unchanged part is returned as it is.
  private static Schema replace(
      Schema schema, UnaryOperator<Schema> scalars, IdentityHashMap<Schema, Schema> done) {
    if (schema.type().isPrimitive()) {
      return scalars.apply(schema);
    }
    Schema known = done.putIfAbsent(schema, schema);
    if (known != null) {
      return known;
    }
    List<Field> fields = null;
    Schema keys = null;
    Schema values = null;
    boolean changed = false;
    if (schema.type() == Schema.Type.STRUCT) {
      fields = new ArrayList<>();
      for (Field field : schema.fields()) {
        Schema type = replace(field.schema(), scalars, done);
        changed |= type != field.schema();
        fields.add(new Field(field.name(), field.index(), type));
      }
    } else {
      keys = schema.type() == Schema.Type.MAP ? replace(schema.keySchema(), scalars, done) : null;
      values = replace(schema.valueSchema(), scalars, done);
      changed = values != schema.valueSchema() || (keys != null && keys != schema.keySchema());
    }
    Schema result =
        changed
            ? new ConnectSchema(
                schema.type(),
                schema.isOptional(),
                null,
                schema.name(),
                schema.version(),
                schema.doc(),
                schema.parameters(),
                fields,
                keys,
                values)
            : schema;
    done.put(schema, result);
    return result;
  }
}
