package io.tenon.connect.jdbc;

import io.tenon.connect.core.config.Validation;
import io.tenon.connect.core.sink.PipelineConnector;
import io.tenon.connect.core.sink.config.InputSettings;
import io.tenon.connect.core.sink.config.IsolationLevelCheck;
import io.tenon.connect.core.sink.validation.SinkColumnCheck;
import io.tenon.connect.core.stage.StageCheck;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.jdbc.sink.JdbcSinkOptions;
import io.tenon.connect.jdbc.sink.JdbcSinkValidator;
import io.tenon.connect.jdbc.sink.JdbcTableStore;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.jspecify.annotations.Nullable;

/** Keeps database tables current with topics: inserts, upserts and deletes. */
public final class JdbcTableSinkConnector extends PipelineConnector {
  @Override
  public ConfigDef config() {
    return JdbcSinkOptions.definition();
  }

  @Override
  public Config validate(Map<String, String> submitted) {
    Validation validation = JdbcSinkOptions.validation(submitted);
    InputSettings input = new InputSettings(submitted);
    validation.then(
        () -> {
          JdbcSinkOptions parsed = JdbcSinkOptions.of(submitted);
          new JdbcSinkValidator(parsed, Dialects.checked(parsed.connection()), input, Clock.SYSTEM)
              .run(validation::add);
          StageCheck.run(submitted, validation);
        });
    validation.then(() -> SinkColumnCheck.run(submitted, JdbcSinkOptions.of(submitted).sink()));
    validation.also(() -> IsolationLevelCheck.requireStated(submitted));
    return validation.result();
  }

  @Override
  public Class<? extends Task> taskClass() {
    return JdbcTableSinkTask.class;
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
}
