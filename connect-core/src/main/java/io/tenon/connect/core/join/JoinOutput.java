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
import java.util.function.Function;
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
  private final boolean asArray;
  private final Shape rowShape;
  private final SchemaPlans<Shape> joinedShapes =
      new SchemaPlans<>(own -> new Shape(joinedSchema(own)));
  private final SchemaPlans<Shape> envelopeShapes =
      new SchemaPlans<>(own -> new Shape(envelopeSchema(own)));

  /** Fills Structs of one schema by position. */
  private static final class Shape {
    final Schema schema;
    private final Field[] fields;

    Shape(Schema schema) {
      this.schema = schema;
      fields = schema.fields().stream().map(Rows::nameless).toArray(Field[]::new);
    }

    /**
     * A new Struct is all nulls already, and would refuse a null for a field that has a default.
     */
    void put(Struct struct, int index, @Nullable Object value) {
      if (value != null) {
        struct.put(fields[index], value);
      }
    }

    Struct putAll(Struct struct, int from, @Nullable Object[] values) {
      for (int i = 0; i < values.length; i++) {
        put(struct, from + i, values[i]);
      }
      return struct;
    }
  }

  /** With {@code asArray}, {@code into} holds all the rows, and otherwise the first. */
  JoinOutput(List<Field> columns, @Nullable String into, boolean asArray) {
    this.columns = columns;
    this.schemaless = columns.stream().map(column -> Schemaless.from(column.schema())).toList();
    this.into = into;
    this.asArray = asArray;
    SchemaBuilder row = SchemaBuilder.struct();
    columns.forEach(column -> row.field(column.name(), column.schema()));
    rowShape = new Shape((asArray ? row : row.optional()).build());
  }

  Object join(Object row, List<@Nullable Object[]> matches) {
    return row instanceof Struct struct
        ? joinStruct(struct, matches)
        : joinMap((Map<?, ?>) row, matches);
  }

  Object replaceAfter(Object envelope, Object after) {
    if (envelope instanceof Struct struct) {
      Shape shape = envelopeShapes.get(struct.schema());
      Struct copy = new Struct(shape.schema);
      for (Field field : copy.schema().fields()) {
        Object value = Rows.get(struct, field);
        if (field.name().equals(Envelope.AFTER)) {
          value = after;
        } else if (value instanceof Struct before && isRowField(struct.schema(), field.name())) {
          value = widened(before, joinedShapes.get(before.schema()));
        }
        shape.put(copy, field.index(), value);
      }
      return copy;
    }
    Map<Object, @Nullable Object> copy = new LinkedHashMap<>((Map<?, ?>) envelope);
    copy.put(Envelope.AFTER, after);
    return copy;
  }

  private Struct joinStruct(Struct row, List<@Nullable Object[]> matches) {
    Shape shape = joinedShapes.get(row.schema());
    Struct joined = widened(row, shape);
    int first = row.schema().fields().size();
    if (into != null) {
      shape.put(
          joined,
          first,
          held(matches, match -> rowShape.putAll(new Struct(rowShape.schema), 0, match)));
    } else if (!matches.isEmpty()) {
      shape.putAll(joined, first, matches.get(0));
    }
    return joined;
  }

  /** The row with null in each new field. */
  private static Struct widened(Struct row, Shape shape) {
    Struct widened = new Struct(shape.schema);
    List<Field> own = row.schema().fields();
    for (int i = 0; i < own.size(); i++) {
      shape.put(widened, i, Rows.get(row, own.get(i)));
    }
    return widened;
  }

  private Map<Object, @Nullable Object> joinMap(Map<?, ?> row, List<@Nullable Object[]> matches) {
    Map<Object, @Nullable Object> joined = new LinkedHashMap<>(row);
    if (into == null) {
      return addColumns(joined, matches.isEmpty() ? null : matches.get(0));
    }
    add(joined, into, held(matches, match -> addColumns(new LinkedHashMap<>(), match)));
    return joined;
  }

  private Map<Object, @Nullable Object> addColumns(
      Map<Object, @Nullable Object> map, @Nullable Object @Nullable [] match) {
    for (int i = 0; i < columns.size(); i++) {
      Object value = match == null ? null : match[i];
      add(map, columns.get(i).name(), value == null ? null : schemaless.get(i).apply(value));
    }
    return map;
  }

  /** What {@code into} holds. */
  private @Nullable Object held(
      List<@Nullable Object[]> matches, Function<@Nullable Object[], Object> form) {
    if (asArray) {
      return matches.stream().map(form).toList();
    }
    return matches.isEmpty() ? null : form.apply(matches.get(0));
  }

  private Schema joinedSchema(Schema own) {
    SchemaBuilder joined = like(own);
    own.fields().forEach(field -> joined.field(field.name(), field.schema()));
    Schema held =
        asArray ? SchemaBuilder.array(rowShape.schema).optional().build() : rowShape.schema;
    for (Field field : into == null ? columns : List.of(new Field(into, 0, held))) {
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
          isRowField(own, field.name()) ? joinedShapes.get(field.schema()).schema : field.schema());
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
