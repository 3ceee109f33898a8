package io.tenon.connect.core.record;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.concurrent.Caches;
import java.util.IdentityHashMap;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Caches the work that was planned for each schema. For use by one thread.
 *
 * <p>Hashing or comparing a schema walks all of its fields, and converters usually hand out the
 * same instance again. So a schema is first compared with the last instance, then looked up by
 * identity, and only then by content.
 */
public final class SchemaPlans<P> {
  private static final int MAX_PLANS = 256;

  private final Cache<Schema, P> byContent = Caches.bounded(MAX_PLANS);

  /**
   * A shortcut to the plans in {@link #byContent}, so clearing it loses no plan. It is read several
   * times for each record, and a hit in Caffeine with identity keys takes at least twice as long.
   */
  private final IdentityHashMap<Schema, P> byInstance = new IdentityHashMap<>();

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
      plan = byContent.get(schema, planner);
      if (byInstance.size() >= MAX_PLANS) {
        byInstance.clear();
      }
      byInstance.put(schema, plan);
    }
    lastSchema = schema;
    lastPlan = plan;
    return plan;
  }
}
