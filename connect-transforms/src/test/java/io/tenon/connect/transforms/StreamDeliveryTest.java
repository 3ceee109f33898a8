package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Servers.Kafka.TOPICS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.localstack.fixture.FakeSourceTaskContext;
import io.tenon.connect.localstack.process.Await;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.source.SourceConnectorContext;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What keeps a query from losing a record, or changing a key's order, when its topics change. */
class StreamDeliveryTest {
  private static final int KEYS = 300;

  @RegisterExtension final QueryTasks query = new QueryTasks();

  private final String topic = query.topic;

  /** From 2 partitions to 3, keys also move between the old two. */
  @ParameterizedTest
  @ValueSource(strings = {"before the first start", "while it is stopped", "while it is behind"})
  void keysStayInOrderWhenTheTopicGrows(String when) {
    TOPICS.create(topic, 2);
    String small = "source.consumer.max.poll.records=20";
    List<SourceRecord> results = new ArrayList<>();
    sendRound(0, 2);
    StreamQueryTask task = when.contains("first") ? null : query.start(small);
    if (task != null) {
      results.addAll(query.take(task, KEYS));
    }
    if (when.contains("stopped")) {
      query.stopAll();
    }
    sendRound(1, 2);
    TOPICS.growTo(topic, 3);
    sendRound(2, 3);

    results.addAll(query.take(when.contains("behind") ? task : query.start(small), KEYS));
    // The merge goes on after a restart in its middle.
    query.stopAll();
    results.addAll(query.take(query.start(small), 3 * KEYS - results.size()));

    for (int key = 0; key < KEYS; key++) {
      String name = "k" + key;
      assertThat(results.stream().filter(result -> result.key().equals(name)))
          .extracting(SourceRecord::value)
          .containsExactly(0L, 1L, 2L);
    }
  }

  @Test
  void keysStayInOrderWhenProducersLearnOfTheGrowthLate() {
    StreamQueryTask task = startAfterGrowth("source.consumer.max.poll.records=20");
    // The task has reached the ends that it first saw, and now falls behind.
    sendRound(2, 2);
    sendRound(3, 3);

    List<SourceRecord> results = query.take(task, 2 * KEYS);

    assertThat(
            results.stream()
                .collect(groupingBy(SourceRecord::key, mapping(SourceRecord::value, toList())))
                .values())
        .hasSize(KEYS)
        .containsOnly(List.of(2L, 3L));
    assertThat(results).allMatch(result -> orderedCount(result) < 3);
  }

  @Test
  void offsetsHaveTheNewCountOfPartitionsOnceProducersHaveHadTheirTime() {
    StreamQueryTask task = startAfterGrowth("source.growth.merge.ms=500");

    Await.until(
        "the merge to end",
        () -> {
          query.send(2, "k", "1");
          TOPICS.flush();
          return orderedCount(query.take(task, 1).get(0)) == 3;
        });
  }

  /** The task has read a round from before the growth, and one from after it. */
  private StreamQueryTask startAfterGrowth(String setting) {
    TOPICS.create(topic, 2);
    sendRound(0, 2);
    query.take(query.start(), KEYS);
    query.stopAll();
    TOPICS.growTo(topic, 3);
    sendRound(1, 2);
    StreamQueryTask task = query.start(setting, "source.consumer.fetch.max.wait.ms=10");
    query.take(task, KEYS);
    return task;
  }

  private static int orderedCount(SourceRecord result) {
    return ((Number) result.sourceOffset().get("partitions")).intValue();
  }

  @ParameterizedTest
  @CsvSource({"grown, 1", "not grown, 3", "hashed otherwise, 3"})
  void newConnectorStartsWithOneTaskOnATopicThatHasGrown(String history, int tasks) {
    TOPICS.create(topic, 3);
    if (history.equals("hashed otherwise")) {
      IntStream.range(0, KEYS).forEach(key -> query.send(key % 3, "k" + key, "0"));
    }
    sendRound(1, history.equals("grown") ? 2 : 3);
    sendRound(2, 3);
    StreamQueryConnector connector = new StreamQueryConnector();
    connector.initialize(new Worker(new FakeSourceTaskContext(Map.of(), Map.of())));
    connector.start(query.config());
    try {
      Await.until("the answer", () -> connector.taskConfigs(3).size() == tasks);
    } finally {
      connector.stop();
    }

    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().endsWith(topic + "-partitions"));
  }

  private record Worker(OffsetStorageReader offsetStorageReader) implements SourceConnectorContext {
    @Override
    public void requestTaskReconfiguration() {}

    @Override
    public void raiseError(Exception failure) {}
  }

  @Test
  void severalTasksReadNothingOfATopicThatHasGrown() {
    TOPICS.create(topic, 2);
    query.send(0, "a", "1");
    query.take(query.start(2).get(0), 1);
    query.stopAll();
    TOPICS.growTo(topic, 4);
    query.send(3, "b", "2");

    StreamQueryTask second = query.start(2, "retry.timeout.ms=0").get(1);

    assertThatThrownBy(() -> query.take(second, 1)).hasMessageContaining("has grown");
  }

  @Test
  void topicThatIsCreatedAnewUnderARunningTaskGivesNoRecord() {
    TOPICS.create(topic, 1);
    query.send(0, "k", "1");
    StreamQueryTask task = query.start("source.consumer.fetch.max.wait.ms=10");
    query.take(task, 1);

    TOPICS.delete(topic);
    TOPICS.create(topic, 1);
    IntStream.range(0, 5).forEach(n -> query.send(0, "k", "2"));
    TOPICS.flush();

    assertThatThrownBy(() -> query.take(task, 1)).hasMessageContaining("created anew");
  }

  @Test
  void abortedRecordsAreNotReadAndAQuietTopicMayLoseItsMarkers() {
    TOPICS.create(topic, 1);
    try (KafkaProducer<String, String> writer = TOPICS.transaction()) {
      assertThat(writer.send(new ProducerRecord<>(topic, "k", "1000"))).isNotNull();
      writer.flush();
      writer.abortTransaction();
      writer.beginTransaction();
      assertThat(writer.send(new ProducerRecord<>(topic, "k", "5"))).isNotNull();
      writer.commitTransaction();
    }
    assertThat(query.take(query.start(), 1)).extracting(SourceRecord::value).containsExactly(5L);
    query.stopAll();

    TOPICS.deleteBefore(topic, 0, 4);
    query.send(0, "k", "6");

    assertThat(query.take(query.start(), 1)).extracting(SourceRecord::value).containsExactly(6L);
  }

  @Test
  void deadLetterThatCannotBeSentFailsTheTaskBeforeAnyOffsetPassesIt() {
    TOPICS.create(topic, 1);
    TOPICS.create(topic + "-dead", 1, Map.of("max.message.bytes", "100"));
    query.send(0, "k", "{");
    query.send(0, "k", "1");

    StreamQueryTask task = query.start("errors.deadletterqueue.topic.name=" + topic + "-dead");

    assertThatThrownBy(() -> query.take(task, 1)).hasMessageContaining("cannot write a bad record");
  }

  @Test
  void deadLetterOfAnOldRecordIsNotOldItself() {
    TOPICS.create(topic, 1, Map.of("retention.ms", "-1"));
    TOPICS.send(new ProducerRecord<>(topic, 0, 1000L, "k", "{"));
    query.send(0, "k", "1");
    long start = System.currentTimeMillis();

    query.take(query.start("errors.deadletterqueue.topic.name=" + topic + "-dead"), 1);

    ConsumerRecord<String, String> dead = TOPICS.read(topic + "-dead").get(0);
    assertThat(dead.timestamp()).isGreaterThanOrEqualTo(start);
    assertThat(dead.headers().lastHeader("__connect.errors.timestamp").value())
        .asString(UTF_8)
        .isEqualTo("1000");
  }

  @Test
  void settingsThatWouldLoseARecordAreRefusedUnlessThatIsAskedFor() {
    TOPICS.create(topic, 1);
    TOPICS.createTable(topic + "-dead", 1, Map.of());

    assertThat(refused("errors.tolerance=all")).containsExactly("errors.tolerance");
    assertThat(refused("errors.tolerance=ALL", "on.unsent.result=skip")).isEmpty();
    assertThat(refused("on.unsent.result=skip")).containsExactly("on.unsent.result");
    assertThat(refused("errors.deadletterqueue.topic.name=" + topic + "-dead"))
        .containsExactly("errors.deadletterqueue.topic.name");
  }

  private List<String> refused(String... settings) {
    return new StreamQueryConnector()
        .validate(query.config(settings)).configValues().stream()
            .filter(value -> !value.errorMessages().isEmpty())
            .map(ConfigValue::name)
            .toList();
  }

  /** A record of each key, where a producer that knows this many partitions puts it. */
  private void sendRound(int round, int partitions) {
    long now = System.currentTimeMillis();
    for (int key = 0; key < KEYS; key++) {
      int partition = Utils.toPositive(Utils.murmur2(("k" + key).getBytes(UTF_8))) % partitions;
      TOPICS.send(new ProducerRecord<>(topic, partition, now + round, "k" + key, "" + round));
    }
    TOPICS.flush();
  }
}
