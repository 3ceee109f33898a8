package io.tenon.connect.it.worker;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.Transformation;

/**
 * A transform from another plugin folder. It writes Tenon's beans and the worker's plugin metrics
 * to a file.
 */
public final class MetricsProbe<R extends ConnectRecord<R>> implements Transformation<R> {
  private Path file;

  @Override
  public void configure(Map<String, ?> options) {
    file = Path.of(options.get("file").toString());
  }

  @Override
  public R apply(R record) {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    List<String> lines = new ArrayList<>();
    try {
      for (String pattern : List.of("io.tenon.connect:*", "kafka.connect:type=plugins,*")) {
        for (ObjectName bean : server.queryNames(new ObjectName(pattern), null)) {
          for (MBeanAttributeInfo attribute : server.getMBeanInfo(bean).getAttributes()) {
            lines.add(
                bean.getCanonicalName()
                    + " "
                    + attribute.getName()
                    + "="
                    + server.getAttribute(bean, attribute.getName()));
          }
        }
      }
      Files.write(file, lines);
    } catch (JMException | IOException e) {
      throw new IllegalStateException(e);
    }
    return record;
  }

  @Override
  public ConfigDef config() {
    return new ConfigDef();
  }

  @Override
  public void close() {}
}
