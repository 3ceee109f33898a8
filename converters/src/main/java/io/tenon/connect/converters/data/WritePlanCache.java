package io.tenon.connect.converters.data;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Caches a writer's plan for each topic and Connect schema. Not thread-safe. */
public final class WritePlanCache<P> {
  private final SchemaPlans<SchemaIdentity> sources = new SchemaPlans<>(SchemaIdentity::new);
  private final SchemaIdentity schemaless = new SchemaIdentity(null);
  private final Cache<PlanKey, P> plans;
  private final Function<PlanKey, P> planner;

  /** Represents a schema in a cache key. It is compared by identity, which is much faster. */
  private static final class SchemaIdentity {
    final @Nullable Schema schema;

    SchemaIdentity(@Nullable Schema schema) {
      this.schema = schema;
    }
  }

  private record PlanKey(String topic, SchemaIdentity source) {}

  /** A plan expires after {@code ttl}, or never if that is null. */
  public WritePlanCache(
      int size,
      @Nullable Duration ttl,
      Clock clock,
      BiFunction<String, @Nullable Schema, P> planner) {
    plans = Caches.bounded(size, ttl, clock);
    this.planner = key -> planner.apply(key.topic, key.source.schema);
  }

  public P get(String topic, @Nullable Schema schema) {
    return plans.get(
        new PlanKey(topic, schema == null ? schemaless : sources.get(schema)), planner);
  }
}
