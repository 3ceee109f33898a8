package io.tenon.connect.it.stress;

import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.jdbc.JdbcTableSinkConnector;
import io.tenon.connect.jdbc.JdbcTableSinkTask;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/**
 * A deliberately broken JDBC sink, which commits offsets before their rows are written. The
 * campaign must catch it losing records.
 */
public final class EarlyCommitSink extends SinkConnector {
  private Map<String, String> options;

  @Override
  public String version() {
    return "1";
  }

  @Override
  public ConfigDef config() {
    return new JdbcTableSinkConnector().config();
  }

  @Override
  public void start(Map<String, String> submitted) {
    options = submitted;
  }

  @Override
  public Class<EarlyCommitTask> taskClass() {
    return EarlyCommitTask.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return TaskConfigs.of(options, maxTasks);
  }

  @Override
  public void stop() {}

  /**
   * Inherits the default {@code preCommit}, which commits every record that the task has received.
   */
  public static final class EarlyCommitTask extends SinkTask {
    private final SinkTask real = new JdbcTableSinkTask();

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void start(Map<String, String> options) {
      real.initialize(context);
      real.start(options);
    }

    @Override
    public void open(Collection<TopicPartition> partitions) {
      real.open(partitions);
    }

    @Override
    public void put(Collection<SinkRecord> records) {
      real.put(records);
    }

    @Override
    public void close(Collection<TopicPartition> partitions) {
      real.close(partitions);
    }

    @Override
    public void stop() {
      real.stop();
    }
  }
}
