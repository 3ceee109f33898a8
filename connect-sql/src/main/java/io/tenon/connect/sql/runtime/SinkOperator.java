package io.tenon.connect.sql.runtime;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.format.ResultEncoder;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode;
import java.util.Set;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Writes a statement's rows to its topic, and a tombstone for each row that leaves a table. */
final class SinkOperator implements Operator {
  /** The headers that describe a source record itself: its schemas, and the run that wrote it. */
  private static final Set<String> OWN_HEADERS =
      Set.of("__key_schema_id", "__value_schema_id", RunMarker.HEADER);

  private final String topic;
  private final boolean isTable;
  private final boolean isGrouped;
  private final @Nullable RunMarker run;
  private final ResultEncoder encoder;
  private final TopicLimits limits;
  private final StatementMetrics metrics;
  private final EffectLog effects;
  private final FragmentContext context;
  private final Clock clock;

  SinkOperator(
      PlanNode.SinkNode node, TaskEnvironment task, EffectLog effects, FragmentContext context) {
    this.effects = effects;
    this.context = context;
    topic = node.relation().topic().name();
    isTable = node.isTable();
    isGrouped =
        LogicalPlan.lineage(node).stream().anyMatch(PlanNode.AggregateNode.class::isInstance);
    run =
        task.plan().scans().stream().anyMatch(scan -> scan.relation().topic().name().equals(topic))
            ? task.run()
            : null;
    encoder = new ResultEncoder(node.relation(), task.options());
    limits = task.limits().getOrDefault(topic, TopicLimits.NONE);
    metrics = task.metricsOf(node.statement());
    clock = task.clock();
  }

  @Override
  public void process(
      @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after, long time) {
    Headers headers = new RecordHeaders();
    if (!isTable) {
      for (Header header : effects.headers) {
        if (!OWN_HEADERS.contains(header.key())) {
          headers.add(header);
        }
      }
    }
    if (run != null) {
      run.mark(headers);
    }
    byte[] key = encoder.key(after == null ? requireNonNull(before) : after, headers);
    byte[] value = after == null ? null : encoder.value(after, headers);
    long now = clock.millis();
    // A delete, or a group's row, must not be refused for the time of some earlier record.
    long timestamp = (after == null || isGrouped) && !limits.acceptsTime(time - now) ? now : time;
    String refusal = limits.refusal(key, value, headers, timestamp - now);
    if (refusal != null) {
      throw new BadRecordException("the topic " + topic + " would refuse " + refusal);
    }
    effects.defer(
        () -> {
          context.send(topic, key, value, timestamp, headers);
          metrics.recordsOut.increment();
        });
  }
}
