package io.tenon.connect.sql.planner;

import io.tenon.connect.sql.analyzer.ExpressionBinder;
import io.tenon.connect.sql.analyzer.ExpressionTrees;
import io.tenon.connect.sql.eval.ParameterType;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.FunctionCall;
import io.tenon.connect.sql.tree.InputReference;
import io.tenon.connect.sql.tree.OperatorCall;
import io.tenon.connect.sql.tree.SqlOperator;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.TypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * An ON condition, split into the equalities between the two sides and the rest. Its expressions
 * read a joined row.
 */
final class JoinCondition {
  final List<KeyPair> pairs = new ArrayList<>();
  private final List<Expression> others = new ArrayList<>();
  private final int rightOffset;

  /** Two expressions that must be equal, each of which reads only its own side. */
  record KeyPair(Expression left, Expression right) {
    Expression of(JoinSide side) {
      return side == JoinSide.LEFT ? left : right;
    }

    /** Returns the type in which the two are compared. */
    Schema type() {
      return SelectList.typeOf(coalesced());
    }

    Expression coalesced() {
      return new FunctionCall(left.location(), "COALESCE", left, right);
    }
  }

  /** The right side's columns start at this index of a joined row. */
  JoinCondition(Expression on, int rightOffset) {
    this.rightOffset = rightOffset;
    new ExpressionBinder().bindAs(on, ParameterType.BOOLEAN, DataType.BOOLEAN);
    add(on);
  }

  /** Returns the expression with each column's index moved by this much. */
  static Expression shifted(Expression expression, IntUnaryOperator move) {
    return expression instanceof InputReference column
        ? new InputReference(
            column.location(), move.applyAsInt(column.index()), column.name(), column.type())
        : expression.mapChildren(child -> shifted(child, move));
  }

  /**
   * Returns a pair for each column of a table's key, or null if the condition leaves one out.
   *
   * @param spellings for each of those columns, the expressions that equal it
   */
  @Nullable List<KeyPair> covering(JoinSide side, List<List<Expression>> spellings) {
    List<KeyPair> covering = new ArrayList<>();
    for (List<Expression> column : spellings) {
      pairs.stream()
          .filter(pair -> column.contains(pair.of(side)) && keepsKeysApart(pair.of(side), pair))
          .findFirst()
          .ifPresent(covering::add);
    }
    return covering.isEmpty() || covering.size() < spellings.size() ? null : covering;
  }

  /** Returns what must hold beside the equality of these pairs, or null if nothing must. */
  @Nullable Expression residual(List<KeyPair> keys) {
    List<Expression> rest = new ArrayList<>(others);
    pairs.stream()
        .filter(pair -> !keys.contains(pair))
        .forEach(
            pair ->
                rest.add(
                    new OperatorCall(
                        pair.left.location(), SqlOperator.EQUAL, List.of(pair.left, pair.right))));
    if (rest.size() < 2) {
      return rest.isEmpty() ? null : rest.get(0);
    }
    return new OperatorCall(rest.get(0).location(), SqlOperator.AND, rest);
  }

  private void add(Expression condition) {
    if (condition instanceof OperatorCall call && call.operator() == SqlOperator.AND) {
      call.operands().forEach(this::add);
      return;
    } else if (condition instanceof OperatorCall call && call.operator() == SqlOperator.EQUAL) {
      Expression first = call.operands().get(0);
      Expression second = call.operands().get(1);
      JoinSide side = sideOf(first);
      if (side != null && sideOf(second) == side.other()) {
        pairs.add(side == JoinSide.LEFT ? new KeyPair(first, second) : new KeyPair(second, first));
        return;
      }
    }
    others.add(condition);
  }

  /** Returns the one side whose columns the expression reads, or null. */
  private @Nullable JoinSide sideOf(Expression expression) {
    List<JoinSide> sides =
        ExpressionTrees.nodes(expression).stream()
            .filter(InputReference.class::isInstance)
            .map(
                column ->
                    ((InputReference) column).index() < rightOffset
                        ? JoinSide.LEFT
                        : JoinSide.RIGHT)
            .distinct()
            .toList();
    return sides.size() == 1 ? sides.get(0) : null;
  }

  /** Two BIGINTs can be one DOUBLE, and two texts one time, so such a column is no key there. */
  private static boolean keepsKeysApart(Expression column, KeyPair pair) {
    TypeKind own = DataType.of(SelectList.typeOf(column)).kind();
    TypeKind compared = DataType.of(pair.type()).kind();
    return own == compared
        || own == TypeKind.INT
        || own == TypeKind.DATE
        || compared == TypeKind.DECIMAL;
  }
}
