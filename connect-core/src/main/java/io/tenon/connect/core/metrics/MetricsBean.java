package io.tenon.connect.core.metrics;

import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes metrics as the read-only attributes of a JMX bean.
 *
 * <p>Kafka's {@code JmxReporter} cannot publish the released beans unchanged. From 3.7 to 4.4:
 *
 * <ul>
 *   <li>It declares every attribute as a {@code double}, and these are declared as {@code long}.
 *   <li>It does not quote a label that has a space or a percent sign, so such a connector's bean
 *       would have another name.
 *   <li>It unregisters by name, so an abandoned task that closes late would remove the bean of the
 *       task that replaced it.
 *   <li>Each {@code Metrics} adds a bean of its own, {@code kafka-metrics-count}, to the domain.
 * </ul>
 */
final class MetricsBean implements DynamicMBean {
  private static final Logger LOG = LoggerFactory.getLogger(MetricsBean.class);
  private static final Map<String, MetricsBean> PUBLISHED = new HashMap<>();

  private final Map<String, MetricGroup.Metric> metrics;
  private final String name;

  private MetricsBean(Map<String, MetricGroup.Metric> metrics, String name) {
    this.metrics = metrics;
    this.name = name;
  }

  static MetricsBean publish(
      Map<String, MetricGroup.Metric> metrics, String type, List<String> labels) {
    return new MetricsBean(metrics, nameOf(type, labels)).register();
  }

  static MetricsBean publishInstance(
      Map<String, MetricGroup.Metric> metrics, String type, List<String> labels) {
    String stem = nameOf(type, labels) + ",instance=";
    synchronized (PUBLISHED) {
      int instance = 0;
      while (PUBLISHED.containsKey(stem + instance)) {
        instance++;
      }
      return new MetricsBean(metrics, stem + instance).register();
    }
  }

  void unregister() {
    synchronized (PUBLISHED) {
      try {
        if (PUBLISHED.remove(name, this)) {
          ManagementFactory.getPlatformMBeanServer().unregisterMBean(new ObjectName(name));
        }
      } catch (JMException e) {
        LOG.warn("The metrics {} could not be unregistered", name, e);
      }
    }
  }

  private MetricsBean register() {
    synchronized (PUBLISHED) {
      MetricsBean predecessor = PUBLISHED.get(name);
      if (predecessor != null) {
        predecessor.unregister();
      }
      try {
        ManagementFactory.getPlatformMBeanServer().registerMBean(this, new ObjectName(name));
        PUBLISHED.put(name, this);
      } catch (JMException e) {
        LOG.warn("The metrics {} are not published", name, e);
      }
    }
    return this;
  }

  private static String nameOf(String type, List<String> labels) {
    StringBuilder text = new StringBuilder("io.tenon.connect:type=").append(type);
    for (int i = 0; i < labels.size(); i += 2) {
      String value = labels.get(i + 1);
      text.append(',')
          .append(labels.get(i))
          .append('=')
          .append(value.matches("[\\w.-]+") ? value : ObjectName.quote(value));
    }
    return text.toString();
  }

  @Override
  public Object getAttribute(String attribute) throws AttributeNotFoundException {
    MetricGroup.Metric metric = metrics.get(attribute);
    if (metric == null) {
      throw new AttributeNotFoundException(attribute);
    }
    return metric.source().getAsLong();
  }

  @Override
  public AttributeList getAttributes(String[] wanted) {
    AttributeList values = new AttributeList();
    for (String attribute : wanted) {
      MetricGroup.Metric metric = metrics.get(attribute);
      if (metric != null) {
        values.add(new Attribute(attribute, metric.source().getAsLong()));
      }
    }
    return values;
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException(attribute.getName() + " is read-only");
  }

  @Override
  public AttributeList setAttributes(AttributeList attributes) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String action, Object[] arguments, String[] signature)
      throws ReflectionException {
    throw new ReflectionException(new NoSuchMethodException(action));
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    MBeanAttributeInfo[] attributes =
        metrics.entrySet().stream()
            .map(
                metric ->
                    new MBeanAttributeInfo(
                        metric.getKey(),
                        "long",
                        metric.getValue().description(),
                        true,
                        false,
                        false))
            .toArray(MBeanAttributeInfo[]::new);
    return new MBeanInfo(
        MetricGroup.class.getName(), "Tenon Connect", attributes, null, null, null);
  }
}
