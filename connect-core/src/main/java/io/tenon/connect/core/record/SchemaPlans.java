package io.tenon.connect.core.record;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Keeps the work that was planned for each schema. For use by one thread. */
public final class SchemaPlans<P> {
  private static final int MAX_PLANS = 256;

  // Converters hand out the same instance again, and comparing two schemas walks both.
  private final IdentityHashMap<Schema, P> byInstance = new IdentityHashMap<>();
  private final Map<Schema, P> byContent = new HashMap<>();
  private final Function<Schema, P> planner;
  private @Nullable Schema lastSchema;
  private @Nullable P lastPlan;

  public SchemaPlans(Function<Schema, P> planner) {
    this.planner = planner;
  }

  @SuppressWarnings("ReferenceEquality")
  public P get(Schema schema) {
    if (schema == lastSchema && lastPlan != null) {
      return lastPlan;
    }
    P plan = byInstance.get(schema);
    if (plan == null) {
      makeRoom(byContent);
      plan = byContent.computeIfAbsent(schema, planner);
      makeRoom(byInstance);
      byInstance.put(schema, plan);
    }
    lastSchema = schema;
    lastPlan = plan;
    return plan;
  }

  private static void makeRoom(Map<?, ?> plans) {
    if (plans.size() >= MAX_PLANS) {
      plans.clear();
    }
  }
}
