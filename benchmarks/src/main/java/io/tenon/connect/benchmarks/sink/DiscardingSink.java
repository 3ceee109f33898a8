package io.tenon.connect.benchmarks.sink;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/**
 * Counts its records and drops them. Its speed is the upper bound that the worker and the converter
 * put on any sink.
 */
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

  /** After the last record, writes the nanoseconds since the first record to the report file. */
  public static final class Counter extends SinkTask {
    private String report = "";
    private long expected;
    private long count;
    private long start;

    public Counter() {}

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void start(Map<String, String> options) {
      report = String.valueOf(options.get("report"));
      expected = Long.parseLong(String.valueOf(options.get("records")));
    }

    @Override
    public void put(Collection<SinkRecord> records) {
      if (count == 0) {
        start = System.nanoTime();
      }
      count += records.size();
      if (count == expected && !records.isEmpty()) {
        writeReport(System.nanoTime() - start);
      }
    }

    /** The file is renamed into place, so that the benchmark never reads half of it. */
    private void writeReport(long nanos) {
      try {
        Files.move(
            Files.writeString(Path.of(report + ".part"), Long.toString(nanos)), Path.of(report));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void stop() {}
  }
}
