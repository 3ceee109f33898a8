package io.tenon.connect.clickhouse;

import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.stage.Stage;
import io.tenon.connect.core.stage.StageOutput;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * A stage that turns each record into three with rising ids, and passes each of them on at once.
 */
public final class Triple implements Stage<SinkRecord> {
  @Override
  public void applyAll(List<SinkRecord> records, StageOutput<SinkRecord> results) {
    for (int i = 0; i < records.size(); i++) {
      SinkRecord record = records.get(i);
      long id = ((Number) ((Map<?, ?>) record.value()).get("id")).longValue();
      for (int step = 0; step < 3; step++) {
        results.add(
            i,
            record.newRecord(record.topic(), 0, null, null, null, Map.of("id", id + step), null));
        results.flush();
      }
    }
  }

  @Override
  public SinkRecord apply(SinkRecord record) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean keepsTopic(Map<String, String> options) {
    return true;
  }

  @Override
  public ConfigDef config() {
    return new ConfigDef();
  }

  @Override
  public void configureStage(Map<String, ?> options, MetricGroup metrics) {}

  @Override
  public void configure(Map<String, ?> options) {}

  @Override
  public void check() {}

  @Override
  public void abort(Thread caller) {}

  @Override
  public void close() {}
}
