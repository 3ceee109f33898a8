package io.tenon.connect.it.stress;

import static java.util.stream.Collectors.joining;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceTask;

/**
 * A connector that is only ever validated. It reports its worker's threads, heap, files and beans
 * as validation errors, which a test can read over REST.
 */
public final class WorkerProbe extends SourceConnector {
  @Override
  public Config validate(Map<String, String> options) {
    String histogram = histogram();
    return new Config(
        List.of(
            report(
                "files",
                Stream.of(
                    ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                        .getOpenFileDescriptorCount())),
            report("threads", Thread.getAllStackTraces().keySet().stream().map(Thread::getName)),
            report("objects", histogram.lines()),
            report("beans", server().queryNames(null, null).stream()),
            report(
                "metrics",
                server().queryNames(null, null).stream()
                    .filter(bean -> bean.getDomain().equals("io.tenon.connect"))
                    .map(WorkerProbe::withValues))));
  }

  @Override
  public ConfigDef config() {
    ConfigDef definition = new ConfigDef();
    Stream.of("files", "threads", "objects", "beans", "metrics")
        .forEach(
            name ->
                definition.define(name, ConfigDef.Type.STRING, "", ConfigDef.Importance.LOW, ""));
    return definition;
  }

  @Override
  public String version() {
    return "1";
  }

  @Override
  public void start(Map<String, String> options) {}

  @Override
  public Class<SourceTask> taskClass() {
    return SourceTask.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return List.of();
  }

  @Override
  public void stop() {}

  private static MBeanServer server() {
    return ManagementFactory.getPlatformMBeanServer();
  }

  /** Taking the histogram triggers a full garbage collection. */
  private static String histogram() {
    try {
      return (String)
          server()
              .invoke(
                  new ObjectName("com.sun.management:type=DiagnosticCommand"),
                  "gcClassHistogram",
                  new Object[] {null},
                  new String[] {String[].class.getName()});
    } catch (JMException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String withValues(ObjectName bean) {
    try {
      return bean
          + " "
          + server()
              .getAttributes(
                  bean,
                  Stream.of(server().getMBeanInfo(bean).getAttributes())
                      .map(MBeanAttributeInfo::getName)
                      .toArray(String[]::new));
    } catch (JMException gone) {
      return bean.toString();
    }
  }

  private static ConfigValue report(String name, Stream<?> lines) {
    return new ConfigValue(
        name, null, List.of(), List.of(lines.map(String::valueOf).sorted().collect(joining("\n"))));
  }
}
