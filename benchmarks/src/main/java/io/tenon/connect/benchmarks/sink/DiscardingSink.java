package io.tenon.connect.benchmarks.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.benchmarks.harness.RecordCounter;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/** Counts its records and drops them: the most that a worker and a converter let any sink do. */
public final class DiscardingSink extends SinkConnector {
  private Map<String, String> options = Map.of();

  public DiscardingSink() {}

  @Override
  public String version() {
    return "1";
  }

  @Override
  public ConfigDef config() {
    return new ConfigDef();
  }

  @Override
  public void start(Map<String, String> submitted) {
    options = submitted;
  }

  @Override
  public Class<Counter> taskClass() {
    return Counter.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return List.of(options);
  }

  @Override
  public void stop() {}

  /** The task. */
  public static final class Counter extends SinkTask {
    private @Nullable RecordCounter tally;

    public Counter() {}

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void start(Map<String, String> options) {
      tally =
          new RecordCounter(
              String.valueOf(options.get("report")),
              Integer.parseInt(String.valueOf(options.get("records"))));
    }

    @Override
    public void put(Collection<SinkRecord> records) {
      records.forEach(record -> requireNonNull(tally).add());
    }

    @Override
    public void stop() {}
  }
}
