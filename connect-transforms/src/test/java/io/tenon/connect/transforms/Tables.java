package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Servers.Kafka.BROKER;
import static io.tenon.connect.transforms.Servers.Kafka.TOPICS;

import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Unchecked;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A table's topic that lasts for one test, and lookups of it that are closed after that. */
final class Tables implements AfterEachCallback {
  private static final AtomicInteger TESTS = new AtomicInteger();

  final String topic = "table" + TESTS.incrementAndGet();

  private final List<TopicLookup<SinkRecord>> lookups = new ArrayList<>();

  @Override
  public void afterEach(ExtensionContext context) {
    closeAll();
    BROKER.start();
  }

  void closeAll() {
    lookups.forEach(TopicLookup::close);
    lookups.clear();
  }

  void create(int partitions, String... settings) {
    TOPICS.createTable(topic, partitions, Transforms.options(settings));
  }

  /** JSON's quotes may be single. */
  void put(Object key, String value) {
    putAt(null, key, value);
  }

  void putAt(Long timestamp, Object key, String value) {
    TOPICS.send(
        new ProducerRecord<>(
            topic,
            null,
            timestamp,
            key.toString().replace('\'', '"'),
            value == null ? null : value.replace('\'', '"')));
  }

  Map<String, String> options(String... settings) {
    Map<String, String> options =
        Transforms.options(
            "topic=" + topic,
            "bootstrap.servers=" + BROKER.address(),
            "on=id=key",
            "consumer.fetch.max.wait.ms=50");
    options.putAll(Transforms.options(settings));
    return options;
  }

  /** Joins on {@code id=key} unless the settings say otherwise. */
  TopicLookup<SinkRecord> lookup(String... settings) {
    TOPICS.flush();
    TopicLookup<SinkRecord> lookup = new TopicLookup<>();
    lookup.configure(options(settings));
    lookups.add(lookup);
    return lookup;
  }

  static String join(TopicLookup<SinkRecord> lookup, Object value) {
    return joinAt(lookup, System.currentTimeMillis(), value);
  }

  static String joinAt(TopicLookup<SinkRecord> lookup, Long timestamp, Object value) {
    SinkRecord record = Transforms.record(null, value);
    SinkRecord joined =
        lookup.apply(
            record.newRecord(
                "orders", 3, null, null, record.valueSchema(), record.value(), timestamp));
    return joined == null ? "dropped" : Transforms.value(joined);
  }

  static void awaitJoin(TopicLookup<SinkRecord> lookup, String value, String expected) {
    TOPICS.flush();
    Await.until(
        value + " to become " + expected,
        Duration.ofSeconds(30),
        () -> join(lookup, value).equals(expected));
  }

  Set<ObjectName> beans() {
    return Unchecked.call(
        () ->
            ManagementFactory.getPlatformMBeanServer()
                .queryNames(
                    new ObjectName("io.tenon.connect:type=topic-lookup,topic=" + topic + ",*"),
                    null));
  }

  long metric(String name) {
    return Unchecked.call(
        () ->
            (Long)
                ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(beans().iterator().next(), name));
  }

  static String[] with(String[] settings, String... more) {
    return Stream.concat(Stream.of(settings), Stream.of(more)).toArray(String[]::new);
  }
}
