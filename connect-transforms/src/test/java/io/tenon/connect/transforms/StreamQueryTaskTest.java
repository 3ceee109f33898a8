package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Servers.Kafka.BROKER;
import static io.tenon.connect.transforms.Servers.Kafka.TOPICS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tenon.connect.localstack.Await;
import io.tenon.connect.localstack.SourceContext;
import io.tenon.connect.localstack.Unchecked;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a task gives its worker, from a real broker. */
class StreamQueryTaskTest {
  private static final AtomicInteger TESTS = new AtomicInteger();

  private final String topic = "stream" + TESTS.incrementAndGet();
  private final List<StreamQueryTask> tasks = new ArrayList<>();

  /** As a worker stores them. */
  private final Map<Object, Map<String, Object>> offsets = new ConcurrentHashMap<>();

  @AfterEach
  void stopTasks() {
    tasks.forEach(StreamQueryTask::stop);
    tasks.clear();
    BROKER.start();
  }

  @Test
  void partitionsAreSpreadOverTasksAndNewOnesArePickedUp() {
    TOPICS.create(topic, 2);
    TOPICS.create(topic + "b", 1);
    List<StreamQueryTask> two = start(2, "source.topics=" + topic + "b , " + topic);
    send(0, "a", "1");
    send(1, "b", "2");
    TOPICS.send(topic + "b", "c", "3");
    assertThat(take(two.get(0), 1)).extracting(SourceRecord::key).containsExactly("a");
    assertThat(take(two.get(1), 2))
        .extracting(SourceRecord::key)
        .containsExactlyInAnyOrder("b", "c");

    TOPICS.growTo(topic, 3);
    send(2, "d", "4");

    assertThat(take(two.get(0), 1)).extracting(SourceRecord::key).containsExactly("d");
  }

  @Test
  void recordKeepsItsPartitionUnlessItsKeyChangesOrTheTopicsDiffer() {
    TOPICS.create(topic, 3);
    TOPICS.create(topic + "-out", 3);
    TOPICS.create(topic + "-two", 2);
    send(2, "a", "{'id':1}");
    send(2, null, "{'id':2}");

    assertThat(partitions()).containsExactly(2, 2);
    assertThat(partitions("transforms=any")).containsExactly(null, 2);
    assertThat(partitions("partitioning=key")).containsExactly(null, 2);
    assertThat(partitions("topic=" + topic + "-two")).containsExactly(null, 0);
    assertThat(partitions(select("SELECT id + 1 AS next"))).containsExactly(2, 2);
    assertThat(partitions(select("SELECT * PARTITION BY id"))).containsExactly(null, null);
  }

  @Test
  void onlyTheLastResultOfARecordCarriesTheOffsetPastIt() {
    TOPICS.create(topic, 1);
    send(0, "a", "{'n':[1,2,3]}");
    send(0, "b", "{'n':[4]}");

    List<SourceRecord> results = take(start(select("SELECT EXPLODE(n) AS n, ROWOFFSET AS at")), 4);

    assertThat(results)
        .extracting(Transforms::value)
        .containsExactly("{'n':1,'at':0}", "{'n':2,'at':0}", "{'n':3,'at':0}", "{'n':4,'at':1}");
    assertThat(results)
        .extracting(result -> (Long) result.sourceOffset().get("offset"))
        .containsExactly(0L, 0L, 1L, 2L);
  }

  @Test
  void offsetsOfFormatOneAreWrittenAndResumedFrom() throws IOException {
    TOPICS.create(topic, 1);
    Stream.of("1", "2", "3").forEach(value -> send(0, "k", value));
    SourceRecord second = take(start(), 3).get(1);
    String fixture =
        new String(
                getClass().getResourceAsStream("query-offsets-format-1.json").readAllBytes(), UTF_8)
            .replace("TOPIC_ID", (String) second.sourceOffset().get("topic_id"))
            .replace("TOPIC", topic);
    ObjectMapper json = new ObjectMapper();
    assertThat(
            json.writeValueAsString(
                List.of(second.sourcePartition(), new TreeMap<>(second.sourceOffset()))))
        .isEqualTo(fixture.strip());

    List<Map<String, Object>> stored = json.readerForListOf(Map.class).readValue(fixture);
    offsets.put(stored.get(0), stored.get(1));

    assertThat(take(start(), 1)).extracting(SourceRecord::value).containsExactly(3L);
  }

  @ParameterizedTest
  @CsvSource({"'{', Reading a value", "'{\"n\":0}', division by zero"})
  void badRecordFailsTheTaskAfterThoseBeforeItOrIsDeadLetteredAsItCame(String bad, String problem) {
    TOPICS.create(topic, 1);
    Stream.of("{'n':1}", bad, "{'n':2}").forEach(value -> send(0, "k", value));
    String[] divide = select("SELECT 2 / n AS half");

    StreamQueryTask strict = start(divide);
    assertThat(take(strict, 1)).extracting(Transforms::value).containsExactly("{'half':2}");
    assertThatThrownBy(() -> take(strict, 1))
        .hasMessageContainingAll(topic + "-0@1", problem, "errors.deadletterqueue.topic.name");

    StreamQueryTask lenient =
        start(
            divide[0],
            divide[1],
            divide[2],
            "errors.deadletterqueue.topic.name=" + topic + "-dead");
    assertThat(take(lenient, 1)).extracting(Transforms::value).containsExactly("{'half':1}");
    ConsumerRecord<String, String> dead = TOPICS.read(topic + "-dead").get(0);
    assertThat(List.of(dead.key(), dead.value())).containsExactly("k", bad);
    assertThat(dead.headers().lastHeader("__connect.errors.exception.message").value())
        .asString(UTF_8)
        .contains(topic + "-0@1", problem);
  }

  @Test
  void heartbeatsCarryOffsetsPastWhatIsFilteredOut() throws Exception {
    TOPICS.create(topic, 1);
    IntStream.range(0, 100).forEach(n -> send(0, "k", "{'n':" + n + "}"));
    String[] none = select("SELECT * WHERE n < 0");
    StreamQueryTask task =
        start(none[0], none[1], none[2], "heartbeat.topic=beats", "heartbeat.interval.ms=1");

    assertThat(take(task, 1))
        .singleElement()
        .satisfies(
            beat ->
                assertThat(
                        Arrays.asList(
                            beat.topic(), beat.value(), beat.sourceOffset().get("offset")))
                    .containsExactly("beats", null, 100L));
    assertThat(task.poll()).as("an idle partition needs none").isNull();
    ObjectName bean = new ObjectName("io.tenon.connect:type=query,connector=" + topic + ",task=0");
    assertThat(ManagementFactory.getPlatformMBeanServer().getAttribute(bean, "records-filtered"))
        .isEqualTo(100L);
  }

  @Test
  void lagShowsWhatTheWorkerHasNotTaken() throws Exception {
    TOPICS.create(topic, 1);
    IntStream.range(0, 50).forEach(n -> send(0, "k", "1"));
    StreamQueryTask task = start("source.consumer.max.poll.records=5");
    ObjectName bean = new ObjectName("io.tenon.connect:type=query,connector=" + topic + ",task=0");
    LongSupplier lag =
        () ->
            Unchecked.call(
                () -> (Long) ManagementFactory.getPlatformMBeanServer().getAttribute(bean, "lag"));

    Await.until("two batches to wait", () -> lag.getAsLong() == 40);
    send(0, "k", "1");
    Await.until("the lag of a stuck task to rise", () -> lag.getAsLong() == 41);
    assertThat(take(task, 51)).hasSize(51);
    Await.until("no lag", () -> lag.getAsLong() == 0);
  }

  @Test
  void offsetThatWouldSkipRecordsOrIsOfAnotherTopicFailsTheTask() {
    TOPICS.create(topic, 1);
    send(0, "k", "1");
    take(start(), 1);
    stopTasks();
    Stream.of("2", "3").forEach(value -> send(0, "k", value));
    TOPICS.flush();
    TOPICS.deleteBefore(topic, 0, 2);
    assertThatThrownBy(() -> take(start(), 1))
        .hasMessageContaining("-0@1 is next, but the partition now runs from 2 to 3");

    TOPICS.delete(topic);
    TOPICS.create(topic, 1);

    assertThatThrownBy(() -> take(start(), 1)).hasMessageContaining("created anew");
  }

  @Test
  void outageIsWaitedOutOrFailsTheTaskAndLosesNothing() {
    TOPICS.create(topic, 1);
    send(0, "k", "1");
    StreamQueryTask patient = start();
    StreamQueryTask impatient = start("retry.timeout.ms=0");
    take(patient, 1);
    take(impatient, 1);

    BROKER.kill();
    assertThatThrownBy(() -> take(impatient, 1))
        .hasMessageContainingAll("retry.timeout.ms", "does not answer");
    BROKER.start();
    send(0, "k", "2");

    assertThat(take(patient, 1)).extracting(SourceRecord::value).containsExactly(2L);
  }

  @Test
  void textHeadersNeedNoSettingAndBinaryOnesSayWhichTheyNeed() {
    TOPICS.create(topic, 1);
    for (byte[] header : List.of("007".getBytes(UTF_8), new byte[] {-1})) {
      TOPICS.send(new ProducerRecord<>(topic, 0, "k", "1", new RecordHeaders().add("h", header)));
    }
    StreamQueryTask task = start("source.consumer.max.poll.records=1");

    assertThat(take(task, 1).get(0).headers().lastWithName("h").value()).isEqualTo("007");
    assertThatThrownBy(() -> take(task, 1)).hasMessageContainingAll("-0@1", "header.converter");
  }

  @Test
  void readingItsOwnOutputIsRefusedAsAreOtherMistakes() {
    TOPICS.create(topic, 1);
    TOPICS.createTable(topic + "b", 1, Map.of());
    Map.of(
            "heartbeat.topic=" + topic + "b",
            "heartbeat.topic",
            "topic=" + topic,
            "topic",
            "heartbeat.topic=" + topic,
            "heartbeat.topic",
            "errors.deadletterqueue.topic.name=" + topic + "-out",
            "errors.deadletterqueue.topic.name",
            "source.topics=absent",
            "source.topics",
            "source.value.fromat=AVRO",
            "source.value.fromat",
            "source.value.format.schema=id BIGNIT",
            "source.value.format",
            "source.consumer.max.poll.records=many",
            "source.consumer.max.poll.records")
        .forEach(
            (setting, option) ->
                assertThat(new StreamQueryConnector().validate(config(setting)).configValues())
                    .filteredOn(value -> !value.errorMessages().isEmpty())
                    .extracting(ConfigValue::name)
                    .containsExactly(option));

    send(0, "k", "{}");
    String[] all = select("SELECT *");
    assertThatThrownBy(
            () ->
                take(
                    start(
                        all[0],
                        all[1],
                        all[2],
                        "stages.s.topic.expression=ROWTOPIC || 'b'",
                        "source.topics=" + topic + "," + topic + "b"),
                    1))
        .hasMessageContaining("would read its own output");
  }

  private List<Integer> partitions(String... settings) {
    offsets.clear();
    List<Integer> partitions =
        take(start(settings), 2).stream().map(SourceRecord::kafkaPartition).toList();
    stopTasks();
    return partitions;
  }

  private static String[] select(String sql) {
    return new String[] {
      "stages=s", "stages.s.type=" + Select.class.getName(), "stages.s.sql=" + sql
    };
  }

  private void send(int partition, String key, String value) {
    TOPICS.send(new ProducerRecord<>(topic, partition, key, value.replace('\'', '"')));
  }

  private Map<String, String> config(String... settings) {
    Map<String, String> config =
        Transforms.options(
            "name=" + topic,
            "source.bootstrap.servers=" + BROKER.address(),
            "source.topics=" + topic,
            "topic=" + topic + "-out");
    config.putAll(Transforms.options(settings));
    return config;
  }

  private StreamQueryTask start(String... settings) {
    return start(1, settings).get(0);
  }

  private List<StreamQueryTask> start(int count, String... settings) {
    TOPICS.flush();
    StreamQueryConnector connector = new StreamQueryConnector();
    connector.start(config(settings));
    Map<Object, Map<String, Object>> stored = Map.copyOf(offsets);
    for (Map<String, String> config : connector.taskConfigs(count)) {
      StreamQueryTask task = new StreamQueryTask();
      task.initialize(new SourceContext(config, stored));
      task.start(config);
      tasks.add(task);
    }
    return List.copyOf(tasks.subList(tasks.size() - count, tasks.size()));
  }

  private List<SourceRecord> take(StreamQueryTask task, int count) {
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
