package io.tenon.connect.core.metrics;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.MetricValueProvider;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Named figures, which are defined first and then published. */
public final class MetricGroup implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MetricGroup.class);

  private final Map<String, Metric> metrics = new LinkedHashMap<>();
  private final Map<Map<String, String>, MetricGroup> subgroups = new LinkedHashMap<>();
  private @Nullable MetricsBean bean;

  record Metric(String description, LongSupplier source) {}

  public LongAdder counter(String metric, String description) {
    LongAdder counter = new LongAdder();
    gauge(metric, description, counter::sum);
    return counter;
  }

  /** A figure that holds the last value set. */
  public AtomicLong latest(String metric, String description) {
    AtomicLong latest = new AtomicLong();
    gauge(metric, description, latest::get);
    return latest;
  }

  public void gauge(String metric, String description, LongSupplier source) {
    metrics.put(metric, new Metric(description, source));
  }

  /** The figures of a part of a task. They reach Connect's plugin metrics with this tag. */
  public MetricGroup subgroup(String tag, String name) {
    return subgroups.computeIfAbsent(Map.of(tag, name), absent -> new MetricGroup());
  }

  /** Shows the figures that {@code like} defines, from metrics that may not exist yet. */
  public void mirror(MetricGroup template, Supplier<@Nullable MetricGroup> source) {
    template.metrics.forEach(
        (name, metric) ->
            gauge(
                name,
                metric.description,
                () ->
                    requireNonNull(requireNonNullElse(source.get(), template).metrics.get(name))
                        .source
                        .getAsLong()));
  }

  /**
   * As a JMX bean in the domain {@code io.tenon.connect}. It takes the name over from an abandoned
   * task that has not closed yet.
   *
   * @param labels a name and then its value, for each
   */
  public void publish(String type, String... labels) {
    bean = MetricsBean.publish(metrics, type, List.of(labels));
  }

  /** As {@link #publish}, for one of several things: it takes the lowest free {@code instance}. */
  public void publishInstance(String type, String... labels) {
    bean = MetricsBean.publishInstance(metrics, type, List.of(labels));
  }

  /**
   * As Connect's plugin metrics, which the worker withdraws with the task. They came with Kafka
   * 4.1, after the API that this code compiles against.
   */
  public <C> void publishTo(Class<C> contextType, C context) {
    try {
      Method accessor = contextType.getMethod("pluginMetrics");
      Object target = accessor.invoke(context);
      addTo(accessor.getReturnType(), target, Map.of());
      for (Map.Entry<Map<String, String>, MetricGroup> subgroup : subgroups.entrySet()) {
        subgroup.getValue().addTo(accessor.getReturnType(), target, subgroup.getKey());
      }
    } catch (NoSuchMethodException e) {
      LOG.debug("This worker has no plugin metrics", e);
    } catch (ReflectiveOperationException e) {
      LOG.warn("The metrics are in JMX alone", e);
    }
  }

  @Override
  public void close() {
    if (bean != null) {
      bean.unregister();
    }
  }

  private void addTo(Class<?> api, Object target, Map<String, String> tags)
      throws ReflectiveOperationException {
    Method naming = api.getMethod("metricName", String.class, String.class, LinkedHashMap.class);
    Method adding = api.getMethod("addMetric", MetricName.class, MetricValueProvider.class);
    for (Map.Entry<String, Metric> metric : metrics.entrySet()) {
      Gauge<Long> gauge = (config, now) -> metric.getValue().source.getAsLong();
      adding.invoke(
          target,
          naming.invoke(
              target, metric.getKey(), metric.getValue().description, new LinkedHashMap<>(tags)),
          gauge);
    }
  }
}
