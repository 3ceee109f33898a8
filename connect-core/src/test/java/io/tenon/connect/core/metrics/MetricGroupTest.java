package io.tenon.connect.core.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class MetricGroupTest {
  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();

  @Test
  void labelWithASpaceIsQuotedAndAttributesAreLongs() throws JMException {
    ObjectName bean = new ObjectName("io.tenon.connect:type=test,connector=\"my sink\"");
    MetricGroup group = publish("my sink", 1);

    assertThat(server.getMBeanInfo(bean).getAttributes()[0].getType()).isEqualTo("long");

    group.close();
  }

  @Test
  void abandonedTaskThatClosesLateLeavesItsSuccessorsBean() throws JMException {
    ObjectName bean = new ObjectName("io.tenon.connect:type=test,connector=orders");
    MetricGroup abandoned = publish("orders", 1);
    MetricGroup successor = publish("orders", 2);

    abandoned.close();
    assertThat(server.getAttribute(bean, "rows")).isEqualTo(2L);

    successor.close();
    assertThat(server.isRegistered(bean)).isFalse();
  }

  private static MetricGroup publish(String connector, long rows) {
    MetricGroup group = new MetricGroup();
    group.gauge("rows", "Rows", () -> rows);
    group.publish("test", "connector", connector);
    return group;
  }
}
