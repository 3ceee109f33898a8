package io.tenon.connect.core.plugin;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task's figures, as a JMX bean in the domain {@code io.tenon.connect}. */
public final class Metrics implements DynamicMBean, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Metrics.class);
  private static final Map<ObjectName, Metrics> PUBLISHED = new HashMap<>();

  private final Map<String, LongSupplier> figures = new LinkedHashMap<>();
  private final List<MBeanAttributeInfo> descriptions = new ArrayList<>();
  private @Nullable ObjectName name;

  public LongAdder counter(String figure, String description) {
    LongAdder counter = new LongAdder();
    gauge(figure, description, counter::sum);
    return counter;
  }

  public void gauge(String figure, String description, LongSupplier source) {
    figures.put(figure, source);
    descriptions.add(new MBeanAttributeInfo(figure, "long", description, true, false, false));
  }

  /** Takes the name over from an abandoned task that has not closed yet. */
  public void publish(String type, String connector, String task) {
    String label = connector.matches("[\\w.-]+") ? connector : ObjectName.quote(connector);
    synchronized (PUBLISHED) {
      try {
        name =
            new ObjectName(
                "io.tenon.connect:type=" + type + ",connector=" + label + ",task=" + task);
        Metrics predecessor = PUBLISHED.get(name);
        if (predecessor != null) {
          predecessor.close();
        }
        ManagementFactory.getPlatformMBeanServer().registerMBean(this, name);
        PUBLISHED.put(name, this);
      } catch (JMException e) {
        LOG.warn("The metrics of {} are not published", connector, e);
      }
    }
  }

  @Override
  public void close() {
    synchronized (PUBLISHED) {
      try {
        if (name != null && PUBLISHED.remove(name, this)) {
          ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
        }
      } catch (JMException e) {
        LOG.warn("The metrics {} could not be withdrawn", name, e);
      }
    }
  }

  @Override
  public Object getAttribute(String figure) throws AttributeNotFoundException {
    LongSupplier source = figures.get(figure);
    if (source == null) {
      throw new AttributeNotFoundException(figure);
    }
    return source.getAsLong();
  }

  @Override
  public AttributeList getAttributes(String[] wanted) {
    AttributeList values = new AttributeList();
    for (String figure : wanted) {
      LongSupplier source = figures.get(figure);
      if (source != null) {
        values.add(new Attribute(figure, source.getAsLong()));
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
    MBeanAttributeInfo[] attributes = descriptions.toArray(MBeanAttributeInfo[]::new);
    return new MBeanInfo(Metrics.class.getName(), "Tenon Connect", attributes, null, null, null);
  }
}
