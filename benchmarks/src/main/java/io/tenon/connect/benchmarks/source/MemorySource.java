package io.tenon.connect.benchmarks.source;

import io.tenon.connect.benchmarks.workload.OrderStructs;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/** Emits orders from memory. Its speed is the upper bound that the worker puts on any source. */
public final class MemorySource extends SourceConnector {
  private Map<String, String> options = Map.of();

  public MemorySource() {}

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
  public Class<Emitter> taskClass() {
    return Emitter.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return List.of(options);
  }

  @Override
  public void stop() {}

  public static final class Emitter extends SourceTask {
    private static final int BATCH = 1000;
    private static final Map<String, String> PARTITION = Map.of("table", "orders");
    private static final Schema KEY =
        SchemaBuilder.struct().field("id", Schema.INT64_SCHEMA).build();

    private String topic = "";
    private long records;
    private long next;

    public Emitter() {}

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void start(Map<String, String> options) {
      topic = String.valueOf(options.get("topic"));
      records = Long.parseLong(String.valueOf(options.get("records")));
    }

    @Override
    public List<SourceRecord> poll() throws InterruptedException {
      List<SourceRecord> batch = new ArrayList<>(BATCH);
      for (; next < records && batch.size() < BATCH; next++) {
        Struct value = OrderStructs.of(ShopOrder.of(next, next));
        batch.add(
            new SourceRecord(
                PARTITION,
                Map.of("incrementing", next),
                topic,
                KEY,
                new Struct(KEY).put("id", next),
                value.schema(),
                value));
      }
      if (batch.isEmpty()) {
        Thread.sleep(100);
      }
      return batch;
    }

    @Override
    public void stop() {}
  }
}
