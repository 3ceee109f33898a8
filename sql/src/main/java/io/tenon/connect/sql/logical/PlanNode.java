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
public sealed interface PlanNode
    permits PlanNode.ShuffledNode, PlanNode.UnaryNode, PlanNode.ScanNode, PlanNode.UnionNode {
  List<RowField> fields();

  boolean isTable();

  List<PlanNode> inputs();

  /** Returns whether a row that it has given may later be changed or deleted. */
  default boolean retracts() {
    return isTable();
  }

  /** A step whose input is shuffled by a key, and which keeps state for each key. */
  sealed interface ShuffledNode extends PlanNode permits AggregateNode, JoinNode, RekeyNode {
    String statement();

    /** The stable name of its shuffle and its store. */
    String stateName();

    /**
     * How long after a row's time the watermark makes its state needless, because the row's window
     * is past its retention. It is 0 if the rows do not come from windows.
     */
    long expiryMs();
  }

  /** A step that reads one other step, and unless it says otherwise has that step's columns. */
  sealed interface UnaryNode extends PlanNode {
    PlanNode input();

    @Override
    default List<PlanNode> inputs() {
      return List.of(input());
    }

    @Override
    default List<RowField> fields() {
      return input().fields();
    }

    @Override
    default boolean isTable() {
      return input().isTable();
    }

    @Override
    default boolean retracts() {
      return input().retracts();
    }
  }

  /**
   * Reads a topic. For a table it stores each key's row, in order to retract it later.
   *
   * @param stateName the stable name of that store
   * @param ttl how long an unchanged row is kept, or null for ever
   * @param skipsOwnRecords whether the rows that the script itself writes to the topic are left
   *     out, because a {@link UnionNode} takes them directly
   */
  record ScanNode(
      TopicRelation relation, String stateName, @Nullable Duration ttl, boolean skipsOwnRecords)
      implements PlanNode {
    @Override
    public List<PlanNode> inputs() {
      return List.of();
    }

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

  /**
   * Gives the rows of all its inputs, which are streams with its columns. The planner adds an input
   * for each INSERT, which may come after the statements that read the stream.
   */
  record UnionNode(List<PlanNode> inputs, List<RowField> fields) implements PlanNode {
    @Override
    public boolean isTable() {
      return false;
    }
  }

  /**
   * Replaces ROWTIME with the value of a BIGINT expression.
   *
   * @param name the stable name of its watermark
   */
  record EventTimeNode(PlanNode input, Expression time, String name) implements UnaryNode {}

  /** Keeps the rows for which the condition is true. */
  record FilterNode(PlanNode input, Expression condition) implements UnaryNode {}

  /** Keeps the metadata of each row, and computes its other columns. */
  record ProjectNode(PlanNode input, List<Expression> columns, List<RowField> fields)
      implements UnaryNode {}

  /** Gives a row for each element of the table functions' results, with a column for each call. */
  record ExplodeNode(PlanNode input, List<FunctionCall> calls, List<RowField> fields)
      implements UnaryNode {}

  /**
   * Makes a table with a row for each group, or for each group and window. Its columns are the keys
   * and then the aggregates.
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
      @Nullable Duration ttl,
      @Nullable WindowSpec window,
      long expiryMs)
      implements UnaryNode, ShuffledNode {
    @Override
    public boolean isTable() {
      return true;
    }

    @Override
    public boolean retracts() {
      return window == null || !window.emitsFinal() || window.isSession();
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
          input.retracts());
    }
  }

  /**
   * Brings the results of a foreign-key join back together by their own key. When a row's foreign
   * key changes, its old and its new result come from different partitions, in either order.
   */
  record RekeyNode(JoinNode input, String stateName) implements UnaryNode, ShuffledNode {
    @Override
    public String statement() {
      return input.statement();
    }

    @Override
    public long expiryMs() {
      return input.expiryMs();
    }
  }

  /** Writes a statement's rows to a topic. The input has the relation's columns, in their order. */
  record SinkNode(PlanNode input, String statement, TopicRelation relation) implements UnaryNode {}
}
