package io.tenon.connect.jdbc;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.plugin.Version;
import io.tenon.connect.core.sink.WritePipeline;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.core.table.TableStore;
import io.tenon.connect.jdbc.sink.JdbcSinkOptions;
import io.tenon.connect.jdbc.sink.JdbcTableStore;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/** A task of {@link JdbcTableSinkConnector}: the write pipeline, on a database. */
public final class JdbcTableSinkTask extends SinkTask {
  static final String TASK_NUMBER = "tenon.task.number";

  private @Nullable WritePipeline pipeline;

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public void start(Map<String, String> config) {
    JdbcSinkOptions options = JdbcSinkOptions.of(config);
    List<StageOptions> stages = StageOptions.of(config);
    String connector = config.getOrDefault("name", "jdbc-sink");
    String task = config.getOrDefault(TASK_NUMBER, "0");
    TableStore store =
        new JdbcTableStore(
            connector + "-" + task, options.connection(), Dialects.of(options.connection()));
    pipeline = new WritePipeline(connector, task, options.sink(), stages, store, context);
  }

  @Override
  public void put(Collection<SinkRecord> records) {
    requireNonNull(pipeline).put(records);
  }

  @Override
  public Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    return requireNonNull(pipeline).preCommit(consumed);
  }

  @Override
  public void close(Collection<TopicPartition> partitions) {
    requireNonNull(pipeline).revoke(partitions);
  }

  @Override
  public void stop() {
    if (pipeline != null) {
      pipeline.close();
    }
  }
}
