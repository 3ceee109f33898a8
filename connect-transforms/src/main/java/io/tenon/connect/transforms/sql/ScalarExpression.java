package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.core.value.Nested;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Temporals;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** A parsed expression that gives one result for a record. */
public final class ScalarExpression {
  private final List<String> relationNames;
  private final Function<ExpressionBinder, BoundExpression> binding;
  private final List<String> columns;
  private final boolean readsPosition;

  /** The binding computes its value from the given parts, and reads nothing else. */
  ScalarExpression(
      List<ExpressionAnalysis> parts,
      List<String> relationNames,
      Function<ExpressionBinder, BoundExpression> binding) {
    this.relationNames = relationNames;
    this.binding = binding;
    columns = parts.stream().flatMap(part -> part.columns().stream()).distinct().toList();
    readsPosition = parts.stream().anyMatch(ExpressionAnalysis::readsPosition);
    // Binding to no schema reveals the type errors that any record would meet.
    bind(new ExpressionBinder(Scope.schemaless(relationNames)));
  }

  /** Plans a condition. Throws {@link IllegalArgumentException} with the position of an error. */
  public static ScalarExpression condition(String source) {
    return condition(analyze(source, List.of()), List.of());
  }

  /** Plans an expression that gives text. The names are those that may qualify a column. */
  public static ScalarExpression text(String source, List<String> relationNames) {
    ExpressionAnalysis analysis = analyze(source, relationNames);
    return new ScalarExpression(
        List.of(analysis),
        relationNames,
        binder -> binder.bindAs(analysis.expression(), ParameterType.AS_TEXT, DataType.STRING));
  }

  static ScalarExpression condition(ExpressionAnalysis analysis, List<String> relationNames) {
    return new ScalarExpression(
        List.of(analysis),
        relationNames,
        binder -> binder.bindAs(analysis.expression(), ParameterType.BOOLEAN, DataType.BOOLEAN));
  }

  private static ExpressionAnalysis analyze(String source, List<String> relationNames) {
    return ExpressionAnalyzer.analyze(
        StatementParser.parseExpression(source), Scope.schemaless(relationNames));
  }

  private BoundExpression bind(ExpressionBinder binder) {
    return binding.apply(binder).asField();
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
      onRows =
          new PlanCache<>(option, relationNames, epochUnits, true, ScalarExpression.this::bind);
      onKeys =
          new PlanCache<>(option, relationNames, epochUnits, false, ScalarExpression.this::bind);
    }

    /** A name is a field of the value, or failing that of the key. */
    public SchemaAndValue evaluate(EvaluationContext context) {
      return evaluate(context.row() == null ? onKeys : onRows, context);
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
      return Rows.hasAll(context.key().value(), columns);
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
      for (String name : context.row() == null ? List.<String>of() : columns) {
        String inRow = text(context.row(), name);
        if (inRow != null && !inRow.equals(text(context.key().value(), name))) {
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
