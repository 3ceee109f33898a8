package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.core.value.Nested;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.transforms.grammar.SqlParser;
import java.util.List;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** A parsed expression that gives one result for a record. */
public final class ScalarExpression {
  private final Node node;
  private final List<String> columns;
  private final boolean readsPosition;

  /** The builder has built this node and no other. */
  ScalarExpression(Node node, AstBuilder builder) {
    this.node = node;
    columns = List.copyOf(builder.columns);
    readsPosition = builder.readsPosition;
    node.bind(Scope.open());
  }

  /** Gives a Boolean. Throws {@link IllegalArgumentException} with a mistake's position. */
  public static ScalarExpression condition(String source) {
    return of(
        source,
        StatementParser.parse(source, SqlParser::formula).expression(),
        List.of(),
        DataType.BOOLEAN,
        ParameterType.BOOLEAN);
  }

  /** Gives text. The qualifiers are those of {@link SelectPlan#qualifiers}. */
  public static ScalarExpression text(String source, List<String> qualifiers) {
    return of(
        source,
        StatementParser.parse(source, SqlParser::formula).expression(),
        qualifiers,
        DataType.STRING,
        ParameterType.AS_TEXT);
  }

  static ScalarExpression of(
      String source,
      SqlParser.ExpressionContext tree,
      List<String> qualifiers,
      DataType result,
      ParameterType reading) {
    AstBuilder builder = new AstBuilder(source, qualifiers);
    List<Node> whole = List.of(builder.expression(tree));
    return new ScalarExpression(
        Node.of(
            builder.location(tree),
            whole,
            call -> new BoundExpression(result, call.withParameters(reading).read(0))),
        builder);
  }

  /** Messages name the option that holds the expression. */
  public Compiled compile(String option, Temporals epochUnits) {
    return new Compiled(option, epochUnits);
  }

  /** The formula with its plans, for one thread. */
  public final class Compiled {
    private final PlanCache<BoundExpression> onRows;
    private final PlanCache<BoundExpression> onKeys;

    private Compiled(String option, Temporals epochUnits) {
      onRows = new PlanCache<>(option, epochUnits, true, scope -> node.bind(scope).asField());
      onKeys = new PlanCache<>(option, epochUnits, false, scope -> node.bind(scope).asField());
    }

    /** A name is a field of the value, or failing that of the key. */
    public SchemaAndValue evaluate(EvaluationContext context) {
      return evaluate(context.row == null ? onKeys : onRows, context);
    }

    /** Of a condition, which holds neither if it is false nor if it is null. */
    public boolean holds(EvaluationContext context) {
      return Boolean.TRUE.equals(evaluate(context).value());
    }

    /** Returns the names of the columns that the expression reads. */
    public List<String> columns() {
      return columns;
    }

    /** Whether it reads a time, an offset or a header, in which records of one key can differ. */
    public boolean readsPosition() {
      return readsPosition;
    }

    /** Whether the key has every column that the formula names, so that it needs no row. */
    public boolean findsAllInKey(EvaluationContext context) {
      return Rows.hasAll(context.key.value(), columns);
    }

    /** Whether every record of this key and topic gives the same result, tombstones too. */
    public boolean followsFromKey(EvaluationContext context) {
      return !readsPosition && findsAllInKey(context);
    }

    /**
     * As {@link #evaluate}, with a result that has the same type for a row and its tombstone, if it
     * {@link #followsFromKey}.
     */
    public SchemaAndValue evaluateForRouting(EvaluationContext context) {
      if (!followsFromKey(context)) {
        return evaluate(context);
      }
      for (String name : context.row == null ? List.<String>of() : columns) {
        String inRow = text(context.row, name);
        if (inRow != null && !inRow.equals(text(context.key.value(), name))) {
          throw new BadRecordException(
              "the key and the value differ in "
                  + Names.quote(name)
                  + "; write ROWKEY->"
                  + name
                  + " for the key's, or rename the value's first");
        }
      }
      return evaluate(onKeys, context);
    }

    private static SchemaAndValue evaluate(
        PlanCache<BoundExpression> plans, EvaluationContext context) {
      BoundExpression plan = plans.get(context);
      Object value = plan.evaluator().evaluate(context);
      return value == null ? SchemaAndValue.NULL : new SchemaAndValue(plan.type().schema(), value);
    }

    private static @Nullable String text(@Nullable Object row, String name) {
      SchemaAndValue found = Rows.find(row, name);
      return (String) Nested.apply(Scalars.TEXT.from(found.schema()), found.value());
    }
  }
}
