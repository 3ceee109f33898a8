package io.tenon.connect.core.source;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.config.PluginVersion;
import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.time.Clock;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.jspecify.annotations.Nullable;

/** A source task whose records are produced on another thread, behind a {@link Handover}. */
public abstract class HandoverTask extends SourceTask {
  private @Nullable Handover handover;
  private @Nullable MetricGroup metrics;

  /**
   * Creates the source. It runs in the task's {@code start}, so it must not wait for any server.
   */
  protected abstract Handover.RecordProducer open(Map<String, String> config, Handover handover);

  @Override
  public final String version() {
    return PluginVersion.CURRENT;
  }

  @Override
  public final void start(Map<String, String> config) {
    Handover started = new Handover(config, Clock.SYSTEM);
    handover = started;
    Handover.RecordProducer work = open(config, started);
    String connector = TaskConfigs.connectorName(config);
    String task = Integer.toString(TaskConfigs.number(config));
    MetricGroup group = work.metrics();
    metrics = group;
    group.publish(work.name(), "connector", connector, "task", task);
    group.publishTo(SourceTaskContext.class, context);
    started.start(String.join("-", "tenon", work.name(), connector, task), work);
  }

  @Override
  public final @Nullable List<SourceRecord> poll() throws InterruptedException {
    return requireNonNull(handover).take();
  }

  @Override
  public final void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
    requireNonNull(handover).acknowledge();
    if (record instanceof CountedRecord counted) {
      counted.acknowledge();
    }
  }

  @Override
  public final void stop() {
    if (handover != null) {
      handover.close();
    }
    if (metrics != null) {
      metrics.close();
    }
  }
}
