package io.tenon.connect.sql.plan;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.record.StructShape;
import io.tenon.connect.sql.analyzer.ExpressionBinder;
import io.tenon.connect.sql.analyzer.OutputColumn;
import io.tenon.connect.sql.analyzer.PseudoColumn;
import io.tenon.connect.sql.analyzer.ScopedRelation;
import io.tenon.connect.sql.eval.BoundExpression;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.sql.eval.Evaluator;
import io.tenon.connect.sql.eval.FieldAccess;
import io.tenon.connect.sql.tree.AllColumns;
import io.tenon.connect.sql.tree.ColumnReference;
import io.tenon.connect.sql.tree.FieldReference;
import io.tenon.connect.sql.tree.NodeLocation;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.TypeKind;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Builds rows as Structs of one schema. */
final class StructRowBuilder implements RowBuilder {
  private final SchemaBuilder fields;
  private final List<Evaluator> evaluators = new ArrayList<>();
  private final StructShape shape;

  /** The fields are added to {@code schema}. */
  StructRowBuilder(List<OutputColumn> items, ExpressionBinder binder, SchemaBuilder schema) {
    fields = schema;
    for (OutputColumn item : items) {
      if (item.expression() instanceof AllColumns star) {
        expand(star, binder);
      } else {
        add(item.location(), spelling(item, binder), binder.bindSelectItem(item.expression()));
      }
    }
    shape = new StructShape(fields.build());
  }

  @Override
  public Schema schema() {
    return shape.schema();
  }

  @Override
  public Object build(EvaluationContext context, boolean nullOnError) {
    Struct struct = shape.create();
    for (int i = 0; i < evaluators.size(); i++) {
      shape.put(struct, i, RowBuilder.evaluate(evaluators.get(i), context, nullOnError));
    }
    return struct;
  }

  private void expand(AllColumns star, ExpressionBinder binder) {
    BoundExpression parent = star.parent() == null ? null : binder.bind(star.parent());
    DataType type =
        parent == null ? requireNonNull(binder.columnsOf(star).relation().row()) : parent.type();
    if (type.kind() != TypeKind.STRUCT) {
      throw star.location()
          .semanticError(
              "beside a schema, only a STRUCT has fields to take, and this is "
                  + type.withArticle());
    }
    for (Field field : type.fields()) {
      add(
          star.location(),
          field.name(),
          parent == null ? binder.columnsOf(star).field(field) : FieldAccess.of(parent, field));
    }
  }

  private void add(NodeLocation location, String name, BoundExpression value) {
    BoundExpression asField = value.asField();
    if (asField.type().schema() == null) {
      throw location.semanticError(
          "its type depends on each record, and a Struct's field needs one; CAST it");
    } else if (fields.field(name) != null) {
      throw location.semanticError(OutputColumn.duplicateName(name));
    }
    fields.field(name, asField.type().schema());
    evaluators.add(asField.evaluator());
  }

  /** With no alias, a field keeps the spelling that the input gave it. */
  private static String spelling(OutputColumn item, ExpressionBinder binder) {
    String name = requireNonNull(item.name());
    if (item.alias() == null
        && item.expression() instanceof ColumnReference column
        && PseudoColumn.of(column) == null) {
      ScopedRelation relation = binder.columnsOf(column).relation();
      return FieldAccess.spelling(item.location(), name, relation.row(), relation.key());
    } else if (item.alias() == null && item.expression() instanceof FieldReference member) {
      return FieldAccess.spelling(item.location(), name, binder.bind(member.parent()).type());
    }
    return name;
  }
}
