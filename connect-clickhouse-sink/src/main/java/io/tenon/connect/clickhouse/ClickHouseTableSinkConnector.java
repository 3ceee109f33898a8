package io.tenon.connect.clickhouse;

import io.tenon.connect.clickhouse.sink.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.sink.ClickHouseStore;
import io.tenon.connect.clickhouse.sink.SinkCheck;
import io.tenon.connect.core.plugin.Validation;
import io.tenon.connect.core.sink.Isolation;
import io.tenon.connect.core.sink.PipelineConnector;
import io.tenon.connect.core.sink.SinkColumnCheck;
import io.tenon.connect.core.sink.SinkInput;
import io.tenon.connect.core.stage.StageCheck;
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
          SinkCheck.run(
              ClickHouseSinkOptions.of(submitted), new SinkInput(submitted), validation::add);
          StageCheck.run(submitted, validation);
        });
    validation.then(
        () -> SinkColumnCheck.run(submitted, ClickHouseSinkOptions.of(submitted).sink()));
    validation.also(() -> Isolation.requireStated(submitted));
    return validation.result();
  }

  @Override
  public Class<? extends Task> taskClass() {
    return ClickHouseTableSinkTask.class;
  }

  /** Whatever the new offsets are, the records from there on are written, again if need be. */
  @Override
  public boolean alterOffsets(Map<String, String> config, Map<TopicPartition, Long> offsets) {
    try (ClickHouseStore store = new ClickHouseStore(ClickHouseSinkOptions.of(config))) {
      store.resetIntents(offsets.keySet());
    }
    return true;
  }
}
