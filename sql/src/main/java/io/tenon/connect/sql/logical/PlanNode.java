package io.tenon.connect.sql.logical;

import io.tenon.connect.sql.aggregate.AggregateBinder;
import io.tenon.connect.sql.aggregate.Aggregator;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.FunctionCall;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A step of a logical plan. Several steps may read one step, so nodes are told apart by identity.
 *
 * <p>A stream's step gives rows. A table's step gives changes, each of a row before and a row
 * after, of which either may be absent.
 */
public sealed interface PlanNode {
  List<RowField> fields();

  boolean isTable();

  /** A step that reads one other step, and unless it says otherwise has that step's columns. */
  sealed interface UnaryNode extends PlanNode {
    PlanNode input();

    @Override
    default List<RowField> fields() {
      return input().fields();
    }

    @Override
    default boolean isTable() {
      return input().isTable();
    }
  }

  /**
   * Reads a topic. For a table it stores each key's row, in order to retract it later.
   *
   * @param stateName the stable name of that store
   * @param ttl how long an unchanged row is kept, or null for ever
   */
  record ScanNode(TopicRelation relation, String stateName, @Nullable Duration ttl)
      implements PlanNode {
    @Override
    public List<RowField> fields() {
      return relation.fields();
    }

    @Override
    public boolean isTable() {
      return relation.isTable();
    }
  }

  /** Marks where a statement starts, for its metrics and its errors. */
  record StatementNode(PlanNode input, String statement) implements UnaryNode {}

  /** Replaces ROWTIME with the value of a BIGINT expression. */
  record EventTimeNode(PlanNode input, Expression time) implements UnaryNode {}

  /** Keeps the rows for which the condition is true. */
  record FilterNode(PlanNode input, Expression condition) implements UnaryNode {}

  /** Keeps the metadata of each row, and computes its other columns. */
  record ProjectNode(PlanNode input, List<Expression> columns, List<RowField> fields)
      implements UnaryNode {}

  /** Gives a row for each element of the table functions' results, with a column for each call. */
  record ExplodeNode(PlanNode input, List<FunctionCall> calls, List<RowField> fields)
      implements UnaryNode {}

  /**
   * Makes a table with a row for each group. Its columns are the keys and then the aggregates.
   *
   * @param stateName the stable name of its shuffle and its store
   * @param ttl how long an unchanged group is kept, or null for ever
   */
  record AggregateNode(
      PlanNode input,
      List<Expression> keys,
      List<FunctionCall> calls,
      List<RowField> fields,
      String statement,
      String stateName,
      @Nullable Duration ttl)
      implements UnaryNode {
    @Override
    public boolean isTable() {
      return true;
    }

    /** Compiles the calls. The result keeps state, so each task needs its own. */
    public List<Aggregator> aggregators() {
      return calls.stream().map(call -> bind(call, input)).toList();
    }

    /** Compiles one call on the rows of a step. Throws {@code SemanticException}. */
    public static Aggregator bind(FunctionCall call, PlanNode input) {
      return AggregateBinder.bind(
          call,
          RowField.METADATA.get(RowField.POSITION).at(RowField.POSITION, call.location()),
          input.isTable());
    }
  }

  /** Writes a statement's rows to a topic. The input has the relation's columns, in their order. */
  record SinkNode(PlanNode input, String statement, TopicRelation relation) implements UnaryNode {}
}
