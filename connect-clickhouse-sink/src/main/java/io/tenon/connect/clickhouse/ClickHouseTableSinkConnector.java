package io.tenon.connect.clickhouse;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.sink.ClickHouseSinkValidator;
import io.tenon.connect.clickhouse.sink.ClickHouseStore;
import io.tenon.connect.core.config.Validation;
import io.tenon.connect.core.sink.PipelineConnector;
import io.tenon.connect.core.sink.config.InputSettings;
import io.tenon.connect.core.sink.config.IsolationLevelCheck;
import io.tenon.connect.core.sink.config.ReplayOptions;
import io.tenon.connect.core.sink.validation.SinkColumnCheck;
import io.tenon.connect.core.stage.StageCheck;
import io.tenon.connect.core.time.Clock;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;

/** Appends events to ClickHouse tables, or keeps tables current with a changelog. */
public final class ClickHouseTableSinkConnector extends PipelineConnector {
  @Override
  public ConfigDef config() {
    return ClickHouseSinkOptions.definition();
  }

  @Override
  public Config validate(Map<String, String> submitted) {
    Validation validation = ClickHouseSinkOptions.validation(submitted);
    validation.then(
        () -> {
          ClickHouseSinkValidator.run(
              ClickHouseSinkOptions.of(submitted), new InputSettings(submitted), validation::add);
          StageCheck.run(submitted, validation);
        });
    validation.then(
        () -> SinkColumnCheck.run(submitted, ClickHouseSinkOptions.of(submitted).sink()));
    validation.also(() -> IsolationLevelCheck.requireStated(submitted));
    return validation.result();
  }

  @Override
  public Class<? extends Task> taskClass() {
    return ClickHouseTableSinkTask.class;
  }

  /**
   * Forgets the partitions' intents, so that all records from the new offsets on are written, even
   * for a second time.
   */
  @Override
  public boolean alterOffsets(Map<String, String> config, Map<TopicPartition, Long> offsets) {
    if (ReplayOptions.isAskedBy(config)) {
      // A replay's intents are those of dead letters, which must never be written twice.
      return true;
    }
    try (ClickHouseStore store =
        new ClickHouseStore(ClickHouseSinkOptions.of(config), Clock.SYSTEM)) {
      store.resetIntents(offsets.keySet());
    }
    return true;
  }
}
