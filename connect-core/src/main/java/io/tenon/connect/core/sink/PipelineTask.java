package io.tenon.connect.core.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.config.PluginVersion;
import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.core.sink.config.IsolationLevelCheck;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.stage.ChainOptions;
import io.tenon.connect.core.stage.NullReplacementCheck;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.worker.DeadLetterProducer;
import io.tenon.connect.core.worker.JsonConverterNulls;
import io.tenon.connect.core.worker.WorkerClients;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/** A sink task that hands each of its calls to a {@link SinkPipeline}. */
public abstract class PipelineTask extends SinkTask {
  private @Nullable SinkPipeline pipeline;
  private List<NullReplacementCheck> replacedNulls = List.of();

  protected PipelineTask() {}

  /** Call this from {@code start}. The function makes the store, given a name for its threads. */
  protected final void startPipeline(
      Map<String, String> config, SinkOptions options, Function<String, TableCatalog> store) {
    List<StageOptions> stages = StageOptions.of(config);
    String connector = TaskConfigs.connectorName(config);
    String task = Integer.toString(TaskConfigs.number(config));
    WorkerClients worker = WorkerClients.of(context, options.exactlyOnce(), Clock.SYSTEM);
    JsonConverterNulls.keep(context, config);
    DeadLetterProducer deadLetters = worker.deadLetters();
    if (deadLetters != null) {
      deadLetters.addContextHeadersByDefault();
    }
    WorkerConsumer consumer = worker.consumer();
    if (consumer != null) {
      IsolationLevelCheck.check(config, consumer);
    }
    // The worker applies the connector's transforms on this thread.
    ChainOptions.context(config, options.destination()).bind();
    if (options.replay().enabled()) {
      pipeline =
          new ReplayPipeline(
              config, options, store.apply(connector + "-" + task), context, worker, Clock.SYSTEM);
      return;
    }
    replacedNulls = NullReplacementCheck.ofTransforms(config);
    pipeline =
        new WritePipeline(
            connector,
            task,
            options,
            stages,
            store.apply(connector + "-" + task),
            context,
            worker,
            Clock.SYSTEM);
  }

  @Override
  public final String version() {
    return PluginVersion.CURRENT;
  }

  @Override
  public final void open(Collection<TopicPartition> partitions) {
    requireNonNull(pipeline).assign(partitions);
  }

  @Override
  public final void put(Collection<SinkRecord> records) {
    replacedNulls.forEach(nulls -> records.forEach(nulls::checkResult));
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
    ChainContext.unbind();
    if (pipeline != null) {
      pipeline.close();
    }
  }
}
