package io.tenon.connect.core.sink.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.Test;

class DeadLetterTest {
  @Test
  void recordThatFailsAgainInAReplayKeepsItsFirstPosition() {
    ConsumerRecord<byte[], byte[]> read = record("dead-2", 0, 0, "k", "v");
    read.headers().add("trace", bytes("7"));
    reject(read, "orders", 3, 1042, "orders-sink");
    reject(read, "dead", 0, 9, "replay");

    DeadLetter letter = DeadLetter.of(read);

    assertThat(DeadLetter.positionOf(letter.first())).isEqualTo("orders-3@1042");
    assertThat(letter.connector()).isEqualTo("orders-sink");
    assertThat(letter.queues()).containsExactlyInAnyOrder("dead", "dead-2");
    assertThat(letter.first().headers()).extracting(Header::key).containsExactly("trace");
  }

  @Test
  void recordThatWasSentToItsTopicAgainHasItsNewPosition() {
    ConsumerRecord<byte[], byte[]> read = record("dead", 0, 1, "k", "v");
    reject(read, "orders", 3, 1042, "orders-sink");
    reject(read, "orders", 3, 2000, "orders-sink");

    assertThat(DeadLetter.positionOf(DeadLetter.of(read).first())).isEqualTo("orders-3@2000");
  }

  @Test
  void recordWithoutAWholePositionIsNoDeadLetter() {
    ConsumerRecord<byte[], byte[]> read = record("dead", 0, 0, "k", "v");
    assertThat(DeadLetter.of(read)).isNull();

    reject(read, "orders", 3, -1, "orders-sink");
    assertThat(DeadLetter.of(read)).isNull();
  }

  /** Under other IDs, the dead letters that an earlier release has replayed would land again. */
  @Test
  void storedIdsOfFormat1StayTheSame() {
    assertThat(DeadLetter.idOf(record("orders", 3, 1042, "k", "v")))
        .isEqualTo("a468496c-b08f-3336-be1a-a98ada209555");
    assertThat(DeadLetter.idOf(record("orders", 3, 1042, "k", null)))
        .isEqualTo("0c6ec5ab-9d0f-33c6-932c-04df96eff579");
  }

  private static ConsumerRecord<byte[], byte[]> record(
      String topic, int partition, long offset, String key, String value) {
    return new ConsumerRecord<>(topic, partition, offset, bytes(key), bytes(value));
  }

  /** Adds the headers as a worker does. */
  private static void reject(
      ConsumerRecord<?, ?> record, String topic, int partition, long offset, String connector) {
    record
        .headers()
        .add("__connect.errors.topic", bytes(topic))
        .add("__connect.errors.partition", bytes("" + partition))
        .add("__connect.errors.offset", bytes("" + offset))
        .add("__connect.errors.connector.name", bytes(connector))
        .add("__connect.errors.exception.message", null);
  }

  private static byte[] bytes(String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }
}
