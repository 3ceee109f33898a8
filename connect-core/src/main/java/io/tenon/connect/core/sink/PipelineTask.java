package io.tenon.connect.core.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.plugin.Version;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.core.table.TableCatalog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/** A sink task that hands each of its calls to a {@link WritePipeline}. */
public abstract class PipelineTask extends SinkTask {
  private static final String TASK_NUMBER = "tenon.task.number";

  private @Nullable WritePipeline pipeline;

  protected PipelineTask() {}

  /** Names are unchanged: a worker keeps a secret out of its config topic only under its own. */
  public static List<Map<String, String>> configs(Map<String, String> connector, int tasks) {
    List<Map<String, String>> configs = new ArrayList<>();
    for (int task = 0; task < tasks; task++) {
      Map<String, String> config = new HashMap<>(connector);
      config.put(TASK_NUMBER, Integer.toString(task));
      configs.add(config);
    }
    return configs;
  }

  public static String connectorName(Map<String, String> config) {
    return config.getOrDefault("name", "sink");
  }

  /** Call this from {@code start}. The store is made from a name for its threads. */
  protected final void startPipeline(
      Map<String, String> config, SinkOptions options, Function<String, TableCatalog> store) {
    List<StageOptions> stages = StageOptions.of(config);
    String connector = connectorName(config);
    String task = config.getOrDefault(TASK_NUMBER, "0");
    pipeline =
        new WritePipeline(
            connector, task, options, stages, store.apply(connector + "-" + task), context);
  }

  @Override
  public final String version() {
    return Version.CURRENT;
  }

  @Override
  public final void open(Collection<TopicPartition> partitions) {
    requireNonNull(pipeline).assign(partitions);
  }

  @Override
  public final void put(Collection<SinkRecord> records) {
    requireNonNull(pipeline).put(records);
  }

  @Override
  public final Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    return requireNonNull(pipeline).preCommit(consumed);
  }

  @Override
  public final void close(Collection<TopicPartition> partitions) {
    requireNonNull(pipeline).revoke(partitions);
  }

  @Override
  public final void stop() {
    if (pipeline != null) {
      pipeline.close();
    }
  }
}
