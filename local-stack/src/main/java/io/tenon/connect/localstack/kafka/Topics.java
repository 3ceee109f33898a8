package io.tenon.connect.localstack.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Unchecked;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Creates, fills and reads topics whose keys and values are text or bytes. */
public final class Topics implements AutoCloseable {
  private final String broker;
  private final Admin admin;
  private volatile KafkaProducer<byte[], byte[]> producer;

  /** Keeps other threads from sending while the producer is replaced. */
  private final ReadWriteLock producerLock = new ReentrantReadWriteLock();

  private final AtomicReference<@Nullable Exception> sendFailure = new AtomicReference<>();

  Topics(String broker) {
    this.broker = broker;
    admin = Admin.create(Map.of("bootstrap.servers", broker));
    producer = newProducer(broker);
  }

  private static KafkaProducer<byte[], byte[]> newProducer(String broker) {
    return new KafkaProducer<>(
        Map.of(
            "bootstrap.servers",
            broker,
            "batch.size",
            256 * 1024,
            "metadata.max.age.ms",
            1000,
            "max.request.size",
            4 << 20),
        new ByteArraySerializer(),
        new ByteArraySerializer());
  }

  public void create(String topic, int partitions) {
    create(topic, partitions, Map.of());
  }

  /** Creates a compacted topic with the given additional settings. */
  public void createTable(String topic, int partitions, Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("cleanup.policy", "compact");
    create(topic, partitions, all);
  }

  public void growTo(String topic, int partitions) {
    Unchecked.call(
        () ->
            admin
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions)))
                .all()
                .get());
    Await.until(topic + " to have leaders", () -> hasLeaders(topic, partitions));
  }

  /** Deletes the records before the offset, as retention would. */
  public void deleteBefore(String topic, int partition, long offset) {
    Unchecked.call(
        () ->
            admin
                .deleteRecords(
                    Map.of(
                        new TopicPartition(topic, partition), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get());
  }

  /**
   * Returns a producer with an open transaction. The caller ends the transaction and closes the
   * producer.
   */
  public KafkaProducer<String, String> transaction() {
    KafkaProducer<String, String> opened =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", broker, "transactional.id", UUID.randomUUID().toString()),
            new StringSerializer(),
            new StringSerializer());
    opened.initTransactions();
    opened.beginTransaction();
    return opened;
  }

  public Set<String> names() {
    return Unchecked.call(() -> admin.listTopics().names().get());
  }

  /** Returns the value of one of a topic's settings. */
  public String setting(String topic, String name) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return Unchecked.call(() -> admin.describeConfigs(List.of(resource)).all().get())
        .values()
        .iterator()
        .next()
        .get(name)
        .value();
  }

  public int partitions(String topic) {
    return Unchecked.call(() -> admin.describeTopics(List.of(topic)).allTopicNames().get())
        .values()
        .iterator()
        .next()
        .partitions()
        .size();
  }

  /** Deletes a consumer group with its offsets, as their expiry would. */
  public void deleteGroup(String group) {
    Unchecked.run(() -> admin.deleteConsumerGroups(List.of(group)).all().get());
  }

  /** The sum of the partitions' end offsets. */
  public long size(String topic) {
    return Unchecked.call(
        () -> {
          int partitions =
              admin
                  .describeTopics(List.of(topic))
                  .allTopicNames()
                  .get()
                  .values()
                  .iterator()
                  .next()
                  .partitions()
                  .size();
          return admin.listOffsets(ends(topic, partitions)).all().get().values().stream()
              .mapToLong(end -> end.offset())
              .sum();
        });
  }

  public void create(String topic, int partitions, Map<String, String> settings) {
    NewTopic spec = new NewTopic(topic, partitions, (short) 1).configs(settings);
    Unchecked.call(() -> admin.createTopics(List.of(spec)).all().get());
    // A producer that writes before a new partition has its leader can be stuck on sequence errors
    // for minutes.
    Await.until(topic + " to have leaders", () -> hasLeaders(topic, partitions));
  }

  /**
   * Deletes a topic. The producer is replaced first, because its metadata requests would make the
   * broker create the topic again.
   */
  public void delete(String topic) {
    Lock exclusive = producerLock.writeLock();
    exclusive.lock();
    try {
      producer.close();
      producer = newProducer(broker);
    } finally {
      exclusive.unlock();
    }
    Unchecked.call(() -> admin.deleteTopics(List.of(topic)).all().get());
  }

  /** Deletes the topic, and creates it again with no records and no offsets. */
  public void recreate(String topic, int partitions) {
    recreate(topic, partitions, Map.of());
  }

  public void recreate(String topic, int partitions, Map<String, String> settings) {
    delete(topic);
    Await.until(
        topic + " to go",
        () -> !Unchecked.call(() -> admin.listTopics().names().get()).contains(topic));
    create(topic, partitions, settings);
  }

  public void send(String topic, @Nullable String key, @Nullable String value) {
    send(new ProducerRecord<>(topic, key, value));
  }

  public void send(ProducerRecord<String, String> record) {
    sendBytes(
        new ProducerRecord<>(
            record.topic(),
            record.partition(),
            record.timestamp(),
            utf8(record.key()),
            utf8(record.value()),
            record.headers()));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps a failure for flush.
  public void sendBytes(ProducerRecord<byte[], byte[]> record) {
    Lock shared = producerLock.readLock();
    shared.lock();
    try {
      producer.send(record, (metadata, failure) -> sendFailure.compareAndSet(null, failure));
    } finally {
      shared.unlock();
    }
  }

  /** Waits until the broker has acknowledged every record sent so far. */
  public void flush() {
    producer.flush();
    Exception failure = sendFailure.getAndSet(null);
    if (failure != null) {
      throw new IllegalStateException("A record was not sent", failure);
    }
  }

  /** Returns all the committed records that the topic holds now. */
  public List<ConsumerRecord<String, String>> read(String topic) {
    return read(topic, new StringDeserializer());
  }

  public List<ConsumerRecord<byte[], byte[]>> readBytes(String topic) {
    return read(topic, new ByteArrayDeserializer());
  }

  /** Like {@link #readBytes}, for a topic that is too large to hold in memory. */
  public void scan(String topic, Consumer<ConsumerRecord<byte[], byte[]>> reader) {
    scan(topic, new ByteArrayDeserializer(), reader);
  }

  /**
   * Opens a consumer of the committed records of a topic's first partition. The caller closes it.
   */
  public KafkaConsumer<String, String> follow(String topic) {
    KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                broker,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest"),
            new StringDeserializer(),
            new StringDeserializer());
    consumer.assign(List.of(new TopicPartition(topic, 0)));
    return consumer;
  }

  private <T> List<ConsumerRecord<T, T>> read(String topic, Deserializer<T> form) {
    List<ConsumerRecord<T, T>> records = new ArrayList<>();
    scan(topic, form, records::add);
    return records;
  }

  private <T> void scan(String topic, Deserializer<T> form, Consumer<ConsumerRecord<T, T>> reader) {
    try (KafkaConsumer<T, T> consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                broker,
                "fetch.max.wait.ms",
                20,
                "isolation.level",
                "read_committed"),
            form,
            form)) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      while (ends.entrySet().stream().anyMatch(e -> consumer.position(e.getKey()) < e.getValue())) {
        consumer.poll(Duration.ofMillis(100)).forEach(reader);
      }
    }
  }

  /** The sum of a sink connector's committed offsets, which is how many records it has finished. */
  public long committedBy(String connector) {
    return committed("connect-" + connector, topic -> true);
  }

  /** The sum of a consumer group's committed offsets in some of its topics. */
  public long committed(String group, Predicate<String> topics) {
    return Unchecked.call(
            () -> admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get())
        .entrySet()
        .stream()
        .filter(committed -> topics.test(committed.getKey().topic()))
        .mapToLong(committed -> committed.getValue().offset())
        .sum();
  }

  private static byte @Nullable [] utf8(@Nullable String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }

  private static Map<TopicPartition, OffsetSpec> ends(String topic, int partitions) {
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    for (int partition = 0; partition < partitions; partition++) {
      ends.put(new TopicPartition(topic, partition), OffsetSpec.latest());
    }
    return ends;
  }

  private boolean hasLeaders(String topic, int partitions) {
    return Unchecked.call(
        () ->
            admin
                .listOffsets(ends(topic, partitions))
                .all()
                .toCompletionStage()
                .handle((found, failure) -> failure == null)
                .toCompletableFuture()
                .get());
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(5));
    admin.close(Duration.ofSeconds(5));
  }
}
