package io.tenon.connect.jdbc;

import io.tenon.connect.core.sink.PipelineTask;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.jdbc.sink.JdbcSinkOptions;
import io.tenon.connect.jdbc.sink.JdbcTableStore;
import java.util.Map;

/** A task of {@link JdbcTableSinkConnector}: the write pipeline, on a database. */
public final class JdbcTableSinkTask extends PipelineTask {
  @Override
  public void start(Map<String, String> config) {
    JdbcSinkOptions options = JdbcSinkOptions.of(config);
    startPipeline(
        config,
        options.sink(),
        name -> new JdbcTableStore(name, options, Dialects.of(options.connection()), Clock.SYSTEM));
  }
}
