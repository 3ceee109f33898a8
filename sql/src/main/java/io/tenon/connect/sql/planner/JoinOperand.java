package io.tenon.connect.sql.planner;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.sql.analyzer.ExpressionTrees;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.planner.JoinCondition.KeyPair;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.InputReference;
import io.tenon.connect.sql.tree.NodeLocation;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One side of a join as the script has it. Its methods give expressions of the joined row.
 *
 * @param fields its fields, named as the joined row names them
 * @param offset where its fields start in the joined row
 */
record JoinOperand(
    JoinSide side, QueryInput input, List<RowField> fields, int offset, NodeLocation location) {
  /** Returns whether the keys make the two sides' windows meet, so that both expire together. */
  static boolean shareWindows(List<KeyPair> keys, JoinOperand one, JoinOperand other) {
    return keys.stream().anyMatch(pair -> one.isBound(pair) && other.isBound(pair));
  }

  PlannedRelation rows() {
    return input.rows();
  }

  InputReference column(int index) {
    return fields.get(index).at(offset + index, location);
  }

  /** Returns, for each column that tells its rows apart, the expressions that equal it. */
  List<List<Expression>> identity() {
    List<Integer> identity = rows().missingKey() == null ? rows().identity() : List.of();
    return IntStream.range(0, identity.size())
        .mapToObj(
            i ->
                i < input.spellings().size()
                    ? spellings(i).always()
                    : List.<Expression>of(column(identity.get(i))))
        .toList();
  }

  /** Returns the ways to select the column at this index of its key. */
  QueryInput.KeySpellings spellings(int key) {
    if (input.spellings().isEmpty()) {
      return new QueryInput.KeySpellings(List.of(column(rows().keys().get(key))), List.of());
    }
    QueryInput.KeySpellings own = input.spellings().get(key);
    return new QueryInput.KeySpellings(joined(own.always()), joined(own.unlessPadded()));
  }

  /** Returns the expression in terms of this side's own rows. */
  Expression own(Expression expression) {
    return JoinCondition.shifted(expression, index -> index - offset);
  }

  /**
   * Returns the expression with WINDOWSTART or WINDOWEND in place of this side's copies of them.
   */
  Expression withOwnBounds(Expression expression) {
    WindowExpiry expiry = rows().expiry();
    if (expiry != null && rows().window() != null && expression instanceof InputReference copy) {
      Integer bound = expiry.bounds().get(copy.index() - offset);
      return bound == null ? copy : column(bound);
    }
    return expression.mapChildren(this::withOwnBounds);
  }

  /** Returns how often the expression reads a bound of this side's windows. */
  long boundsIn(Expression expression) {
    return ExpressionTrees.nodes(expression).stream()
        .filter(
            node ->
                node instanceof InputReference column
                    && RowField.isWindowBound(column.index() - offset))
        .count();
  }

  /** Says how to mend a condition that does not cover this table's key. */
  String keyAdvice() {
    PlannedRelation.MissingKey missing = rows().missingKey();
    if (missing != null) {
      return "the table's query leaves out its key "
          + missing.key()
          + "; select that, and join on it";
    }
    String columns =
        rows().identity().stream()
            .map(
                index ->
                    rows().keys().contains(index)
                        ? input.describeKey(rows().node().fields().get(index).at(index, location))
                        : RowField.METADATA.get(index).name())
            .collect(joining(", "));
    return "a table is joined by its whole key, so give "
        + columns
        + " of "
        + input.sources().stream().map(FromSource::name).collect(joining(" and "))
        + " an equality with a value of its type from the other side. To join on other columns,"
        + " GROUP BY them first";
  }

  private boolean isBound(KeyPair pair) {
    WindowExpiry expiry = rows().expiry();
    return expiry != null && expiry.tellsWindow(own(pair.of(side)));
  }

  private List<Expression> joined(List<Expression> expressions) {
    return expressions.stream()
        .map(each -> JoinCondition.shifted(each, index -> index + offset))
        .toList();
  }
}
