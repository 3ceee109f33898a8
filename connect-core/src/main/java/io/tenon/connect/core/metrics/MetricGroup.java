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

/** A set of named metrics. Define all of them before publishing the group. */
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

  /** Defines a gauge that reports the last value set. */
  public AtomicLong latest(String metric, String description) {
    AtomicLong latest = new AtomicLong();
    gauge(metric, description, latest::get);
    return latest;
  }

  public void gauge(String metric, String description, LongSupplier source) {
    metrics.put(metric, new Metric(description, source));
  }

  /**
   * Returns the group for one part of a task, such as a stage. Its metrics are published with this
   * tag among Connect's plugin metrics, and are not in this group's JMX bean.
   */
  public MetricGroup subgroup(String tag, String name) {
    return subgroups.computeIfAbsent(Map.of(tag, name), absent -> new MetricGroup());
  }

  /**
   * Adds each metric that {@code template} defines. Its value is read from the group that {@code
   * source} gives, or from the template while that is null.
   */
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
   * Publishes the group as a JMX bean in the domain {@code io.tenon.connect}. If an abandoned task
   * has not yet closed a bean of the same name, this bean replaces it.
   *
   * @param labels the keys and values of the bean's name, in alternation
   */
  public void publish(String type, String... labels) {
    bean = MetricsBean.publish(metrics, type, List.of(labels));
  }

  /** As {@link #publish}, and adds the label {@code instance} with the lowest free number. */
  public void publishInstance(String type, String... labels) {
    bean = MetricsBean.publishInstance(metrics, type, List.of(labels));
  }

  /**
   * Publishes the group as Connect's plugin metrics, which the worker removes with the task. This
   * uses reflection, because plugin metrics came with Kafka 4.1 and the code compiles against 3.7.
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
      LOG.warn(
          "The metrics could not be added to the plugin metrics, and are published in JMX only", e);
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
