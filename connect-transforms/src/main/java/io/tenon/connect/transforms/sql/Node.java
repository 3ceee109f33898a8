package io.tenon.connect.transforms.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A parsed expression. */
@FunctionalInterface
interface Node {
  /** Checks types and compiles. Throws {@link SqlMistake}. */
  Expression bind(Scope scope);

  /** A column of the record. Its name is the name of its result. */
  record ColumnRef(Place place, String name) implements Node {
    @Override
    public Expression bind(Scope scope) {
      return Columns.operand(scope, place, name).asColumn(name);
    }
  }

  /** A word such as ROWTIME. */
  record Pseudo(String name, Node meaning) implements Node {
    @Override
    public Expression bind(Scope scope) {
      return meaning.bind(scope);
    }
  }

  /** {@code parent->name}. */
  record Member(Place place, Node parent, String name) implements Node {
    @Override
    public Expression bind(Scope scope) {
      return Members.named(parent.bind(scope), place, name).asColumn(name);
    }
  }

  /** An operator or a function, with its operands. */
  static Node of(Place place, List<Node> operands, Function<Call, Expression> operation) {
    return scope -> {
      List<Expression> bound = new ArrayList<>();
      for (Node operand : operands) {
        bound.add(operand.bind(scope));
      }
      return operation.apply(UnionOperands.unwrapped(new Call(place, bound, scope.bareNumbers)));
    };
  }
}
