package io.tenon.connect.core.worker;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cluster.ClientOptions;
import io.tenon.connect.core.failure.MisconfigurationException;
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.storage.HeaderConverter;
import org.jspecify.annotations.Nullable;

/**
 * Turns the bytes of any record into what the worker would give the task, with the task's own
 * converters and transforms. Only the task's thread may use it, as the worker uses them on that
 * thread too.
 *
 * <p>The transforms are taken out of the worker's chain until {@link #close}. A router or a
 * predicate would otherwise judge a dead letter by the name of the dead-letter topic, and might
 * drop it before the task could restore its first topic.
 */
public final class WorkerDecoder implements AutoCloseable {
  private final Object task;
  private final Converter keys;
  private final Converter values;
  private final HeaderConverter headers;
  private final List<Object> chain;
  private final List<Object> transforms;

  /** Call this while the task starts. */
  @SuppressWarnings("unchecked") // The list gets back only what was taken from it.
  public WorkerDecoder(SinkTaskContext context) {
    task = PrivateFields.read(context, Object.class, "sinkTask");
    keys = PrivateFields.plugin(task, Converter.class, "keyConverter");
    values = PrivateFields.plugin(task, Converter.class, "valueConverter");
    headers = PrivateFields.plugin(task, HeaderConverter.class, "headerConverter");
    chain = PrivateFields.read(task, List.class, "transformationChain", "transformationStages");
    transforms = List.copyOf(chain);
    if (!transforms.isEmpty()) {
      chain.clear();
    }
  }

  /** The bytes that the worker has made this record of. */
  @SuppressWarnings("unchecked") // A worker's consumer reads bytes.
  public static ConsumerRecord<byte[], byte[]> bytesOf(SinkRecord record) {
    // Kafka 3.7 keeps them one step nearer.
    return PrivateFields.has(record, "originalRecord")
        ? PrivateFields.read(record, ConsumerRecord.class, "originalRecord")
        : PrivateFields.read(record, ConsumerRecord.class, "context", "original");
  }

  /** The brokers and credentials of the task's consumer, without its place in a group. */
  public ClientOptions clientOptions(Map<String, String> connector) {
    AbstractConfig worker = PrivateFields.read(task, AbstractConfig.class, "workerConfig");
    String servers = ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG;
    Map<String, Object> settings = new HashMap<>();
    settings.put(servers, String.join(",", worker.getList(servers)));
    settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted");
    settings.putAll(worker.originalsWithPrefix("consumer."));
    settings.putAll(
        new AbstractConfig(new ConfigDef(), connector, false)
            .originalsWithPrefix("consumer.override."));
    settings
        .keySet()
        .removeIf(name -> name.startsWith("group.") || name.startsWith("auto.commit."));
    settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    return new ClientOptions(servers, settings);
  }

  /** Throws what a converter throws. */
  public SinkRecord convert(ConsumerRecord<byte[], byte[]> bytes) {
    String topic = bytes.topic();
    SchemaAndValue key = keys.toConnectData(topic, bytes.headers(), bytes.key());
    SchemaAndValue value = values.toConnectData(topic, bytes.headers(), bytes.value());
    ConnectHeaders converted = new ConnectHeaders();
    for (Header header : bytes.headers()) {
      converted.add(header.key(), headers.toConnectHeader(topic, header.key(), header.value()));
    }
    return new SinkRecord(
        topic,
        bytes.partition(),
        key.schema(),
        key.value(),
        value.schema(),
        value.value(),
        bytes.offset(),
        bytes.timestamp() < 0 ? null : bytes.timestamp(),
        bytes.timestampType(),
        converted);
  }

  /** Returns null if a transform drops the record. Throws what a transform throws. */
  public @Nullable SinkRecord transform(SinkRecord converted) {
    SinkRecord record = converted;
    for (Object transform : transforms) {
      record = apply(transform, record);
      if (record == null) {
        return null;
      }
    }
    // A transform that builds its result anew loses the first position.
    return transforms.isEmpty()
        ? record
        : new SinkRecord(
            record.topic(),
            requireNonNullElse(record.kafkaPartition(), converted.kafkaPartition()),
            record.keySchema(),
            record.key(),
            record.valueSchema(),
            record.value(),
            record.kafkaOffset(),
            record.timestamp(),
            record.timestampType(),
            record.headers(),
            converted.topic(),
            converted.kafkaPartition(),
            converted.kafkaOffset());
  }

  /** Gives the transforms back to the worker, which closes them. */
  @Override
  public void close() {
    if (chain.size() < transforms.size()) {
      chain.addAll(transforms);
    }
  }

  /** The worker's wrapper of a transform tests the predicate too. */
  private static @Nullable SinkRecord apply(Object transform, SinkRecord record) {
    try {
      return (SinkRecord)
          transform.getClass().getMethod("apply", ConnectRecord.class).invoke(transform, record);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException thrown ? thrown : new ConnectException(e);
    } catch (ReflectiveOperationException e) {
      throw new MisconfigurationException(
          "this version of Kafka Connect does not let the sink apply its transforms; list them"
              + " under stages",
          e);
    }
  }
}
