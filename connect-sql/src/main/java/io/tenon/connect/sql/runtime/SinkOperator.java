package io.tenon.connect.sql.runtime;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.format.ResultEncoder;
import io.tenon.connect.sql.logical.PlanNode;
import java.util.Set;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Writes a statement's rows to its topic, and a tombstone for each row that leaves a table. */
final class SinkOperator implements Operator {
  /** The headers in which a source record may name its own schemas. */
  private static final Set<String> SCHEMA_HEADERS = Set.of("__key_schema_id", "__value_schema_id");

  private final String topic;
  private final boolean isTable;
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
        if (!SCHEMA_HEADERS.contains(header.key())) {
          headers.add(header);
        }
      }
    }
    byte[] key = encoder.key(after == null ? requireNonNull(before) : after, headers);
    byte[] value = after == null ? null : encoder.value(after, headers);
    long now = clock.millis();
    // A delete must not be refused for the time of the row that it deletes.
    long timestamp =
        after == null && limits.refusal(key, null, headers, time - now) != null ? now : time;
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
