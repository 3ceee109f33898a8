package io.tenon.connect.sql.eval;

import java.util.List;

/** A bound call of a table function, which holds its result for the current record. */
public final class TableFunctionCall {
  private final BoundExpression array;
  private List<?> elements = List.of();

  public TableFunctionCall(BoundExpression array) {
    this.array = array;
  }

  /** Evaluates the call for a record, and returns the number of elements. */
  public int load(EvaluationContext context) {
    elements = array.evaluator().evaluate(context) instanceof List<?> list ? list : List.of();
    return elements.size();
  }

  /** Returns an expression for the context's current element, which is null past the last. */
  public BoundExpression currentElement() {
    return new BoundExpression(
        array.type().member(),
        context -> context.element() < elements.size() ? elements.get(context.element()) : null);
  }
}
