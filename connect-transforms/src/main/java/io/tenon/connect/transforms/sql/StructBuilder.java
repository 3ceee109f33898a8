package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.value.StructShape;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Makes Structs of one exact schema. */
final class StructBuilder implements RowBuilder {
  private final SchemaBuilder fields;
  private final List<Evaluator> codes = new ArrayList<>();
  private final StructShape shape;

  /** The fields are added to {@code schema}. */
  StructBuilder(List<Item> items, Scope scope, SchemaBuilder schema) {
    fields = schema;
    for (Item item : items) {
      if (item.node() instanceof TreeBuilder.Star star) {
        expand(star, scope);
      } else {
        add(item.place(), spelling(item, scope), item.bind(scope));
      }
    }
    shape = new StructShape(fields.build());
  }

  @Override
  public Schema schema() {
    return shape.schema();
  }

  @Override
  public Object build(Input input, boolean forgiving) {
    Struct struct = shape.create();
    for (int i = 0; i < codes.size(); i++) {
      shape.put(struct, i, RowBuilder.evaluate(codes.get(i), input, forgiving));
    }
    return struct;
  }

  private void expand(TreeBuilder.Star star, Scope scope) {
    Expression parent = star.parent() == null ? null : star.parent().bind(scope);
    Type type = parent == null ? requireNonNull(scope.row) : parent.type();
    if (type.kind() != Kind.STRUCT) {
      throw star.place()
          .mistake(
              "beside a schema, only a STRUCT has fields to take, and this is "
                  + type.withArticle());
    }
    for (Field field : type.fields()) {
      add(
          star.place(),
          field.name(),
          parent == null ? Columns.of(field) : Members.of(parent, field));
    }
  }

  private void add(Place place, String name, Expression value) {
    Expression stored = value.stored();
    if (stored.type().schema() == null) {
      throw place.mistake(
          "its type depends on each record, and a Struct's field needs one; CAST it");
    } else if (fields.field(name) != null) {
      throw place.mistake(RowBuilder.clash(name));
    }
    fields.field(name, stored.type().schema());
    codes.add(stored.code());
  }

  /** With no alias, a field keeps the spelling that the input gave it. */
  private static String spelling(Item item, Scope scope) {
    String name = requireNonNull(item.name());
    if (item.alias() == null && item.node() instanceof Node.ColumnRef) {
      return Members.spelling(item.place(), name, scope.row, scope.key);
    } else if (item.alias() == null && item.node() instanceof Node.Member member) {
      return Members.spelling(item.place(), name, member.parent().bind(scope).type());
    }
    return name;
  }
}
