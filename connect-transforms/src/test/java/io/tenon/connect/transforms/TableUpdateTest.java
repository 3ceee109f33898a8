package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Servers.Kafka.BROKER;
import static io.tenon.connect.transforms.Servers.Kafka.TOPICS;
import static io.tenon.connect.transforms.Tables.awaitJoin;
import static io.tenon.connect.transforms.Tables.join;
import static io.tenon.connect.transforms.Tables.joinAt;
import static io.tenon.connect.transforms.Tables.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.localstack.kafka.KafkaBroker;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Certificate;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a table loads, follows its topic, and meets outages, on a real broker. */
class TableUpdateTest {
  @RegisterExtension final Tables table = new Tables();
  @TempDir Path folder;

  @Test
  void noRecordIsJoinedBeforeTheWholeTableIsLoaded() {
    table.create(3);
    IntStream.range(10, 200_009).forEach(n -> table.put("p" + n, "{'name':'other'}"));
    table.put("p9", "{'name':'lamp'}");

    assertThat(joinAt(table.lookup(), 1L, "{'id':'p9'}")).isEqualTo("{'id':'p9','name':'lamp'}");
    assertThat(table.metric("rows")).isEqualTo(200_000);
    assertThat(table.metric("lag")).isZero();
    assertThat(table.metric("bytes") / 200_000).isBetween(40L, 100L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory", "RocksDB"})
  void tableFollowsItsTopicAndItsNewPartitions(String store) {
    table.create(1);
    table.put(1, "{'name':'first'}");
    table.put(1, "{'name':'last'}");
    table.put(2, "{'name':'gone'}");
    table.put(2, null);
    TopicLookup<SinkRecord> lookup = table.lookup("store=" + store, "store.dir=" + folder);
    assertThat(join(lookup, "{'id':1}")).isEqualTo("{'id':1,'name':'last'}");
    assertThat(join(lookup, "{'id':2}")).isEqualTo("{'id':2,'name':null}");
    assertThat(join(lookup, "{'id':null}")).isEqualTo("{'id':null,'name':null}");

    table.put(1, null);
    TOPICS.growTo(table.topic, 2);
    TOPICS.send(new ProducerRecord<>(table.topic, 1, "3", "{\"name\":\"new\",\"tier\":\"gold\"}"));

    awaitJoin(lookup, "{'id':3}", "{'id':3,'name':'new','tier':'gold'}");
    awaitJoin(lookup, "{'id':1}", "{'id':1,'name':null,'tier':null}");
    assertThat(table.metric("rows")).isEqualTo(1);
  }

  @Test
  void onlyCommittedRecordsCountAndTheLoadWaitsForThoseBehindAnOpenTransaction() throws Exception {
    table.create(1);
    try (KafkaProducer<String, String> open = TOPICS.transaction()) {
      open.send(new ProducerRecord<>(table.topic, "1", "{\"name\":\"aborted\"}")).get();
      table.put(2, "{'name':'committed'}");
      TopicLookup<SinkRecord> lookup = table.lookup();
      FutureTask<String> joined = new FutureTask<>(() -> join(lookup, "{'id':2}"));
      Thread task = new Thread(joined);
      task.start();
      Await.until(
          "a poll behind the transaction",
          () -> !table.beans().isEmpty() && table.metric("lag") == 2);
      Await.until(
          "the task to wait",
          () -> joined.isDone() || task.getState() == Thread.State.TIMED_WAITING);
      assertThat(joined).isNotDone();

      open.abortTransaction();

      assertThat(joined.get()).isEqualTo("{'id':2,'name':'committed'}");
      assertThat(join(lookup, "{'id':1}")).isEqualTo("{'id':1,'name':null}");
    }
  }

  @Test
  void rowsBehindATransactionThatOpensLaterMakeRecordsWait() throws Exception {
    table.create(1);
    table.put(1, "{'name':'old'}");
    TopicLookup<SinkRecord> lookup = table.lookup("max.staleness.ms=1000");
    assertThat(join(lookup, "{'id':1}")).contains("old");
    try (KafkaProducer<String, String> open = TOPICS.transaction()) {
      open.send(new ProducerRecord<>(table.topic, "2", "{}")).get();
      table.put(1, "{'name':'new'}");
      Await.until(
          "the table to be stale",
          () -> table.metric("staleness-ms") > 1000 && table.metric("lag") == 2);
      Await.onceCallerWaits(open::commitTransaction);

      assertThat(join(lookup, "{'id':1}")).contains("new");
    }
  }

  @Test
  void keyThatHasMovedToAnotherPartitionKeepsItsLaterRow() {
    table.create(2);
    for (int old = 0; old < 2; old++) {
      TOPICS.send(
          new ProducerRecord<>(table.topic, old, 1000L, "changed" + old, "{\"name\":\"old\"}"));
      TOPICS.send(
          new ProducerRecord<>(table.topic, old, 1000L, "deleted" + old, "{\"name\":\"old\"}"));
      TOPICS.send(
          new ProducerRecord<>(table.topic, 1 - old, 2000L, "changed" + old, "{\"name\":\"new\"}"));
      TOPICS.send(
          new ProducerRecord<>(table.topic, 1 - old, 2000L, "deleted" + old, (String) null));
    }
    TopicLookup<SinkRecord> lookup = table.lookup();

    assertThat(
            Stream.of("changed0", "changed1", "deleted0", "deleted1")
                .map(key -> join(lookup, "{'id':'" + key + "'}").replaceAll(".*:|}", "")))
        .containsExactly("'new'", "'new'", "null", "null");
  }

  /** One partition is held back, so the table reads the other's later records first. */
  @ParameterizedTest
  @ValueSource(longs = {0, 1000})
  void tombstoneWinsOverAnOlderRowThatARunningTableReadsAfterIt(long history) throws Exception {
    table.create(2, "min.compaction.lag.ms=1000");
    TopicLookup<SinkRecord> lookup = table.lookup("history.retention.ms=" + history, "select=name");
    assertThat(join(lookup, "{'id':1}")).isEqualTo("{'id':1,'name':null}");
    try (KafkaProducer<String, String> slow = TOPICS.transaction()) {
      slow.send(new ProducerRecord<>(table.topic, 0, 1000L, "1", "{\"name\":\"old\"}")).get();
      slow.send(new ProducerRecord<>(table.topic, 0, 2000L, "2", "{\"name\":\"old\"}")).get();
      slow.send(new ProducerRecord<>(table.topic, 0, 9000L, "3", "{\"name\":\"last\"}")).get();
      TOPICS.send(new ProducerRecord<>(table.topic, 1, 2000L, "1", (String) null));
      TOPICS.send(new ProducerRecord<>(table.topic, 1, 2000L, "2", "{\"name\":\"new\"}"));
      TOPICS.send(new ProducerRecord<>(table.topic, 1, 9000L, "4", "{}"));
      Await.until("the second partition", () -> table.metric("rows") == 2);
      slow.commitTransaction();
    }

    awaitJoin(lookup, "{'id':3}", "{'id':3,'name':'last'}");
    assertThat(join(lookup, "{'id':1}")).isEqualTo("{'id':1,'name':null}");
    assertThat(join(lookup, "{'id':2}")).isEqualTo("{'id':2,'name':'new'}");
  }

  @Test
  void tombstonesAreForgottenOnceAllPartitionsHaveBeenRead() {
    table.create(2);
    IntStream.range(0, 1000).forEach(key -> table.put(key, null));

    join(table.lookup(), "{'id':1}");

    Await.until("the tombstones to go", () -> table.metric("bytes") < 20_000);
  }

  @Test
  void recordWithNoKeyIsABadRow() {
    TOPICS.create(table.topic, 1);
    TOPICS.send(table.topic, null, "{\"id\":1}");

    assertThatThrownBy(() -> join(table.lookup("on=id=id"), "{'id':1}"))
        .hasMessageContainingAll("-0@0: it has no key", "on.bad.row=skip");
    assertThat(join(table.lookup("on=id=id", "on.bad.row=skip"), "{'id':1}"))
        .isEqualTo("{'id':1,'key':null}");
  }

  @Test
  void tasksShareOneTableThatGoesWithTheLast() {
    table.create(1);
    table.put(1, "{'name':'a','tier':'b'}");
    TopicLookup<SinkRecord> first = table.lookup("select=name");
    TopicLookup<SinkRecord> second = table.lookup("select=tier");
    assertThat(table.beans()).isEmpty();

    assertThat(List.of(join(first, "{'id':1}"), join(second, "{'id':1}")))
        .containsExactly("{'id':1,'name':'a'}", "{'id':1,'tier':'b'}");
    assertThat(table.beans()).hasSize(1);
    first.close();
    assertThat(join(second, "{'id':1}")).contains("'b'");
    second.close();
    assertThat(table.beans()).isEmpty();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().matches(".*tenon-(table|\\d).*"));
  }

  @Test
  void saslSettingsPassThroughAndAWrongPasswordFailsAtOnce() {
    table.create(1);
    table.put(1, "{'name':'a'}");

    assertThat(join(table.lookup(login(KafkaBroker.PASSWORD)), "{'id':1}")).contains("'a'");
    assertThatThrownBy(() -> join(table.lookup(login("hunter2")), "{'id':1}"))
        .isInstanceOf(TaskFailure.class)
        .hasMessageContaining("Authentication failed")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(
            () ->
                join(
                    table.lookup(
                        with(login("x"), "consumer.sasl.jaas.config=Module required hunter2;")),
                    "{'id':1}"))
        .isInstanceOf(TaskFailure.class)
        .hasMessageContaining("sasl.jaas.config")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void untrustedCertificateOrMissingTruststoreFailsAtOnce(@TempDir Path folder) {
    table.create(1);
    Path other = Certificate.create(folder.resolve("other.p12"), "dns:other.invalid").store();

    assertThatThrownBy(() -> join(trusting(other), "{'id':1}"))
        .isInstanceOf(TaskFailure.class)
        .hasMessageContainingAll("SSL handshake failed", "PKIX");
    assertThatThrownBy(() -> join(trusting(folder.resolve("absent.p12")), "{'id':1}"))
        .isInstanceOf(TaskFailure.class)
        .hasMessageContainingAll("absent.p12", "security settings");
  }

  @Test
  void brokerThatIsAwayIsAnOutageAndNeverAStaleAnswer() {
    table.create(1);
    table.put(1, "{'name':'a'}");
    TopicLookup<SinkRecord> patient = table.lookup("max.staleness.ms=1000");
    TopicLookup<SinkRecord> impatient =
        table.lookup("max.staleness.ms=1000", "retry.timeout.ms=200");
    assertThat(join(patient, "{'id':1}")).contains("'a'");

    BROKER.kill();
    Await.until("the table to be stale", () -> table.metric("staleness-ms") > 1000);
    CompletableFuture<String> waiting =
        CompletableFuture.supplyAsync(
            () -> join(patient, "{'id':1}"), work -> new Thread(work).start());
    assertThatThrownBy(() -> join(impatient, "{'id':1}"))
        .isInstanceOf(TaskFailure.class)
        .hasMessageContainingAll("is not current", "retry.timeout.ms");
    assertThat(waiting).isNotDone();
    BROKER.start();

    assertThat(waiting.join()).contains("'a'");
    table.put(1, "{'name':'b'}");
    awaitJoin(patient, "{'id':1}", "{'id':1,'name':'b'}");
    assertThat(table.metric("rebuilds")).isZero();
  }

  /** Kills the consumer that it is in, once. */
  public static final class Saboteur
      implements org.apache.kafka.clients.consumer.ConsumerInterceptor<byte[], byte[]> {
    static final AtomicBoolean ARMED = new AtomicBoolean();

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
      if (ARMED.getAndSet(false)) {
        throw new AssertionError("the consumer has died");
      }
      return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> options) {}

    @Override
    public void close() {}
  }

  @Test
  void consumerThatDiesIsReplacedAndLosesNoRow() {
    table.create(1);
    table.put(1, "{'name':'a'}");
    TopicLookup<SinkRecord> lookup =
        table.lookup("consumer.interceptor.classes=" + Saboteur.class.getName());
    assertThat(join(lookup, "{'id':1}")).contains("'a'");

    Saboteur.ARMED.set(true);
    table.put(1, "{'name':'b'}");

    awaitJoin(lookup, "{'id':1}", "{'id':1,'name':'b'}");
    assertThat(Saboteur.ARMED).isFalse();
  }

  private TopicLookup<SinkRecord> trusting(Path store) {
    return table.lookup(
        with(login(KafkaBroker.PASSWORD), "consumer.ssl.truststore.location=" + store));
  }

  private static String[] login(String password) {
    return with(
        BROKER.login(password).entrySet().stream()
            .map(setting -> "consumer." + setting)
            .toArray(String[]::new),
        "bootstrap.servers=" + BROKER.saslAddress());
  }
}
