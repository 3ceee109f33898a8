package io.tenon.connect.sql.planner;

import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.sql.analyzer.ExpressionAnalyzer;
import io.tenon.connect.sql.analyzer.ExpressionBinder;
import io.tenon.connect.sql.analyzer.ExpressionTrees;
import io.tenon.connect.sql.analyzer.Scope;
import io.tenon.connect.sql.eval.FieldAccess;
import io.tenon.connect.sql.function.AggregateFunction;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.tree.ColumnReference;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.FieldReference;
import io.tenon.connect.sql.tree.FunctionCall;
import io.tenon.connect.sql.tree.Identifier;
import io.tenon.connect.sql.tree.InputReference;
import io.tenon.connect.sql.tree.NodeLocation;
import java.util.List;

/** Replaces the names in a query's expressions with references to the columns of its input. */
final class NameResolver {
  private final List<RowField> fields;
  private final Scope scope;

  NameResolver(List<RowField> fields, List<String> qualifiers) {
    this.fields = fields;
    scope = Scope.schemaless(qualifiers);
  }

  /** Resolves an item of a select list, which may be a star and may call a table function. */
  Expression resolveItem(Expression item) {
    return replaceNames(ExpressionAnalyzer.analyzeInScript(item, scope, true));
  }

  /** Resolves an expression that may call aggregate functions. */
  Expression resolve(Expression expression) {
    return replaceNames(ExpressionAnalyzer.analyzeInScript(expression, scope, false));
  }

  /** Resolves an expression of a clause that is computed for each row. */
  Expression resolveScalar(Expression expression, String clause) {
    Expression resolved = resolve(expression);
    requireNoAggregate(
        resolved, clause + " takes no aggregate function; use HAVING, or a subquery");
    return resolved;
  }

  static void requireNoAggregate(Expression expression, String problem) {
    for (Expression node : ExpressionTrees.nodes(expression)) {
      if (AggregateFunction.calledBy(node) != null) {
        throw node.location().semanticError(problem);
      }
    }
  }

  boolean hasColumn(Identifier name) {
    return indexOf(name) >= 0;
  }

  InputReference column(Identifier name, NodeLocation location) {
    int index = indexOf(name);
    if (index < 0) {
      List<String> names = fields.stream().skip(RowField.FIRST_COLUMN).map(RowField::name).toList();
      String hint =
          location.text().startsWith("\"")
              ? "; text takes single quotes"
              : Spelling.suggestion(name.value(), names);
      throw location.semanticError(
          "there is no column " + Names.quote(name.value()) + " among " + names + hint);
    }
    return column(index, location);
  }

  InputReference column(int index, NodeLocation location) {
    return fields.get(index).at(index, location);
  }

  private int indexOf(Identifier name) {
    int index =
        Names.indexOf(
            name.value(),
            fields.stream().map(RowField::name).toList(),
            name.location()::semanticError);
    return index == RowField.POSITION ? -1 : index;
  }

  private Expression replaceNames(Expression node) {
    if (node instanceof ColumnReference column) {
      return column(column.name(), column.location());
    } else if (node instanceof FunctionCall call && call.name().value().equals("HEADER")) {
      throw node.location()
          .semanticError("in a script, declare a column for it, as in trace BYTES HEADER('trace')");
    } else if (node instanceof FunctionCall call
        && AggregateFunction.calledBy(call) != null
        && call.arguments().isEmpty()) {
      // As in ksqlDB, a star or no argument at all stands for ROWTIME, which is never null.
      Expression filter = call.filter();
      return new FunctionCall(
          call.location(),
          call.name(),
          List.of(column(RowField.ROWTIME, call.location())),
          false,
          false,
          filter == null ? null : replaceNames(filter));
    }
    Expression resolved = node.mapChildren(this::replaceNames);
    return resolved instanceof FieldReference field ? withDeclaredSpelling(field) : resolved;
  }

  /** Two references to one field of a STRUCT are then equal, however each is spelt. */
  private static FieldReference withDeclaredSpelling(FieldReference field) {
    String name = field.field().value();
    if (ExpressionTrees.nodes(field).stream()
        .allMatch(node -> AggregateFunction.calledBy(node) == null)) {
      name =
          FieldAccess.spelling(
              field.location(), name, new ExpressionBinder().bind(field.parent()).type());
    }
    return new FieldReference(
        field.location(), field.parent(), new Identifier(field.field().location(), name, true));
  }
}
