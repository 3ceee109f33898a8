package io.tenon.connect.it.sink;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SinkUnderTest;
import io.tenon.connect.localstack.process.Await;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Which records each sink inserts when offsets or topics change, with no guarantee stated. */
@ParameterizedClass
@EnumSource(SinkUnderTest.DatabaseKind.class)
class OffsetsIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @Parameter private SinkUnderTest.DatabaseKind kind;
  private SinkUnderTest sink;

  @BeforeEach
  void createTopicAndTable() {
    TOPICS.create(cluster.name, 1);
    sink = new SinkUnderTest(cluster, kind, false);
  }

  @Test
  void offsetsMovedWithKafkasToolsAreHonoured() {
    sink.submit();
    send(1, 3);
    awaitIds(1, 2, 3);
    cluster.awaitCommitted(WORKER, 3);

    cluster.whileStopped(() -> sink.moveOffset(2));
    awaitIds(1, 2, 3, 3);

    cluster.whileStopped(
        () -> {
          send(4, 6);
          sink.moveOffset(5);
        });
    awaitIds(1, 2, 3, 3, 6);
  }

  @Test
  void connectorWithAReusedNameResumesOrFailsIfKafkaHasLostItsOffsets() {
    TOPICS.growTo(cluster.name, 2);
    sink.submit();
    send(1, 2);
    cluster.awaitCommitted(WORKER, 2);
    WORKER.api().delete(cluster.name);
    sink.submit();
    TOPICS.send(new ProducerRecord<>(cluster.name, 1, "3", "{\"id\":3}"));
    cluster.awaitCommitted(WORKER, 3);

    cluster.whileStopped(sink::deleteGroup);
    assertThat(cluster.awaitFailure(WORKER))
        .contains("-0 up to offset 2", "-1 up to offset 1", "deleted or has expired");
    WORKER.api().restartTasks(cluster.name);
    assertThat(sink.commitMetadata(0)).contains("undecided");
    assertThat(sink.ids()).containsExactly(1, 2, 3);

    cluster.whileStopped(() -> WORKER.api().call("DELETE", cluster.offsetsPath(), null));
    awaitIds(1, 1, 2, 2, 3, 3);
  }

  @Test
  void recreatedTopicIsWrittenInFullWhetherTheTaskIsPausedRunningOrStopped() {
    sink.submit();
    send(1, 2);
    cluster.awaitCommitted(WORKER, 2);

    SinkUnderTest.whilePaused(
        WORKER,
        cluster.name,
        () -> {
          TOPICS.recreate(cluster.name, 1);
          send(11, 14);
        });
    awaitIds(1, 2, 11, 12, 13, 14);

    TOPICS.recreate(cluster.name, 1);
    send(21, 21);
    awaitIds(1, 2, 11, 12, 13, 14, 21);

    cluster.whileStopped(
        () -> {
          TOPICS.recreate(cluster.name, 1);
          send(31, 32);
        });
    awaitIds(1, 2, 11, 12, 13, 14, 21, 31, 32);
  }

  @Test
  void latestSkipsOnlyWhatCameBeforeTheFirstStart() {
    send(1, 1);
    // A small fetch keeps the paused consumer from having read ahead.
    sink.submit(
        "consumer.override.auto.offset.reset=latest",
        "consumer.override.max.partition.fetch.bytes=1");
    cluster.awaitCommitted(WORKER, 1);
    send(2, 2);
    cluster.awaitCommitted(WORKER, 2);

    cluster.whileStopped(
        () -> {
          send(3, 4);
          TOPICS.deleteBefore(cluster.name, 0, 3);
        });
    awaitIds(2, 4);

    SinkUnderTest.whilePaused(
        WORKER,
        cluster.name,
        () -> {
          IntStream.of(0, 0, 0, 8).forEach(id -> send(id, id));
          TOPICS.deleteBefore(cluster.name, 0, 7);
        });
    Await.until("the record that retention has left", () -> sink.ids().contains(8));

    cluster.whileStopped(
        () -> {
          TOPICS.growTo(cluster.name, 2);
          TOPICS.send(new ProducerRecord<>(cluster.name, 1, "9", "{\"id\":9}"));
          TOPICS.flush();
        });
    Await.until("the added partition's record", () -> sink.ids().contains(9));
    assertThat(sink.ids()).filteredOn(id -> id > 0).containsExactly(2, 4, 8, 9);

    cluster.whileStopped(
        () -> {
          TOPICS.recreate(cluster.name, 3);
          TOPICS.send(new ProducerRecord<>(cluster.name, 2, "10", "{\"id\":10}"));
          TOPICS.flush();
        });
    Await.until("the new topic's record", () -> sink.ids().contains(10));
  }

  @Test
  void abortedTransactionsAreNotWrittenAndAnUnstatedOrFalseIsolationLevelIsRefused() {
    String level = "consumer.override.isolation.level";
    try (KafkaProducer<String, String> producer = TOPICS.transaction()) {
      producer.send(new ProducerRecord<>(cluster.name, "1000", "{\"id\":1000}"));
      producer.flush();
      producer.abortTransaction();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(cluster.name, "5", "{\"id\":5}"));
      producer.commitTransaction();
    }

    sink.config.remove(level);
    assertThat(WORKER.api().validate(sink.config))
        .containsOnlyKeys(level)
        .extractingByKey(level)
        .asString()
        .contains("\"" + level + "\": \"read_committed\"");

    sink.submit("worker.isolation.level=read_committed");
    assertThat(cluster.awaitFailure(WORKER)).contains("this worker's consumers are not");

    sink.submit(level + "=read_committed");
    Await.until("the committed record", () -> !sink.ids().isEmpty());
    assertThat(sink.ids()).containsExactly(5);
  }

  private void send(int first, int last) {
    IntStream.rangeClosed(first, last)
        .forEach(
            id ->
                TOPICS.send(new ProducerRecord<>(cluster.name, 0, "" + id, "{\"id\":" + id + "}")));
    TOPICS.flush();
  }

  private void awaitIds(Integer... ids) {
    Await.until(
        "the rows " + List.of(ids),
        () -> {
          WORKER.api().checkHealthy(cluster.name);
          return sink.ids().size() >= ids.length;
        });
    assertThat(sink.ids()).containsExactly(ids);
  }
}
