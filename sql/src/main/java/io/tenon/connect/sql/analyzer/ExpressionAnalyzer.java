package io.tenon.connect.sql.analyzer;

import io.tenon.connect.sql.function.AggregateFunction;
import io.tenon.connect.sql.function.FunctionDescriptor;
import io.tenon.connect.sql.function.FunctionKind;
import io.tenon.connect.sql.function.FunctionRegistry;
import io.tenon.connect.sql.function.FunctionSignature;
import io.tenon.connect.sql.parser.UnsupportedSyntax;
import io.tenon.connect.sql.tree.AllColumns;
import io.tenon.connect.sql.tree.CaseExpression;
import io.tenon.connect.sql.tree.Cast;
import io.tenon.connect.sql.tree.ColumnReference;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.ExpressionVisitor;
import io.tenon.connect.sql.tree.FieldReference;
import io.tenon.connect.sql.tree.FunctionCall;
import io.tenon.connect.sql.tree.Identifier;
import io.tenon.connect.sql.tree.InputReference;
import io.tenon.connect.sql.tree.Literal;
import io.tenon.connect.sql.tree.OperatorCall;
import io.tenon.connect.sql.tree.StructConstructor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Checks the rules of an expression that need no types, and tells relations from columns. Throws
 * {@code SemanticException}. {@link ExpressionBinder} checks the types later, once for each schema.
 */
public final class ExpressionAnalyzer implements ExpressionVisitor<Expression> {
  private final Scope scope;
  private final Set<String> columns = new LinkedHashSet<>();
  private boolean allowsTableFunction;
  private boolean allowsAggregates;
  private boolean readsPosition;
  private boolean explodes;

  private ExpressionAnalyzer(Scope scope, boolean allowsTableFunction) {
    this.scope = scope;
    this.allowsTableFunction = allowsTableFunction;
  }

  /** Analyzes an expression that must give one value. */
  public static ExpressionAnalysis analyze(Expression expression, Scope scope) {
    ExpressionAnalyzer analyzer = new ExpressionAnalyzer(scope, false);
    return analyzer.result(expression.accept(analyzer));
  }

  /** Analyzes an item of a select list, which may be a star and may call table functions. */
  static ExpressionAnalysis analyzeSelectItem(Expression item, Scope scope) {
    ExpressionAnalyzer analyzer = new ExpressionAnalyzer(scope, true);
    return analyzer.result(
        item instanceof AllColumns star ? analyzer.analyzeStar(star) : item.accept(analyzer));
  }

  /**
   * Analyzes an expression of a script. Its planner decides where an aggregate may stand.
   *
   * @param isSelectItem whether it may be a star and may call table functions
   */
  public static Expression analyzeInScript(
      Expression expression, Scope scope, boolean isSelectItem) {
    ExpressionAnalyzer analyzer = new ExpressionAnalyzer(scope, isSelectItem);
    analyzer.allowsAggregates = true;
    return isSelectItem && expression instanceof AllColumns star
        ? analyzer.analyzeStar(star)
        : expression.accept(analyzer);
  }

  @Override
  public Expression visitAllColumns(AllColumns node) {
    throw node.location().semanticError("a star must be the whole of an item");
  }

  @Override
  public Expression visitCase(CaseExpression node) {
    return analyzeChildren(node);
  }

  @Override
  public Expression visitCast(Cast node) {
    return analyzeChildren(node);
  }

  @Override
  public Expression visitColumnReference(ColumnReference node) {
    Identifier qualifier = node.qualifier();
    if (qualifier != null && !scope.hasRelation(qualifier)) {
      return analyzeChildren(
          new FieldReference(node.location(), new ColumnReference(qualifier), node.name()));
    }
    PseudoColumn pseudo = PseudoColumn.of(node);
    if (pseudo == null) {
      columns.add(node.name().value());
    } else {
      readsPosition |= pseudo.isPosition();
    }
    return node;
  }

  @Override
  public Expression visitFieldReference(FieldReference node) {
    return analyzeChildren(node);
  }

  @Override
  public Expression visitFunctionCall(FunctionCall node) {
    if (AggregateFunction.calledBy(node) != null) {
      if (!allowsAggregates) {
        throw UnsupportedSyntax.aggregateInTransform(node.name());
      }
      return analyzeChildren(node);
    }
    FunctionDescriptor function = FunctionRegistry.resolve(node.name());
    if (node.isDistinct() || node.filter() != null) {
      throw node.location().semanticError("only an aggregate function takes DISTINCT or FILTER");
    }
    FunctionSignature signature = function.signature();
    if (node.hasStar() || !signature.accepts(node.arguments().size())) {
      throw node.location().semanticError("it is called as " + signature);
    }
    readsPosition |= !function.determinism().isDeterministic(node.arguments().size());
    FunctionCall call = signature.startsWithTimeUnit() ? withUnitAsLiteral(node) : node;
    return function.kind() == FunctionKind.TABLE
        ? analyzeTableFunction(call)
        : analyzeChildren(call);
  }

  @Override
  public Expression visitInputReference(InputReference node) {
    return node;
  }

  @Override
  public Expression visitLiteral(Literal node) {
    return node;
  }

  @Override
  public Expression visitOperatorCall(OperatorCall node) {
    return analyzeChildren(node);
  }

  @Override
  public Expression visitStructConstructor(StructConstructor node) {
    Set<String> names = new HashSet<>();
    for (Identifier name : node.names()) {
      if (!names.add(name.value())) {
        throw name.location().semanticError("the STRUCT has this field twice");
      }
    }
    return analyzeChildren(node);
  }

  private Expression analyzeStar(AllColumns star) {
    Identifier qualifier = star.qualifier();
    return analyzeChildren(
        qualifier == null || scope.hasRelation(qualifier)
            ? star
            : new AllColumns(star.location(), null, new ColumnReference(qualifier)));
  }

  private Expression analyzeTableFunction(FunctionCall call) {
    if (!allowsTableFunction) {
      throw call.location()
          .semanticError(
              call.name().value() + " belongs among the items of a SELECT, and not inside another");
    }
    explodes = true;
    allowsTableFunction = false;
    Expression analyzed = analyzeChildren(call);
    allowsTableFunction = true;
    return analyzed;
  }

  private Expression analyzeChildren(Expression node) {
    return node.mapChildren(child -> child.accept(this));
  }

  private ExpressionAnalysis result(Expression analyzed) {
    return new ExpressionAnalysis(analyzed, List.copyOf(columns), readsPosition, explodes);
  }

  /** The parser reads the bare word in {@code TIMESTAMPADD(DAYS, ...)} as a column. */
  private static FunctionCall withUnitAsLiteral(FunctionCall call) {
    List<Expression> arguments = new ArrayList<>(call.arguments());
    if (arguments.get(0) instanceof ColumnReference word
        && word.qualifier() == null
        && !word.name().quoted()) {
      arguments.set(
          0, new Literal(word.location(), Literal.LiteralKind.STRING, word.name().value()));
    }
    return new FunctionCall(call.location(), call.name(), arguments, false, false, null);
  }
}
