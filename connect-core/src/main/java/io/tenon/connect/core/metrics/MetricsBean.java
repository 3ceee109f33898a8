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

/** Figures as the read-only attributes of a JMX bean. */
final class MetricsBean implements DynamicMBean {
  private static final Logger LOG = LoggerFactory.getLogger(MetricsBean.class);
  private static final Map<String, MetricsBean> PUBLISHED = new HashMap<>();

  private final Map<String, MetricGroup.Metric> figures;
  private final String name;

  private MetricsBean(Map<String, MetricGroup.Metric> figures, String name) {
    this.figures = figures;
    this.name = name;
  }

  static MetricsBean publish(
      Map<String, MetricGroup.Metric> figures, String type, List<String> labels) {
    return new MetricsBean(figures, nameOf(type, labels)).register();
  }

  static MetricsBean publishInstance(
      Map<String, MetricGroup.Metric> figures, String type, List<String> labels) {
    String stem = nameOf(type, labels) + ",instance=";
    synchronized (PUBLISHED) {
      int instance = 0;
      while (PUBLISHED.containsKey(stem + instance)) {
        instance++;
      }
      return new MetricsBean(figures, stem + instance).register();
    }
  }

  void withdraw() {
    synchronized (PUBLISHED) {
      try {
        if (PUBLISHED.remove(name, this)) {
          ManagementFactory.getPlatformMBeanServer().unregisterMBean(new ObjectName(name));
        }
      } catch (JMException e) {
        LOG.warn("The metrics {} could not be withdrawn", name, e);
      }
    }
  }

  private MetricsBean register() {
    synchronized (PUBLISHED) {
      MetricsBean predecessor = PUBLISHED.get(name);
      if (predecessor != null) {
        predecessor.withdraw();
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
    MetricGroup.Metric figure = figures.get(attribute);
    if (figure == null) {
      throw new AttributeNotFoundException(attribute);
    }
    return figure.source().getAsLong();
  }

  @Override
  public AttributeList getAttributes(String[] wanted) {
    AttributeList values = new AttributeList();
    for (String attribute : wanted) {
      MetricGroup.Metric figure = figures.get(attribute);
      if (figure != null) {
        values.add(new Attribute(attribute, figure.source().getAsLong()));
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
        figures.entrySet().stream()
            .map(
                figure ->
                    new MBeanAttributeInfo(
                        figure.getKey(),
                        "long",
                        figure.getValue().description(),
                        true,
                        false,
                        false))
            .toArray(MBeanAttributeInfo[]::new);
    return new MBeanInfo(
        MetricGroup.class.getName(), "Tenon Connect", attributes, null, null, null);
  }
}
