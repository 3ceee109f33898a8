package io.tenon.connect.core.join;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.record.StructShape;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Coercion;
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
  private final StructShape rowShape;
  private final SchemaPlans<StructShape> joinedShapes =
      new SchemaPlans<>(own -> new StructShape(joinedSchema(own)));

  /**
   * The field {@code into} holds all matching rows if {@code asArray} is set, and otherwise the
   * first.
   */
  JoinOutput(List<Field> columns, @Nullable String into, boolean asArray) {
    this.columns = columns;
    this.schemaless = columns.stream().map(column -> Schemaless.from(column.schema())).toList();
    this.into = into;
    this.asArray = asArray;
    SchemaBuilder row = SchemaBuilder.struct();
    columns.stream()
        .filter(column -> column.schema() != null)
        .forEach(column -> row.field(column.name(), column.schema()));
    rowShape = new StructShape((asArray ? row : row.optional()).build());
  }

  Object join(Object row, List<@Nullable Object[]> matches) {
    for (int i = 0; i < matches.size() && (asArray || i == 0); i++) {
      for (Object value : matches.get(i)) {
        if (value instanceof LookupTable.UnreadableValue unreadable) {
          throw new BadRecordException(unreadable.problem());
        }
      }
    }
    return row instanceof Struct struct
        ? joinStruct(struct, matches)
        : joinMap((Map<?, ?>) row, matches);
  }

  /** The schema of joined rows, or null for rows that have none. */
  @Nullable Schema schemaOf(@Nullable Schema row) {
    return row == null ? null : joinedShapes.get(row).schema();
  }

  private Struct joinStruct(Struct row, List<@Nullable Object[]> matches) {
    StructShape shape = joinedShapes.get(row.schema());
    Struct joined = shape.startingWith(row);
    int first = row.schema().fields().size();
    if (into != null) {
      shape.put(
          joined, first, intoValue(matches, match -> rowShape.putAll(rowShape.create(), 0, match)));
    } else if (!matches.isEmpty()) {
      shape.putAll(joined, first, matches.get(0));
    }
    return joined;
  }

  private Map<Object, @Nullable Object> joinMap(Map<?, ?> row, List<@Nullable Object[]> matches) {
    Map<Object, @Nullable Object> joined = new LinkedHashMap<>(row);
    if (into == null) {
      return addColumns(joined, matches.isEmpty() ? null : matches.get(0));
    }
    add(joined, into, intoValue(matches, match -> addColumns(new LinkedHashMap<>(), match)));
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

  private @Nullable Object intoValue(
      List<@Nullable Object[]> matches, Function<@Nullable Object[], Object> form) {
    if (asArray) {
      return matches.stream().map(form).toList();
    }
    return matches.isEmpty() ? null : form.apply(matches.get(0));
  }

  private Schema joinedSchema(Schema own) {
    if (rowShape.schema().fields().size() < columns.size()) {
      throw new MisconfigurationException(
          "the record has a schema, and the table has none to give its columns; declare them in"
              + " value.format.schema, and those of its key in key.format.schema");
    }
    SchemaBuilder joined = StructShape.like(own);
    own.fields().forEach(field -> joined.field(field.name(), field.schema()));
    Schema held =
        asArray ? SchemaBuilder.array(rowShape.schema()).optional().build() : rowShape.schema();
    for (Field field : into == null ? columns : List.of(new Field(into, 0, held))) {
      if (own.field(field.name()) != null) {
        throw new MisconfigurationException(nameClash(field.name()));
      }
      joined.field(field.name(), field.schema());
    }
    return joined.build();
  }

  private static void add(Map<Object, @Nullable Object> map, String name, @Nullable Object value) {
    if (map.containsKey(name)) {
      throw new BadRecordException(nameClash(name));
    }
    map.put(name, value);
  }

  private static String nameClash(String name) {
    return "the record already has a field "
        + Names.quote(name)
        + "; give the joined one another name with select's AS, or with into";
  }
}
