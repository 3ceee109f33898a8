package io.tenon.connect.transforms.query;

import io.tenon.connect.core.cluster.DeadLetterHeaders;
import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * Writes bad records with their original bytes, and with the headers that Connect gives a sink's
 * dead letters.
 */
final class DeadLetterTopic implements AutoCloseable {
  private final StreamOptions options;
  private final Retrier retrier;
  private final List<Future<?>> pending = new ArrayList<>();
  private @Nullable KafkaProducer<byte[], byte[]> producer;

  DeadLetterTopic(StreamOptions options, QueryMetrics metrics, Clock clock) {
    this.options = options;
    retrier = new Retrier(options.retry(), clock, metrics.retries::increment);
  }

  void send(ConsumerRecord<byte[], byte[]> record, DataException cause) {
    if (producer == null) {
      producer = retrier.call(this::open);
    }
    Headers headers = new RecordHeaders(record.headers().toArray());
    DeadLetterHeaders.addPosition(
        headers, record.topic(), record.partition(), record.offset(), record.timestamp());
    DeadLetterHeaders.addCause(headers, options.name(), cause);
    // The dead letter gets the current time. With an old record's own timestamp, retention could
    // delete it at once.
    pending.add(
        producer.send(
            new ProducerRecord<>(
                options.deadLetterTopic(), null, record.key(), record.value(), headers)));
  }

  /** Blocks until the broker has all dead letters. No offset may pass a bad record before then. */
  void flush() {
    try {
      for (Future<?> sent : pending) {
        sent.get();
      }
      pending.clear();
    } catch (ExecutionException e) {
      throw new ConnectException(
          "cannot write a bad record to " + options.deadLetterTopic() + ": " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while writing a bad record", e);
    }
  }

  @Override
  public void close() {
    if (producer != null) {
      producer.close(Duration.ZERO);
    }
  }

  private KafkaProducer<byte[], byte[]> open() {
    try (TopicAdmin admin = new TopicAdmin(options.client())) {
      admin.create(options.deadLetterTopic());
    }
    return options.client().producer(options.retry().timeoutMs());
  }
}
