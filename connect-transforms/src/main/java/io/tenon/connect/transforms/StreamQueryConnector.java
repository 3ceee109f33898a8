package io.tenon.connect.transforms;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.tenon.connect.core.config.Validation;
import io.tenon.connect.core.source.HandoverConnector;
import io.tenon.connect.core.source.UnsupportedSourceOptions;
import io.tenon.connect.core.stage.ColumnFlow;
import io.tenon.connect.core.stage.DeclaredColumns;
import io.tenon.connect.core.stage.StageCheck;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.query.QueryOffsets;
import io.tenon.connect.transforms.query.StreamOptions;
import io.tenon.connect.transforms.query.TopicGrowthMonitor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.jspecify.annotations.Nullable;

/** Reads topics, takes their records through stages, and writes a topic. */
public final class StreamQueryConnector extends HandoverConnector {

  @GuardedBy("this")
  private Map<String, String> options = Map.of();

  @GuardedBy("this")
  private @Nullable TopicGrowthMonitor growth;

  @GuardedBy("this")
  private boolean stopped;

  @Override
  public synchronized void start(Map<String, String> submitted) {
    super.start(submitted);
    options = new HashMap<>(submitted);
    stopped = false;
  }

  @Override
  public synchronized List<Map<String, String>> taskConfigs(int maxTasks) {
    if (maxTasks > 1 && growth == null && !stopped) {
      growth = new TopicGrowthMonitor(StreamOptions.of(options), context(), Clock.SYSTEM);
    }
    return super.taskConfigs(growth != null && growth.needsSingleTask() ? 1 : maxTasks);
  }

  @Override
  public synchronized void stop() {
    if (growth != null) {
      growth.close();
      growth = null;
    }
    stopped = true;
  }

  @Override
  public ConfigDef config() {
    return StreamOptions.definition();
  }

  @Override
  public Config validate(Map<String, String> submitted) {
    Validation validation =
        Validation.ofConnector(config(), submitted, UnsupportedSourceOptions.common());
    validation.also(() -> StreamOptions.checkTolerance(submitted));
    validation.then(() -> StreamOptions.of(submitted).check());
    validation.then(() -> StageCheck.run(submitted, validation));
    validation.then(
        () -> {
          StreamOptions parsed = StreamOptions.of(submitted);
          ColumnFlow.checkSource(
              submitted, DeclaredColumns.of(parsed.values().declared(), parsed.keys().declared()));
        });
    return validation.result();
  }

  @Override
  public Class<? extends Task> taskClass() {
    return StreamQueryTask.class;
  }

  @Override
  public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> config) {
    return ExactlyOnceSupport.SUPPORTED;
  }

  @Override
  public boolean alterOffsets(
      Map<String, String> config, Map<Map<String, ?>, @Nullable Map<String, ?>> offsets) {
    QueryOffsets.check(offsets);
    return true;
  }
}
