package io.tenon.connect.sql.plan;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.sql.analyzer.ExpressionBinder;
import io.tenon.connect.sql.analyzer.Scope;
import io.tenon.connect.sql.analyzer.ScopedRelation;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.sql.tree.SemanticException;
import io.tenon.connect.sql.type.DataType;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Keeps one plan for each pair of a key's schema and a row's schema. Not thread-safe. */
final class PlanCache<P> {
  private static final Schema NONE = SchemaBuilder.string().name("no schema").build();

  private static final Schema NO_KEY = SchemaBuilder.string().name("no key").build();

  private final SchemaPlans<SchemaPlans<P>> byKey;

  /**
   * A semantic error would recur for every record of the schema, so it is a misconfiguration and
   * fails the task.
   */
  PlanCache(
      String option,
      List<String> relationNames,
      Temporals epochUnits,
      boolean readsRow,
      Function<ExpressionBinder, P> planner) {
    byKey =
        new SchemaPlans<>(
            key ->
                new SchemaPlans<>(
                    row -> {
                      ScopedRelation relation =
                          new ScopedRelation(relationNames, type(key), readsRow ? type(row) : null);
                      try {
                        return planner.apply(new ExpressionBinder(Scope.of(relation), epochUnits));
                      } catch (SemanticException e) {
                        throw new MisconfigurationException(option + ": " + e.getMessage());
                      }
                    }));
  }

  P get(EvaluationContext context) {
    Schema key =
        context.key().value() instanceof Struct struct ? struct.schema() : context.key().schema();
    return byKey
        .get(key == null && context.key().value() == null ? NO_KEY : requireNonNullElse(key, NONE))
        .get(requireNonNullElse(context.rowSchema(), NONE));
  }

  private static DataType type(Schema schema) {
    return schema.equals(NO_KEY) ? DataType.NULL : DataType.of(schema.equals(NONE) ? null : schema);
  }
}
