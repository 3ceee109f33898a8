package io.tenon.connect.sql.streams;

import io.tenon.connect.sql.deployment.Deployment;
import io.tenon.connect.sql.execution.TaskEnvironment;
import io.tenon.shaded.kafka.clients.consumer.Consumer;
import io.tenon.shaded.kafka.common.KafkaException;
import io.tenon.shaded.kafka.streams.KafkaStreams;
import io.tenon.shaded.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import io.tenon.shaded.kafka.streams.processor.internals.DefaultKafkaClientSupplier;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of Kafka Streams in one task, from its start until it fails or is closed. */
final class StreamsInstance implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StreamsInstance.class);
  private static final Duration CLOSE_TIMEOUT = Duration.ofMinutes(2);
  private static final Set<String> SIZE_METRICS =
      Set.of("total-sst-files-size", "size-all-mem-tables");

  private final KafkaStreams streams;
  private final String connector;
  private final String servers;
  private final BooleanSupplier isPaused;
  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();

  StreamsInstance(
      TaskEnvironment task, Deployment deployment, Properties settings, BooleanSupplier isPaused) {
    this.isPaused = isPaused;
    connector = task.options().connector();
    servers = task.options().client().servers();
    StreamThreadState thread = new StreamThreadState(task.options(), task.clock());
    DefaultKafkaClientSupplier clients =
        new DefaultKafkaClientSupplier() {
          @Override
          public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
            return new SourceConsumer(
                config, deployment, thread, StreamsInstance.this::pauseOrResume);
          }
        };
    try {
      streams = new KafkaStreams(new ScriptTopology(task, thread), settings, clients);
    } catch (KafkaException e) {
      throw StreamsFailures.classify(e, servers);
    }
    streams.setUncaughtExceptionHandler(
        cause -> {
          failure.complete(cause);
          return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
    streams.setStateListener(
        (state, former) -> {
          if (state == KafkaStreams.State.ERROR) {
            failure.complete(
                new IllegalStateException("its thread has ended; see the worker's log"));
          }
        });
  }

  void start() {
    streams.start();
  }

  /** Waits this long, and throws as soon as Streams has failed. */
  void watch(Duration time) throws InterruptedException {
    try {
      throw StreamsFailures.classify(failure.get(time.toMillis(), TimeUnit.MILLISECONDS), servers);
    } catch (java.util.concurrent.TimeoutException stillRunning) {
      return;
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns the partitions of sources and shuffles that this instance processes. */
  List<TopicPartition> assignment() {
    return streams.metadataForLocalThreads().stream()
        .flatMap(thread -> thread.activeTasks().stream())
        .flatMap(task -> task.topicPartitions().stream())
        .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
        .toList();
  }

  /** Returns the size of each store, over all of this instance's partitions of it. */
  Map<String, Long> storeBytes() {
    Map<String, Long> sizes = new HashMap<>();
    streams
        .metrics()
        .forEach(
            (name, metric) -> {
              if (SIZE_METRICS.contains(name.name())
                  && metric.metricValue() instanceof Number bytes) {
                sizes.merge(
                    String.valueOf(name.tags().get("rocksdb-state-id")),
                    bytes.longValue(),
                    Long::sum);
              }
            });
    return sizes;
  }

  /** Commits, and leaves the group so that the other tasks take over at once. */
  @Override
  public void close() {
    streams.close(CLOSE_TIMEOUT);
  }

  /** This runs on the stream thread, between a poll and the processing of its records. */
  private void pauseOrResume() {
    boolean paused = isPaused.getAsBoolean();
    if (paused && !streams.isPaused()) {
      LOG.info(
          "The script {} is paused, by a user or until its topics have been checked", connector);
      streams.pause();
    } else if (!paused && streams.isPaused()) {
      LOG.info("The script {} goes on", connector);
      streams.resume();
    }
  }
}
