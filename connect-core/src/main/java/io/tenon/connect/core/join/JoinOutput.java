package io.tenon.connect.core.join;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Schemaless;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Builds joined values: a Struct from a Struct, and a map from a map. Inputs are not changed. */
final class JoinOutput {
  private final List<Field> columns;
  private final List<Coercion> schemaless;
  private final @Nullable String into;
  private final Schema rowSchema;
  private final SchemaPlans<Schema> joinedSchemas = new SchemaPlans<>(this::joinedSchema);
  private final SchemaPlans<Schema> envelopeSchemas = new SchemaPlans<>(this::envelopeSchema);

  JoinOutput(List<Field> columns, @Nullable String into) {
    this.columns = columns;
    this.schemaless = columns.stream().map(column -> Schemaless.from(column.schema())).toList();
    this.into = into;
    SchemaBuilder row = SchemaBuilder.struct().optional();
    columns.forEach(column -> row.field(column.name(), column.schema()));
    rowSchema = row.build();
  }

  Object join(Object row, @Nullable Object @Nullable [] match) {
    return row instanceof Struct struct
        ? joinStruct(struct, match)
        : joinMap((Map<?, ?>) row, match);
  }

  Object replaceAfter(Object envelope, Object after) {
    if (envelope instanceof Struct struct) {
      Struct copy = new Struct(envelopeSchemas.get(struct.schema()));
      for (Field field : copy.schema().fields()) {
        Object value = Rows.get(struct, field);
        if (field.name().equals(Envelope.AFTER)) {
          value = after;
        } else if (value instanceof Struct before && isRowField(struct.schema(), field.name())) {
          value = joinStruct(before, null);
        }
        put(copy, field.index(), value);
      }
      return copy;
    }
    Map<Object, @Nullable Object> copy = new LinkedHashMap<>((Map<?, ?>) envelope);
    copy.put(Envelope.AFTER, after);
    return copy;
  }

  private Struct joinStruct(Struct row, @Nullable Object @Nullable [] match) {
    Struct joined = new Struct(joinedSchemas.get(row.schema()));
    List<Field> own = row.schema().fields();
    for (Field field : own) {
      put(joined, field.index(), Rows.get(row, field));
    }
    if (match != null) {
      Struct holder = into == null ? joined : new Struct(rowSchema);
      for (int i = 0; i < match.length; i++) {
        put(holder, into == null ? own.size() + i : i, match[i]);
      }
      if (into != null) {
        put(joined, own.size(), holder);
      }
    }
    return joined;
  }

  private Map<Object, @Nullable Object> joinMap(
      Map<?, ?> row, @Nullable Object @Nullable [] match) {
    Map<Object, @Nullable Object> joined = new LinkedHashMap<>(row);
    Map<Object, @Nullable Object> holder = into == null ? joined : new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      Object value = match == null ? null : match[i];
      add(holder, columns.get(i).name(), value == null ? null : schemaless.get(i).apply(value));
    }
    if (into != null) {
      add(joined, into, match == null ? null : holder);
    }
    return joined;
  }

  private Schema joinedSchema(Schema own) {
    SchemaBuilder joined = like(own);
    own.fields().forEach(field -> joined.field(field.name(), field.schema()));
    for (Field field : into == null ? columns : List.of(new Field(into, 0, rowSchema))) {
      if (own.field(field.name()) != null) {
        throw clash(field.name());
      }
      joined.field(field.name(), field.schema());
    }
    return joined.build();
  }

  private Schema envelopeSchema(Schema own) {
    if (own.field(Envelope.AFTER).schema().type() != Schema.Type.STRUCT) {
      throw new MisconfigurationException(
          "the \"after\" of a change event with a schema must be a Struct");
    }
    SchemaBuilder envelope = like(own);
    for (Field field : own.fields()) {
      envelope.field(
          field.name(),
          isRowField(own, field.name()) ? joinedSchemas.get(field.schema()) : field.schema());
    }
    return envelope.build();
  }

  /**
   * Both rows take the new fields: they share a name, which Avro allows only one schema to have.
   */
  private static boolean isRowField(Schema envelope, String name) {
    return (name.equals(Envelope.AFTER) || name.equals(Envelope.BEFORE))
        && envelope.field(name).schema().type() == Schema.Type.STRUCT;
  }

  private static SchemaBuilder like(Schema schema) {
    SchemaBuilder builder =
        SchemaBuilder.struct().name(schema.name()).version(schema.version()).doc(schema.doc());
    if (schema.parameters() != null) {
      builder.parameters(schema.parameters());
    }
    return schema.isOptional() ? builder.optional() : builder;
  }

  /** A new Struct is all nulls already, and would refuse a null for a field that has a default. */
  private static void put(Struct struct, int index, @Nullable Object value) {
    if (value != null) {
      struct.put(struct.schema().fields().get(index), value);
    }
  }

  private static void add(Map<Object, @Nullable Object> map, String name, @Nullable Object value) {
    if (map.containsKey(name)) {
      throw clash(name);
    }
    map.put(name, value);
  }

  private static MisconfigurationException clash(String name) {
    return new MisconfigurationException(
        "the record already has a field "
            + Names.quote(name)
            + "; give the joined one another name with select's AS, or with into");
  }
}
