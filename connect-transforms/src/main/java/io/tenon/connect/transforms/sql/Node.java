package io.tenon.connect.transforms.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A parsed expression. */
@FunctionalInterface
interface Node {
  /** Checks types and compiles. Throws {@link SemanticException}. */
  BoundExpression bind(Scope scope);

  /** A column of the record. Its name is the name of its result. */
  record ColumnRef(NodeLocation location, String name) implements Node {
    @Override
    public BoundExpression bind(Scope scope) {
      return ColumnBinder.operand(scope, location, name).asColumn(name);
    }
  }

  /** A word such as ROWTIME. */
  record Pseudo(String name, Node meaning) implements Node {
    @Override
    public BoundExpression bind(Scope scope) {
      return meaning.bind(scope);
    }
  }

  /** {@code parent->name}. */
  record Member(NodeLocation location, Node parent, String name) implements Node {
    @Override
    public BoundExpression bind(Scope scope) {
      return FieldAccess.named(parent.bind(scope), location, name).asColumn(name);
    }
  }

  /** An operator or a function, with its operands. */
  static Node of(
      NodeLocation location,
      List<Node> operands,
      Function<CallBinding, BoundExpression> operation) {
    return scope -> {
      List<BoundExpression> bound = new ArrayList<>();
      for (Node operand : operands) {
        bound.add(operand.bind(scope));
      }
      return operation.apply(
          UnionOperands.unwrap(new CallBinding(location, bound, scope.epochUnits)));
    };
  }
}
