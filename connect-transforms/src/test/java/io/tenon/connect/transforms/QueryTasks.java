package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Servers.Kafka.BROKER;
import static io.tenon.connect.transforms.Servers.Kafka.TOPICS;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.localstack.fixture.FakeSourceTaskContext;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Unchecked;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The tasks of a query on a topic that lasts for one test, driven as a worker drives them. */
final class QueryTasks implements AfterEachCallback {
  private static final AtomicInteger TESTS = new AtomicInteger();

  final String topic = "stream" + TESTS.incrementAndGet();

  /** As a worker stores them. */
  final Map<Object, Map<String, Object>> offsets = new ConcurrentHashMap<>();

  private final List<StreamQueryTask> tasks = new ArrayList<>();

  @Override
  public void afterEach(ExtensionContext context) {
    stopAll();
    BROKER.start();
  }

  void stopAll() {
    tasks.forEach(StreamQueryTask::stop);
    tasks.clear();
  }

  /** JSON's quotes may be single. */
  void send(int partition, String key, String value) {
    TOPICS.send(new ProducerRecord<>(topic, partition, key, value.replace('\'', '"')));
  }

  Map<String, String> config(String... settings) {
    Map<String, String> config =
        Transforms.options(
            "name=" + topic,
            "source.bootstrap.servers=" + BROKER.address(),
            "source.topics=" + topic,
            "topic=" + topic + "-out");
    config.putAll(Transforms.options(settings));
    return config;
  }

  StreamQueryTask start(String... settings) {
    return start(1, settings).get(0);
  }

  List<StreamQueryTask> start(int count, String... settings) {
    TOPICS.flush();
    Map<Object, Map<String, Object>> stored = Map.copyOf(offsets);
    for (Map<String, String> config : TaskConfigs.of(config(settings), count)) {
      StreamQueryTask task = new StreamQueryTask();
      task.initialize(new FakeSourceTaskContext(config, stored));
      task.start(config);
      tasks.add(task);
    }
    return List.copyOf(tasks.subList(tasks.size() - count, tasks.size()));
  }

  /** At least this many records, whose offsets are then stored. */
  List<SourceRecord> take(StreamQueryTask task, int count) {
    List<SourceRecord> taken = new ArrayList<>();
    Await.until(
        count + " records",
        Duration.ofSeconds(40),
        () -> {
          taken.addAll(Unchecked.call(() -> requireNonNullElse(task.poll(), List.of())));
          return taken.size() >= count;
        });
    taken.forEach(
        record -> offsets.put(record.sourcePartition(), Map.copyOf(record.sourceOffset())));
    return taken;
  }
}
