package io.tenon.connect.core.sink;

import io.tenon.connect.core.config.PluginVersion;
import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.core.sink.config.ReplayOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkConnector;

/**
 * A sink whose tasks all get its options. A replay has one task, which can then order the dead
 * letters of a row whatever their partitions.
 */
public abstract class PipelineConnector extends SinkConnector {
  private Map<String, String> options = Map.of();

  protected PipelineConnector() {}

  @Override
  public final String version() {
    return PluginVersion.CURRENT;
  }

  @Override
  public final void start(Map<String, String> submitted) {
    options = new HashMap<>(submitted);
  }

  @Override
  public final List<Map<String, String>> taskConfigs(int maxTasks) {
    return TaskConfigs.of(options, ReplayOptions.isAskedBy(options) ? 1 : maxTasks);
  }

  @Override
  public final void stop() {}
}
