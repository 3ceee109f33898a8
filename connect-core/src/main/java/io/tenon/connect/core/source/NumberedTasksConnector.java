package io.tenon.connect.core.source;

import io.tenon.connect.core.config.PluginVersion;
import io.tenon.connect.core.config.TaskConfigs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.source.SourceConnector;

/** A source connector whose tasks all get the same options, and each a task number of its own. */
public abstract class NumberedTasksConnector extends SourceConnector {
  private Map<String, String> options = Map.of();

  @Override
  public final String version() {
    return PluginVersion.CURRENT;
  }

  @Override
  public void start(Map<String, String> submitted) {
    options = new HashMap<>(submitted);
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return TaskConfigs.of(options, maxTasks);
  }

  @Override
  public void stop() {}
}
