package io.tenon.connect.clickhouse;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.sink.ClickHouseStore;
import io.tenon.connect.core.sink.PipelineTask;
import io.tenon.connect.core.time.Clock;
import java.util.Map;

/** A task of {@link ClickHouseTableSinkConnector}: the write pipeline, on ClickHouse. */
public final class ClickHouseTableSinkTask extends PipelineTask {
  @Override
  public void start(Map<String, String> config) {
    ClickHouseSinkOptions options = ClickHouseSinkOptions.of(config);
    startPipeline(config, options.sink(), name -> new ClickHouseStore(options, Clock.SYSTEM));
  }
}
