package io.tenon.connect.jdbc;

import io.tenon.connect.core.config.Validation;
import io.tenon.connect.core.source.HandoverConnector;
import io.tenon.connect.core.stage.ColumnFlow;
import io.tenon.connect.core.stage.StageCheck;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.jdbc.source.JdbcSourceValidator;
import io.tenon.connect.jdbc.source.TableAssignor;
import io.tenon.connect.jdbc.source.config.CursorOptions;
import io.tenon.connect.jdbc.source.config.ReplacedSourceOptions;
import io.tenon.connect.jdbc.source.config.SourceOptions;
import io.tenon.connect.jdbc.source.offset.SourceOffsets;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.jspecify.annotations.Nullable;

/** Makes keyed changelogs of database tables, and misses no row that commits late. */
public final class JdbcTableSourceConnector extends HandoverConnector {
  private int maxUsefulTasks;

  @Override
  public ConfigDef config() {
    return SourceOptions.definition();
  }

  @Override
  public Config validate(Map<String, String> submitted) {
    Validation validation =
        Validation.ofConnector(config(), submitted, ReplacedSourceOptions.REFUSALS);
    validation.then(
        () -> {
          SourceOptions parsed = SourceOptions.of(submitted);
          validation.also(
              () ->
                  JdbcSourceValidator.run(
                      parsed, Dialects.checked(parsed.connection()), Clock.SYSTEM));
          StageCheck.run(submitted, validation);
        });
    validation.then(() -> ColumnFlow.checkSource(submitted, null));
    return validation.result();
  }

  @Override
  public void start(Map<String, String> submitted) {
    SourceOptions parsed = SourceOptions.of(submitted);
    maxUsefulTasks = TableAssignor.maxUsefulTasks(parsed);
    super.start(TableAssignor.withKnownTables(submitted, parsed, Dialects.of(parsed.connection())));
  }

  @Override
  public Class<? extends Task> taskClass() {
    return JdbcTableSourceTask.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return super.taskConfigs(Math.min(maxTasks, maxUsefulTasks));
  }

  /** The worker calls this before it has validated the options. */
  @Override
  public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> config) {
    return CursorOptions.isBulk(config)
        ? ExactlyOnceSupport.UNSUPPORTED
        : ExactlyOnceSupport.SUPPORTED;
  }

  @Override
  public boolean alterOffsets(
      Map<String, String> config, Map<Map<String, ?>, @Nullable Map<String, ?>> offsets) {
    SourceOffsets.check(offsets);
    return true;
  }
}
