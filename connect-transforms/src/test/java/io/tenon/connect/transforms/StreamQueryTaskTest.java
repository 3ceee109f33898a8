package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Servers.Kafka.BROKER;
import static io.tenon.connect.transforms.Servers.Kafka.TOPICS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Unchecked;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a task gives its worker, from a real broker. */
class StreamQueryTaskTest {
  @RegisterExtension final QueryTasks query = new QueryTasks();

  private final String topic = query.topic;

  @Test
  void partitionsAreSpreadOverTasks() {
    TOPICS.create(topic, 2);
    TOPICS.create(topic + "b", 1);
    List<StreamQueryTask> two = query.start(2, "source.topics=" + topic + "b , " + topic);
    query.send(0, "a", "1");
    query.send(1, "b", "2");
    TOPICS.send(topic + "b", "c", "3");
    assertThat(query.take(two.get(0), 1)).extracting(SourceRecord::key).containsExactly("a");
    assertThat(query.take(two.get(1), 2))
        .extracting(SourceRecord::key)
        .containsExactlyInAnyOrder("b", "c");
  }

  @Test
  void recordKeepsItsPartitionUnlessItsKeyChangesOrTheTopicsDiffer() {
    TOPICS.create(topic, 3);
    TOPICS.create(topic + "-out", 3);
    TOPICS.create(topic + "-two", 2);
    query.send(2, "a", "{'id':1}");
    query.send(2, null, "{'id':2}");

    assertThat(partitions()).containsExactly(2, 2);
    assertThat(partitions("transforms=any")).containsExactly(null, 2);
    assertThat(partitions("partitioning=key")).containsExactly(null, 2);
    assertThat(partitions("topic=" + topic + "-two")).containsExactly(null, 0);
    assertThat(partitions(select("SELECT id + 1 AS next"))).containsExactly(2, 2);
    assertThat(partitions(select("SELECT * PARTITION BY id"))).containsExactly(null, null);
  }

  @Test
  void jsonInKafkasEnvelopeIsReadAsItsRows() {
    TOPICS.create(topic, 1);
    query.send(0, "a", FormatsTest.ENVELOPE);

    assertThat(query.take(query.start(select("SELECT * WHERE total > 0")), 1))
        .extracting(Transforms::value)
        .containsExactly("{'total':5}");
  }

  @Test
  void onlyTheLastResultOfARecordCarriesTheOffsetPastIt() {
    TOPICS.create(topic, 1);
    query.send(0, "a", "{'n':[1,2,3]}");
    query.send(0, "b", "{'n':[4]}");

    List<SourceRecord> results =
        query.take(query.start(select("SELECT EXPLODE(n) AS n, ROWOFFSET AS at")), 4);

    assertThat(results)
        .extracting(Transforms::value)
        .containsExactly("{'n':1,'at':0}", "{'n':2,'at':0}", "{'n':3,'at':0}", "{'n':4,'at':1}");
    assertThat(results)
        .extracting(result -> (Long) result.sourceOffset().get("offset"))
        .containsExactly(0L, 0L, 1L, 2L);
  }

  @Test
  void offsetsOfTheLatestFormatAreWrittenAndThoseOfEachAreResumedFrom() throws IOException {
    TOPICS.create(topic, 1);
    Stream.of("1", "2", "3").forEach(value -> query.send(0, "k", value));
    SourceRecord second = query.take(query.start(), 3).get(1);
    ObjectMapper json = new ObjectMapper();
    assertThat(
            json.writeValueAsString(
                List.of(second.sourcePartition(), new TreeMap<>(second.sourceOffset()))))
        .isEqualTo(fixture(2, second));

    for (int format = 1; format <= 2; format++) {
      List<Map<String, Object>> stored =
          json.readerForListOf(Map.class).readValue(fixture(format, second));
      query.offsets.put(stored.get(0), stored.get(1));

      assertThat(query.take(query.start(), 1)).extracting(SourceRecord::value).containsExactly(3L);
    }
  }

  @ParameterizedTest
  @CsvSource({"'{', Reading a value", "'{\"n\":0}', division by zero"})
  void badRecordFailsTheTaskAfterThoseBeforeItOrIsDeadLetteredAsItCame(String bad, String problem) {
    TOPICS.create(topic, 1);
    Stream.of("{'n':1}", bad, "{'n':2}").forEach(value -> query.send(0, "k", value));
    String[] divide = select("SELECT 2 / n AS half");

    StreamQueryTask strict = query.start(divide);
    assertThat(query.take(strict, 1)).extracting(Transforms::value).containsExactly("{'half':2}");
    assertThatThrownBy(() -> query.take(strict, 1))
        .hasMessageContainingAll(topic + "-0@1", problem, "errors.deadletterqueue.topic.name");

    StreamQueryTask lenient =
        query.start(
            divide[0],
            divide[1],
            divide[2],
            "errors.deadletterqueue.topic.name=" + topic + "-dead");
    assertThat(query.take(lenient, 1)).extracting(Transforms::value).containsExactly("{'half':1}");
    ConsumerRecord<String, String> dead = TOPICS.read(topic + "-dead").get(0);
    assertThat(List.of(dead.key(), dead.value())).containsExactly("k", bad);
    assertThat(dead.headers().lastHeader("__connect.errors.exception.message").value())
        .asString(UTF_8)
        .contains(topic + "-0@1", problem);
  }

  @Test
  void heartbeatsCarryOffsetsPastWhatIsFilteredOut() throws Exception {
    TOPICS.create(topic, 2);
    IntStream.range(0, 100).forEach(n -> query.send(0, "k", "{'n':" + n + "}"));
    String[] none = select("SELECT * WHERE n < 0");
    StreamQueryTask task =
        query.start(none[0], none[1], none[2], "heartbeat.topic=beats", "heartbeat.interval.ms=1");

    assertThat(query.take(task, 1))
        .singleElement()
        .satisfies(
            beat ->
                assertThat(
                        Arrays.asList(
                            beat.topic(), beat.value(), beat.sourceOffset().get("offset")))
                    .containsExactly("beats", null, 100L));
    ObjectName bean = new ObjectName("io.tenon.connect:type=query,connector=" + topic + ",task=0");
    assertThat(ManagementFactory.getPlatformMBeanServer().getAttribute(bean, "records-filtered"))
        .isEqualTo(100L);

    // The next round of heartbeats considers both partitions, and the idle one needs none.
    query.send(1, "k", "{'n':0}");
    assertThat(query.take(task, 1))
        .extracting(beat -> (Integer) beat.sourcePartition().get("partition"))
        .containsExactly(1);
  }

  @Test
  void lagShowsWhatTheWorkerHasNotTaken() throws Exception {
    TOPICS.create(topic, 1);
    IntStream.range(0, 50).forEach(n -> query.send(0, "k", "1"));
    StreamQueryTask task = query.start("source.consumer.max.poll.records=5");
    ObjectName bean = new ObjectName("io.tenon.connect:type=query,connector=" + topic + ",task=0");
    LongSupplier lag =
        () ->
            Unchecked.call(
                () -> (Long) ManagementFactory.getPlatformMBeanServer().getAttribute(bean, "lag"));

    Await.until("two batches to wait", () -> lag.getAsLong() == 40);
    query.send(0, "k", "1");
    Await.until("the lag of a stuck task to rise", () -> lag.getAsLong() == 41);
    assertThat(query.take(task, 51)).hasSize(51);
    Await.until("no lag", () -> lag.getAsLong() == 0);
  }

  @Test
  void offsetThatWouldSkipRecordsOrIsOfAnotherTopicFailsTheTask() {
    TOPICS.create(topic, 1);
    query.send(0, "k", "1");
    query.take(query.start(), 1);
    query.stopAll();
    Stream.of("2", "3").forEach(value -> query.send(0, "k", value));
    TOPICS.flush();
    TOPICS.deleteBefore(topic, 0, 2);
    assertThatThrownBy(() -> query.take(query.start(), 1))
        .hasMessageContaining("-0@1 is next, but the partition now runs from 2 to 3");

    TOPICS.delete(topic);
    TOPICS.create(topic, 1);

    assertThatThrownBy(() -> query.take(query.start(), 1)).hasMessageContaining("created anew");
  }

  @Test
  void outageIsWaitedOutOrFailsTheTaskAndALogThatLostRecordsIsNoticed() {
    TOPICS.create(topic, 1);
    query.send(0, "k", "1");
    StreamQueryTask patient = query.start();
    StreamQueryTask impatient = query.start("retry.timeout.ms=0");
    query.take(patient, 1);
    query.take(impatient, 1);

    BROKER.kill();
    assertThatThrownBy(() -> query.take(impatient, 1))
        .hasMessageContainingAll("retry.timeout.ms", "does not answer");
    BROKER.start();
    query.send(0, "k", "2");

    assertThat(query.take(patient, 1)).extracting(SourceRecord::value).containsExactly(2L);

    // As if the broker had lost a second record of its former epoch, which the task had read.
    query.stopAll();
    query.offsets.replaceAll(
        (partition, offset) -> {
          Map<String, Object> older = new HashMap<>(offset);
          older.put("last_epoch", 0);
          return older;
        });
    query.send(0, "k", "3");
    assertThatThrownBy(() -> query.take(query.start(), 1))
        .hasMessageContaining(
            "lost records of " + topic + "-0 that were already read, from offset 1");
  }

  @Test
  void textHeadersNeedNoSettingAndBinaryOnesSayWhichTheyNeed() {
    TOPICS.create(topic, 1);
    for (byte[] header : List.of("007".getBytes(UTF_8), new byte[] {-1})) {
      TOPICS.send(new ProducerRecord<>(topic, 0, "k", "1", new RecordHeaders().add("h", header)));
    }
    StreamQueryTask task = query.start("source.consumer.max.poll.records=1");

    assertThat(query.take(task, 1).get(0).headers().lastWithName("h").value()).isEqualTo("007");
    assertThatThrownBy(() -> query.take(task, 1))
        .hasMessageContainingAll("-0@1", "header.converter");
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
                assertThat(
                        new StreamQueryConnector().validate(query.config(setting)).configValues())
                    .filteredOn(value -> !value.errorMessages().isEmpty())
                    .extracting(ConfigValue::name)
                    .containsExactly(option));

    query.send(0, "k", "{}");
    String[] all = select("SELECT *");
    assertThatThrownBy(
            () ->
                query.take(
                    query.start(
                        all[0],
                        all[1],
                        all[2],
                        "stages.s.topic.expression=ROWTOPIC || 'b'",
                        "source.topics=" + topic + "," + topic + "b"),
                    1))
        .hasMessageContaining("would read its own output");
  }

  private String fixture(int format, SourceRecord ofThisTopic) throws IOException {
    String file = "query-offsets-format-" + format + ".json";
    return new String(getClass().getResourceAsStream(file).readAllBytes(), UTF_8)
        .replace("TOPIC_ID", (String) ofThisTopic.sourceOffset().get("topic_id"))
        .replace("TOPIC", topic)
        .strip();
  }

  private List<Integer> partitions(String... settings) {
    query.offsets.clear();
    List<Integer> partitions =
        query.take(query.start(settings), 2).stream().map(SourceRecord::kafkaPartition).toList();
    query.stopAll();
    return partitions;
  }

  private static String[] select(String sql) {
    return new String[] {
      "stages=s", "stages.s.type=" + Select.class.getName(), "stages.s.sql=" + sql
    };
  }
}
