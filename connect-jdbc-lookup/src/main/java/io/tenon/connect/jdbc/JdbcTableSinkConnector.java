package io.tenon.connect.jdbc;

import io.tenon.connect.core.plugin.TaskConfigs;
import io.tenon.connect.core.plugin.Validation;
import io.tenon.connect.core.plugin.Version;
import io.tenon.connect.core.sink.SinkInput;
import io.tenon.connect.core.stage.StageCheck;
import io.tenon.connect.jdbc.sink.JdbcSinkOptions;
import io.tenon.connect.jdbc.sink.JdbcTableStore;
import io.tenon.connect.jdbc.sink.SinkCheck;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.sink.SinkConnector;
import org.jspecify.annotations.Nullable;

/** Keeps database tables current with topics: inserts, upserts and deletes. */
public final class JdbcTableSinkConnector extends SinkConnector {
  private Map<String, String> options = Map.of();

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public ConfigDef config() {
    return JdbcSinkOptions.definition();
  }

  @Override
  public Config validate(Map<String, String> submitted) {
    Validation validation = new Validation(config(), submitted);
    JdbcSinkOptions.REFUSALS.in(submitted).forEach(validation::add);
    SinkInput input = new SinkInput(submitted);
    validation.then(
        () -> {
          JdbcSinkOptions parsed = JdbcSinkOptions.of(submitted);
          new SinkCheck(parsed, Dialects.of(parsed.connection()), input).run(validation::add);
          StageCheck.run(submitted, validation);
        });
    return validation.result();
  }

  @Override
  public void start(Map<String, String> submitted) {
    options = new HashMap<>(submitted);
    JdbcSinkOptions.of(submitted).sink().logAdvice(submitted);
  }

  @Override
  public Class<? extends Task> taskClass() {
    return JdbcTableSinkTask.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return TaskConfigs.of(options, maxTasks);
  }

  @Override
  public boolean alterOffsets(
      Map<String, String> config, Map<TopicPartition, @Nullable Long> offsets) {
    JdbcSinkOptions parsed = JdbcSinkOptions.of(config);
    if (parsed.sink().exactlyOnce()) {
      JdbcTableStore.alterOffsets(parsed, Dialects.of(parsed.connection()), offsets);
    }
    return true;
  }

  @Override
  public void stop() {}
}
