package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.fixture.FakeSourceTaskContext;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Unchecked;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;

/** A source's tasks, driven as a worker drives them. The offset of each record taken is stored. */
final class SourceRun implements AutoCloseable {
  private final Map<String, String> options;
  private final Map<Object, Map<String, Object>> offsets = new ConcurrentHashMap<>();
  private final List<JdbcTableSourceTask> tasks = new ArrayList<>();
  private final Deque<SourceRecord> polled = new ArrayDeque<>();

  SourceRun(Map<String, String> options, Map<?, Map<String, Object>> stored) {
    this.options = options;
    offsets.putAll(stored);
    restart();
  }

  /** Records that were polled and not taken are lost, as in a crash. */
  SourceRun restart(String... settings) {
    close();
    Stream.of(settings).forEach(each -> options.put(each.split("=", 2)[0], each.split("=", 2)[1]));
    JdbcTableSourceConnector connector = new JdbcTableSourceConnector();
    connector.start(options);
    for (Map<String, String> config :
        connector.taskConfigs(Integer.parseInt(options.getOrDefault("tasks.max", "1")))) {
      JdbcTableSourceTask task = new JdbcTableSourceTask();
      tasks.add(task);
      task.initialize(new FakeSourceTaskContext(config, offsets));
      task.start(config);
    }
    return this;
  }

  /** As a worker that is killed before it stores these records' offsets. */
  List<SourceRecord> deliverWithoutOffsets(int count) {
    Await.until(count + " records", Duration.ofSeconds(30), () -> poll(count) >= count);
    List<SourceRecord> taken = Stream.generate(polled::remove).limit(count).toList();
    taken.forEach(record -> tasks.get(0).commitRecord(record, null));
    return taken;
  }

  List<SourceRecord> take(int count) {
    List<SourceRecord> taken = deliverWithoutOffsets(count);
    taken.stream()
        .filter(record -> record.sourceOffset() != null)
        .forEach(
            record -> offsets.put(record.sourcePartition(), new HashMap<>(record.sourceOffset())));
    return taken;
  }

  List<String> values(int count) {
    return take(count).stream().map(Data::json).toList();
  }

  /** One field of each value. */
  List<Object> column(String name, int count) {
    return take(count).stream().map(record -> field((Struct) record.value(), name)).toList();
  }

  /** Each as its key and its value. */
  List<String> changes(int count) {
    return take(count).stream()
        .map(record -> Data.json(record.keySchema(), record.key()) + " " + Data.json(record))
        .toList();
  }

  /** Fails if three more queries give a record. */
  void assertIdle() {
    long pages = metric("pages");
    Await.until("three queries", () -> poll(1) > 0 || metric("pages") > pages + 3);
    poll(1);
    assertThat(polled).isEmpty();
  }

  /** Takes no record. */
  void awaitQueries() {
    long pages = metric("pages");
    Await.until("three queries", () -> metric("pages") > pages + 3);
  }

  /** Waits for that many records, and leaves them to be taken. */
  boolean failsBefore(int count) {
    try {
      Await.until(count + " records", Duration.ofSeconds(30), () -> poll(count) >= count);
      return false;
    } catch (ConnectException e) {
      return true;
    }
  }

  String failure() {
    return catchThrowableOfType(ConnectException.class, () -> take(Integer.MAX_VALUE)).getMessage();
  }

  long metric(String name) {
    return metric(0, name);
  }

  long metric(int task, String name) {
    String bean = "io.tenon.connect:type=source,connector=" + options.get("name") + ",task=" + task;
    return (Long)
        Unchecked.call(
            () ->
                ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(new ObjectName(bean), name));
  }

  /** H2 keeps names in upper case. */
  private static Object field(Struct value, String name) {
    return value.get(value.schema().field(name) == null ? name.toUpperCase(Locale.ROOT) : name);
  }

  private int poll(int wanted) {
    for (JdbcTableSourceTask task : tasks) {
      List<SourceRecord> batch;
      while (polled.size() < wanted && (batch = Unchecked.call(task::poll)) != null) {
        polled.addAll(batch);
      }
    }
    return polled.size();
  }

  @Override
  public void close() {
    tasks.forEach(JdbcTableSourceTask::stop);
    tasks.clear();
    polled.clear();
  }
}
